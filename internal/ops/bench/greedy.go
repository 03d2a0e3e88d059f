package bench

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/system/measure"
)

const (
	greedyPlayers = 32
	// bystanderPause keeps the bystander within the rate limit.
	bystanderPause = 25 * time.Millisecond
)

// costlyRequests are what the greedy players send, in costlyGame.
var costlyRequests = []struct{ name, body string }{
	{"forecasts", `{"action":"forecast","item":"far"}`},
	{"the rules", `{"action":"rules"}`},
	{"their state", `{"action":"state"}`},
	{"actions", `{"action":"resume"}`},
}

// costlyGame has 1,000 upgrades, a chain of eight tiers whose cycles rarely meet, and a goal that is years away.
func costlyGame() (*game.Game, error) {
	var text strings.Builder
	text.WriteString("game: costly\ncontents:\n  main:\n    currencies: {cash: {}}\n")
	text.WriteString("    goals: {far: {earned: {cash: 1e55}}}\n    generators:\n")
	pays := "cash"
	for tier, seconds := range []int{2, 3, 5, 8, 12, 17, 23, 30} {
		fmt.Fprintf(&text, "      t%d: {start: 1, cycle: %ds, pays: {%s: 1}}\n", tier, seconds, pays)
		pays = fmt.Sprint("t", tier)
	}
	text.WriteString("    upgrades:\n")
	for n := range 1000 {
		fmt.Fprintf(&text, "      u%d: {cost: {cash: 1e%d}, effects: [{target: t0, payout: 2}]}\n", n, n+1)
	}
	return game.Parse("costly.yaml", []byte(text.String()))
}

// greed holds a bystander's latency beside greedy players against that with none, under the default limits.
func (r run) greed(ctx context.Context, _ int) error {
	g, err := costlyGame()
	if err != nil {
		return err
	}
	return r.withRig(ctx, g, 1, true, func(rig *rig) error {
		if err := errors.Join(rig.stopWorkers(ctx), rig.startLimitedWorker(ctx, worker.Config{})); err != nil {
			return err
		}
		alone := rig.bystander(ctx, r.Round)
		for _, request := range costlyRequests {
			name := fmt.Sprintf("a bystander's median beside %d players who ask for %s, against alone",
				greedyPlayers, request.name)
			beside := rig.besideGreed(ctx, request.body, alone)
			if _, err := r.compare(line{name: name, unit: " ms", atMost: 3}, beside, alone); err != nil {
				return err
			}
		}
		return nil
	})
}

// bystander acts for some time, and gives the median latency in milliseconds.
func (r *rig) bystander(ctx context.Context, length time.Duration) sample {
	player := client.New(r.js.Conn(), r.game.ID).Player("bystander")
	return func() (float64, error) {
		var latencies []float64
		for began := time.Now(); len(latencies) == 0 || time.Since(began) < length; time.Sleep(bystanderPause) {
			sent := time.Now()
			if _, err := player.Resume(ctx, client.Quiet()); err != nil {
				return 0, err
			}
			latencies = append(latencies, float64(time.Since(sent))/float64(time.Millisecond))
		}
		return measure.Percentile(latencies, 50), nil
	}
}

// besideGreed takes a sample while players send a request again as soon as it is answered.
// They are new each time, so their budgets are whole.
func (r *rig) besideGreed(ctx context.Context, body string, take sample) sample {
	return func() (float64, error) {
		var players errgroup.Group
		sending, stop := context.WithCancel(ctx)
		defer stop()
		for i := range greedyPlayers {
			nc, err := r.connect()
			if err != nil {
				return 0, err
			}
			id := fmt.Sprintf("greedy-%d-%d", time.Now().UnixNano(), i)
			if _, err := client.New(nc, r.game.ID).Player(id).Resume(ctx, client.Quiet()); err != nil {
				return 0, err
			}
			players.Go(func() error {
				defer nc.Close()
				for sending.Err() == nil {
					if err := insist(nc, protocol.Subjects(r.game.ID).Act(id), body); err != nil {
						return err
					}
				}
				return nil
			})
		}
		median, err := take()
		stop()
		return median, errors.Join(err, players.Wait())
	}
}

// insist sends a request, and fails if it is refused for anything but the load.
func insist(nc *nats.Conn, subject, body string) error {
	msg, err := nc.Request(subject, []byte(body), 6*time.Second)
	if errors.Is(err, nats.ErrTimeout) {
		return nil // a flood gets no answer
	} else if err != nil {
		return err
	}
	head := string(msg.Data[:min(len(msg.Data), 100)])
	isLoad := strings.Contains(head, string(wire.ErrRateLimited)) || strings.Contains(head, string(wire.ErrUnavailable))
	if strings.Contains(head, `"error"`) && !isLoad {
		return fmt.Errorf("a request was refused: %.200s", msg.Data)
	}
	return nil
}

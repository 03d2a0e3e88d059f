package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
)

// largerBoard is how many times more players the large board has than the small one.
const largerBoard = 100

// imports times the whole command, with its check of the file.
func (r run) imports(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, true, players, func(s scene) (err error) {
		next := players
		for _, items := range []amount.Map{newcomer(r.Game), maps.Clone(r.grants[0].Items)} {
			name := fmt.Sprintf("import of %d players with %d items, against actions, sync always", players, len(items))
			if _, err = r.compare(line{name: name, unit: "/s", atLeast: 0.5}, func() (float64, error) {
				next += players
				return r.importPlayers(ctx, s.rig, next-players, next, items)
			}, s.rate(ctx, s.product, r.Round)); err != nil {
				break
			}
		}
		return err
	})
}

// newcomer has some cash and one business.
func newcomer(g *game.Game) amount.Map {
	return amount.Map{"cash": amount.New(1), g.Contents[0].Generators[0].ID: amount.New(25)}
}

// importPlayers creates players with some items and a random balance, and returns how many that was a second.
func (r run) importPlayers(ctx context.Context, into *rig, first, end int, items amount.Map) (float64, error) {
	file, err := os.CreateTemp("", "idlewell-bench")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it is in the folder for what may be left
	lines := bufio.NewWriter(file)
	for player := first; player < end; player++ {
		items["cash"] = amount.MustParse(fmt.Sprintf("%de%d", rand.IntN(1e9), rand.IntN(32)))
		text, _ := json.Marshal(items) // plain data
		fmt.Fprintf(lines, `{"player":%q,"items":%s}`+"\n", playerID(player), text)
	}
	if err := errors.Join(lines.Flush(), file.Close()); err != nil {
		return 0, err
	}

	began := time.Now()
	command := r.command(ctx, "import", file.Name(), "--yes", "--nats", into.servers[0].ClientURL())
	if output, err := command.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %.500s", err, output)
	}
	return float64(end-first) / time.Since(began).Seconds(), nil
}

// ranks has the same number of players read a small board and a large one, on which they are spread at random.
func (r run) ranks(ctx context.Context, readers int) error {
	const content = "\n  main:\n"
	source := strings.Replace(string(r.Game.Source), content, content+"    boards: {richest: {has: cash}}\n", 1)
	g, err := game.Parse("lemonade.yaml", []byte(source))
	if err != nil {
		return err
	}
	return r.withBoard(ctx, g, readers, readers, func(small sample) error {
		return r.withBoard(ctx, g, readers*largerBoard, readers, func(large sample) error {
			name := fmt.Sprintf("a read of one's rank among %d, against among %d", readers*largerBoard, readers)
			_, err := r.compare(line{name: name, unit: " µs", atMost: 2}, large, small)
			return err
		})
	})
}

func (r run) withBoard(ctx context.Context, g *game.Game, players, readers int, use func(sample) error) error {
	return r.withRig(ctx, g, 1, false, func(rig *rig) error {
		l, err := rig.newLoad(readers)
		if err == nil {
			_, err = r.importPlayers(ctx, rig, 0, players, newcomer(g))
		}
		if err == nil {
			err = rig.awaitBoard(ctx, players)
		}
		reads := traffic{prefix: protocol.Subjects(g.ID).Act(""), body: func(int64) []byte {
			return []byte(`{"action":"board","name":"richest"}`)
		}}
		if err == nil {
			_, _, err = l.closedLoop(ctx, reads, 0) // so that the readers are cached
		}
		if err != nil {
			return err
		}
		return use(func() (float64, error) {
			rate, _, err := l.closedLoop(ctx, reads, r.Round)
			return 1e6 / rate, err
		})
	})
}

func (r *rig) awaitBoard(ctx context.Context, players int) error {
	return await(ctx, "the board", func() (bool, error) {
		board, err := client.New(r.js.Conn(), r.game.ID).Everyone().Board(ctx, "richest")
		return err == nil && board.Players == int64(players), err
	})
}

package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
)

const patience = time.Minute

// rig is throwaway brokers with the product, the bare relay and clients, all in
// this process and all connected over TCP.
type rig struct {
	game     *game.Game
	lazy     bool
	servers  []*server.Server
	cleanups []func()
	workers  []*worker.Worker
	js       jetstream.JetStream
	log      *eventlog.Log
	// ahead is how far the workers' clock has been moved on.
	ahead atomic.Int64
}

func withRig(ctx context.Context, g *game.Game, nodes int, syncAlways bool, use func(*rig) error) error {
	folder, err := os.MkdirTemp("", "idlewell-bench")
	if err != nil {
		return err
	}
	r := &rig{game: g, lazy: !syncAlways}
	if err = r.startBrokers(folder, nodes, syncAlways); err == nil {
		if err = r.open(ctx); err == nil {
			err = use(r)
		}
	}
	// Nothing here is worth a snapshot.
	over, cancel := context.WithCancel(ctx)
	cancel()
	err = errors.Join(err, r.stopWorkers(over))
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	return errors.Join(err, os.RemoveAll(folder))
}

func (r *rig) startBrokers(folder string, nodes int, syncAlways bool) error {
	routes := make([]*url.URL, nodes)
	for i := range routes {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		routes[i] = &url.URL{Scheme: "nats", Host: listener.Addr().String()}
		if err := listener.Close(); err != nil {
			return err
		}
	}
	for i, route := range routes {
		name := fmt.Sprint("n", i)
		options := &server.Options{
			ServerName: name, Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true,
			JetStream: true, StoreDir: filepath.Join(folder, name), SyncAlways: syncAlways,
		}
		if port, _ := strconv.Atoi(route.Port()); nodes > 1 {
			options.Cluster, options.Routes = server.ClusterOpts{Name: "bench", Host: "127.0.0.1", Port: port}, routes
		}
		s, err := server.NewServer(options)
		if err != nil {
			return err
		}
		s.Start()
		r.servers, r.cleanups = append(r.servers, s), append(r.cleanups, s.WaitForShutdown, s.Shutdown)
		if !s.ReadyForConnections(patience) {
			return errors.New("a broker did not start")
		}
	}
	return nil
}

func (r *rig) connect() (*nats.Conn, error) {
	nc, err := nats.Connect(r.servers[0].ClientURL(), nats.Timeout(patience))
	if err == nil {
		r.cleanups = append(r.cleanups, nc.Close)
	}
	return nc, err
}

func (r *rig) open(ctx context.Context) error {
	nc, err := r.connect()
	if err != nil {
		return err
	}
	if r.js, err = jetstream.New(nc); err != nil {
		return err
	}
	if err := r.startWorker(ctx, worker.Config{}); err != nil {
		return err
	}
	if r.log, err = eventlog.Open(ctx, r.js, r.game.ID); err != nil {
		return err
	}
	return errors.Join(r.startRelay(ctx), r.leadFromFirst(ctx, r.log.StreamName(0)), r.leadFromFirst(ctx, "RELAY"))
}

// leadFromFirst moves a stream's leader to the node that all connect to, so that neither side pays an extra hop.
func (r *rig) leadFromFirst(ctx context.Context, stream string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for len(r.servers) > 1 && !r.servers[0].JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) &&
		ctx.Err() == nil {
		// It fails during an election, and is then asked again.
		_, _ = r.js.Conn().Request(jetstream.DefaultAPIPrefix+"STREAM.LEADER.STEPDOWN."+stream,
			[]byte(`{"placement":{"preferred":"n0"}}`), time.Second)
		time.Sleep(time.Second)
	}
	return ctx.Err()
}

func (r *rig) startWorker(ctx context.Context, config worker.Config) error {
	config.RateLimit = 1e6 // the limiter runs, and refuses nothing
	return r.startLimitedWorker(ctx, config)
}

func (r *rig) startLimitedWorker(ctx context.Context, config worker.Config) error {
	nc, err := r.connect()
	if err != nil {
		return err
	}
	config.Game, config.Layout.Replicas, config.Logger = r.game, len(r.servers), slog.New(slog.DiscardHandler)
	config.LazySync, config.MaxClockSkew = r.lazy, math.MaxInt64
	config.Now = func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	w, err := worker.Start(ctx, nc, config)
	if err == nil {
		r.workers = append(r.workers, w)
	}
	return err
}

func (r *rig) stopWorkers(ctx context.Context) (err error) {
	for _, w := range r.workers {
		err = errors.Join(err, w.Stop(ctx))
	}
	r.workers = nil
	return err
}

// startRelay serves the baseline: it takes a request, appends it conditionally
// to the same kind of stream, and replies. It has no game logic.
func (r *rig) startRelay(ctx context.Context) error {
	status, err := r.log.Status(ctx, 0)
	if err != nil {
		return err
	}
	config := status.Config
	config.Name, config.Subjects = "RELAY", []string{"relay.log.*"}
	if _, err := r.js.CreateStream(ctx, config); err != nil {
		return err
	}
	var last sync.Map
	_, err = r.js.Conn().Subscribe("relay.act.*", func(msg *nats.Msg) {
		go func() {
			subject := "relay.log." + strings.TrimPrefix(msg.Subject, "relay.act.")
			known, _ := last.LoadOrStore(subject, uint64(0))
			reply := `{"error":"the relay could not append"}`
			ack, err := r.js.Publish(ctx, subject, msg.Data, jetstream.WithExpectLastSequencePerSubject(known.(uint64)))
			if err == nil {
				last.Store(subject, ack.Sequence)
				reply = "{}"
			}
			_ = msg.Respond([]byte(reply)) // the client's timeout would tell
		}()
	})
	return errors.Join(err, r.js.Conn().Flush())
}

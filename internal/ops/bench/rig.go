package bench

import (
	"cmp"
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
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/jsapi"
)

const patience = time.Minute

// rig is the product, the bare relay and clients, all in this process and all connected over TCP.
// So are its brokers, unless it has a cluster.
type rig struct {
	game     *game.Game
	cluster  *Cluster
	layout   eventlog.Layout
	lazy     bool
	servers  []*server.Server
	cleanups []func()
	workers  []*worker.Worker
	js       jetstream.JetStream
	log      *eventlog.Log
	// ahead is how far the workers' clock has been moved on.
	ahead atomic.Int64
}

func (r run) withRig(ctx context.Context, g *game.Game, nodes int, syncAlways bool, use func(*rig) error) error {
	if r.Cluster != nil {
		rig := &rig{game: g, cluster: r.Cluster, layout: r.Cluster.Layout}
		return errors.Join(rig.run(ctx, use), r.Cluster.remove(context.WithoutCancel(ctx), g.ID))
	}
	folder, err := os.MkdirTemp("", "idlewell-bench")
	if err != nil {
		return err
	}
	rig := &rig{game: g, layout: eventlog.Layout{Replicas: nodes}, lazy: !syncAlways}
	if err = rig.startBrokers(folder, nodes, syncAlways); err == nil {
		err = rig.run(ctx, use)
	}
	rig.cleanUp()
	return errors.Join(err, os.RemoveAll(folder))
}

func (r *rig) run(ctx context.Context, use func(*rig) error) error {
	defer r.cleanUp()
	err := r.open(ctx)
	if err == nil {
		err = use(r)
	}
	// Nothing here is worth a snapshot.
	over, cancel := context.WithCancel(ctx)
	cancel()
	return errors.Join(err, r.stopWorkers(over))
}

func (r *rig) cleanUp() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	r.cleanups = nil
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

func (r *rig) connect() (nc *nats.Conn, err error) {
	if r.cluster != nil {
		nc, err = r.cluster.Dial()
	} else {
		nc, err = nats.Connect(r.servers[0].ClientURL(), nats.Timeout(patience))
	}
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
	if r.js, err = jsapi.New(nc, r.domain()); err != nil {
		return err
	}
	if err := r.startWorker(ctx, worker.Config{}); err != nil {
		return err
	}
	if r.log, err = eventlog.Open(ctx, r.js, r.game.ID); err != nil {
		return err
	}
	if err := r.startBareRelay(ctx); err != nil {
		return err
	}
	return errors.Join(r.leadFromFirst(ctx, r.log.StreamName(0)), r.leadFromFirst(ctx, r.bareStream()))
}

func (r *rig) domain() string {
	if r.cluster == nil {
		return ""
	}
	return r.cluster.Domain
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
	config.Game, config.Layout, config.Domain = r.game, r.layout, r.domain()
	config.Logger = slog.New(slog.DiscardHandler)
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

// await polls until a condition holds or fails.
func await(ctx context.Context, what string, holds func() (bool, error)) error {
	for began := time.Now(); time.Since(began) < 5*patience; time.Sleep(20 * time.Millisecond) {
		if isDone, err := holds(); isDone || err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return fmt.Errorf("gave up waiting for %s", what)
}

// Package server is `idlewell serve`: a worker, its broker or its connection to
// one, and its HTTP endpoints.
package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/broker"
)

const (
	// startTimeout leaves a cluster that is starting too the time to elect its leaders.
	startTimeout = 45 * time.Second
	stopTimeout  = 20 * time.Second
)

// Options describes a server.
type Options struct {
	// Worker must have a Logger.
	Worker worker.Config
	// Dial connects to an existing NATS server. If it is nil, Broker is started.
	Dial   func(...nats.Option) (*nats.Conn, error)
	Broker broker.Options
	// HTTP is the HOST:PORT of /healthz, /readyz and /metrics, or "".
	HTTP string
}

// Server is a running server.
type Server struct {
	// Conn is the worker's connection.
	Conn *nats.Conn
	// NATS and HTTP are the addresses in use.
	NATS, HTTP string
	// Lost is closed if the connection is closed for good.
	Lost chan struct{}

	broker *broker.Broker
	worker *worker.Worker
	web    net.Listener
	site   *http.Server
}

// Start returns once the game is served.
func Start(ctx context.Context, options Options) (*Server, error) {
	s := &Server{Lost: make(chan struct{})}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.start(ctx, options); err != nil {
		_ = s.Stop() // the first error is the one to tell
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, options Options) (err error) {
	if options.HTTP != "" {
		if s.web, err = net.Listen("tcp", options.HTTP); err != nil {
			return fmt.Errorf("--http: %w", err)
		}
		s.HTTP = "http://" + s.web.Addr().String()
	}
	if err := s.connect(options); err != nil {
		return err
	}
	if s.broker != nil {
		if err := adoptEditedFile(ctx, s.Conn, options); err != nil {
			return err
		}
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	options.Worker.Metrics = registry
	if s.worker, err = worker.Start(ctx, s.Conn, options.Worker); err != nil {
		return err
	}
	if s.web != nil {
		s.site = &http.Server{Handler: s.routes(registry), ReadHeaderTimeout: 10 * time.Second}
		go s.site.Serve(s.web) //nolint:errcheck // it ends when Stop closes it
	}
	return nil
}

func (s *Server) connect(options Options) (err error) {
	logger, dial := options.Worker.Logger, options.Dial
	if dial == nil {
		options.Broker.Logger = logger
		if s.broker, err = broker.Start(options.Broker); err != nil {
			return err
		}
		dial = s.broker.Connect
	}
	s.Conn, err = dial(
		nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond),
		// A frozen server closes no socket, so only pings find it out.
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3),
		nats.ClosedHandler(func(*nats.Conn) { close(s.Lost) }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				logger.Warn("disconnected from NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(nc *nats.Conn) { logger.Info("connected to NATS again", "server", nc.ConnectedUrlRedacted()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { logger.Warn("NATS reports a fault", "error", err) }),
	)
	if err == nil {
		s.NATS = s.Conn.ConnectedUrlRedacted()
	}
	return err
}

// adoptEditedFile publishes the game file if it differs from the one that the
// data folder was last started with. It is held against that, and not against
// the rules in force, so that a restart does not undo an `idlewell publish`.
func adoptEditedFile(ctx context.Context, nc *nats.Conn, options Options) error {
	g := options.Worker.Game
	marker := filepath.Join(options.Broker.Data, "started-with.v1."+g.ID)
	text, err := os.ReadFile(marker)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lastHash, lastTime, _ := strings.Cut(string(text), " ")
	if lastHash == g.Hash {
		return nil
	}
	// A clock that has stepped back must not put this edit before the last.
	now, _ := strconv.ParseInt(lastTime, 10, 64)
	now = max(now, time.Now().UnixMilli())
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	log, err := eventlog.Create(ctx, js, g.ID, options.Worker.Layout)
	if err != nil {
		return err
	}
	timeline, err := catchup.LoadTimeline(ctx, log, nil)
	if err != nil {
		return err
	}
	if len(timeline) == 0 || timeline.Game(timeline.InForce(now)).Hash != g.Hash {
		if _, err := catchup.Publish(ctx, log, timeline, game.Revision{Game: g, At: now}); err != nil {
			return fmt.Errorf("the game file cannot replace the stored rules: %w", err)
		}
		if len(timeline) > 0 {
			options.Worker.Logger.Info("the game file has changed, and applies from now on", "rules", g.Hash)
		}
	}
	return os.WriteFile(marker, fmt.Appendf(nil, "%s %d", g.Hash, now), 0o600)
}

func (s *Server) routes(registry *prometheus.Registry) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := s.worker.Ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return mux
}

// Stop drains the worker, and then stops all else.
func (s *Server) Stop() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if s.worker != nil {
		err = s.worker.Stop(ctx)
	}
	if s.site != nil {
		err = errors.Join(err, s.site.Close())
	} else if s.web != nil {
		err = errors.Join(err, s.web.Close())
	}
	if s.Conn != nil {
		s.Conn.Close()
	}
	if s.broker != nil {
		err = errors.Join(err, s.broker.Stop())
	}
	return err
}

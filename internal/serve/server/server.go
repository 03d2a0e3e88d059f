// Package server is `idlewell serve`: a worker, its broker or its connection to
// one, and its HTTP endpoints.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/console"
	"github.com/idlewell/idlewell/internal/store/jsapi"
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
	// Mistakes is what the checks of a new file find in Worker.Game. It is then served only if it is stored already.
	Mistakes error
	// Dial connects to an existing NATS server. If it is nil, Broker is started.
	Dial   func(...nats.Option) (*nats.Conn, error)
	Broker broker.Options
	// HTTP is the HOST:PORT of the console, /healthz, /readyz and /metrics, or "".
	HTTP string
	// TLS, if set, secures the listeners of Broker, and HTTPTLS secures HTTP.
	TLS, HTTPTLS *tls.Config
	// Keys, if set, turns sign-in on. Guests then adds /guest to HTTP, for pages from Broker.Origins.
	Keys   auth.Keys
	Guests bool
}

// Server is a running server.
type Server struct {
	// Conn is the worker's connection.
	Conn *nats.Conn
	// NATS and HTTP are the addresses in use.
	NATS, HTTP string
	// Lost is closed if a connection is closed for good. LostBecause then says why.
	Lost        chan struct{}
	LostBecause error

	lose    sync.Once
	dial    func(...nats.Option) (*nats.Conn, error)
	js      jetstream.JetStream
	signIn  *nats.Conn
	broker  *broker.Broker
	worker  *worker.Worker
	web     net.Listener
	site    *http.Server
	console *console.Console
}

// Start returns once the game is served.
func Start(ctx context.Context, options Options) (*Server, error) {
	s := &Server{Lost: make(chan struct{})}
	if err := s.start(ctx, options); err != nil {
		_ = s.Stop() // the first error is the one to tell
		if errors.Is(err, eventlog.ErrDamaged) && options.Dial == nil {
			err = fmt.Errorf("%w\nWhile this server is down, run `idlewell repair --data %s`", err, options.Broker.Data)
		}
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, options Options) (err error) {
	if options.HTTP != "" {
		if err := s.listen(options); err != nil {
			return err
		}
	}
	if err := s.connect(options); err != nil {
		return err
	}
	// The embedded server has checked its files by now, which takes as long as they are large.
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if s.js, err = jsapi.New(s.Conn, options.Worker.Domain); err != nil {
		return err
	}
	// The version is unknown only during a reconnect. Each sign-in checks it again.
	if version := s.Conn.ConnectedServerVersion(); options.Keys != "" && version != "" {
		if err := auth.CheckServer(version, options.Worker.Logger); err != nil {
			return err
		}
	}
	// This comes before the worker, as a sign-in that nobody hears waits out its whole timeout.
	if options.Keys != "" {
		if err := s.serveSignIn(options); err != nil {
			return err
		}
	}
	if options.Mistakes != nil {
		err = checkIsStored(ctx, s.js, options)
	} else if s.broker != nil {
		err = adoptEditedFile(ctx, s.js, options)
	}
	if err != nil {
		return err
	}
	if s.broker != nil {
		if options.Worker.WitnessDir, err = filepath.Abs(options.Broker.Data); err != nil {
			return err
		}
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	options.Worker.Metrics, options.Worker.SignIn = registry, options.Keys != ""
	if s.worker, err = worker.Start(ctx, s.Conn, options.Worker); err != nil {
		return err
	}
	if s.web != nil {
		if s.console, err = s.newConsole(ctx, options); err != nil {
			return err
		}
		s.site = &http.Server{
			Handler: s.routes(registry, options), ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		}
		go s.site.Serve(s.web) //nolint:errcheck // it ends when Stop closes it
	}
	return nil
}

func (s *Server) listen(options Options) (err error) {
	if s.web, err = net.Listen("tcp", options.HTTP); err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	address := s.web.Addr().String()
	if options.HTTPTLS != nil {
		s.web = tls.NewListener(s.web, options.HTTPTLS)
		s.HTTP = "https://" + address
		return nil
	}
	s.HTTP = "http://" + address
	if options.Keys != "" && !s.isHTTPOnLoopback() {
		options.Worker.Logger.Warn("the console's password and guests' secrets cross the network in the clear; " +
			"add --http-cert and --http-key, unless a proxy ends TLS")
	}
	return nil
}

func (s *Server) isHTTPOnLoopback() bool { return s.web.Addr().(*net.TCPAddr).IP.IsLoopback() }

func (s *Server) connect(options Options) (err error) {
	dial := options.Dial
	if dial == nil {
		if s.broker, err = startBroker(options); err != nil {
			return err
		}
		dial = s.broker.Connect
	}
	var identity nats.Option
	if options.Keys != "" {
		if identity, err = nats.NkeyOptionFromSeed(options.Keys.Seed(auth.Operator)); err != nil {
			return fmt.Errorf("%w; `idlewell keys` makes the keys", err)
		}
	}
	s.dial = func(options ...nats.Option) (*nats.Conn, error) { return dial(append(options, identity)...) }
	if s.Conn, err = s.dialLasting(options.Worker.Logger); err != nil {
		return err
	}
	s.NATS = s.Conn.ConnectedUrlRedacted()
	return nil
}

// serveSignIn uses a connection of its own. The server reads each connection in order,
// so on the worker's a crowd that signs in would hold up the players who are in.
func (s *Server) serveSignIn(options Options) (err error) {
	logger := options.Worker.Logger
	if s.signIn, err = s.dialLasting(logger.With("connection", "sign-in")); err != nil {
		return err
	}
	config := auth.Config{Keys: options.Keys, Game: options.Worker.Game.ID, Logger: logger}
	config.APIPrefix = jsapi.Prefix(s.js)
	if s.broker == nil {
		config.GoClientWait = auth.FirstPing
	}
	return auth.Serve(s.signIn, config)
}

// dialLasting opens a connection that reconnects for as long as NATS lets it.
func (s *Server) dialLasting(logger *slog.Logger) (*nats.Conn, error) {
	faults := &rate.Sometimes{First: 10, Interval: time.Second}
	return s.dial(
		nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond),
		// A frozen server closes no socket, so only pings find it out.
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3),
		nats.ClosedHandler(func(nc *nats.Conn) {
			s.lose.Do(func() {
				s.LostBecause = nc.LastError()
				close(s.Lost)
			})
		}),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				logger.Warn("disconnected from NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(nc *nats.Conn) {
			logger.Info("connected to NATS again", "server", nc.ConnectedUrlRedacted())
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			faults.Do(func() { logger.Warn("NATS reports a fault", "error", err) })
		}),
	)
}

func startBroker(options Options) (_ *broker.Broker, err error) {
	options.Broker.Logger, options.Broker.TLS = options.Worker.Logger, options.TLS
	options.Broker.Domain = options.Worker.Domain
	if options.Keys != "" {
		if err := options.Keys.Ensure(); err != nil {
			return nil, err
		}
		if options.Broker.SignIn, err = options.Keys.ServerConfig(); err != nil {
			return nil, err
		}
	}
	return broker.Start(options.Broker)
}

func (s *Server) newConsole(ctx context.Context, options Options) (*console.Console, error) {
	log, err := eventlog.Open(ctx, s.js, options.Worker.Game.ID)
	if err != nil {
		return nil, err
	}
	config := console.Config{Game: liveops.Game{JS: s.js, Log: log}, AllowSkip: options.Worker.AllowSkip}
	if options.Keys == "" {
		config.Access.Loopback = s.isHTTPOnLoopback()
	} else {
		config.Access.Password = options.Keys.ConsolePassword
		config.DialAs = func(player string) (*nats.Conn, error) {
			return s.dial(nats.CustomInboxPrefix(protocol.Subjects(log.Game()).Inbox(player)))
		}
	}
	return console.New(config), nil
}

func (s *Server) routes(registry *prometheus.Registry, options Options) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.console)
	if options.Guests {
		mux.Handle("/guest", auth.Guests(options.Keys, options.Worker.Game.ID, options.Broker.Origins))
	}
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
	if s.console != nil {
		s.console.Close()
	}
	if s.signIn != nil {
		s.signIn.Close()
	}
	if s.Conn != nil {
		s.Conn.Close()
	}
	if s.broker != nil {
		err = errors.Join(err, s.broker.Stop())
	}
	return err
}

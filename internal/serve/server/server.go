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
	"net/netip"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/console"
	"github.com/idlewell/idlewell/internal/serve/services"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/registry"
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
	// HTTP is the HOST:PORT of the API, the console, /healthz, /readyz and /metrics, or "".
	HTTP string
	// TLS, if set, secures the listeners of Broker, and HTTPTLS secures HTTP.
	TLS, HTTPTLS *tls.Config
	// Keys, if set, turns sign-in on. Guests then adds /guest to HTTP, for pages from Broker.Origins.
	Keys   auth.Keys
	Guests bool
	// Services names the providers and stores of the API.
	Services services.Services
	// Proxies are trusted to say whose request they pass on.
	Proxies []netip.Prefix
	// Compress has the broker compress the log.
	Compress bool
	// Archive, if set, is run again and again.
	Archive *archiver.Options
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

	options Options
	lose    sync.Once
	dial    func(...nats.Option) (*nats.Conn, error)
	js      jetstream.JetStream
	signIn  *nats.Conn
	broker  *broker.Broker
	worker  *worker.Worker
	web     net.Listener
	site    *http.Server
	console *console.Console
	apiConn *nats.Conn
	// stopArchiving is nil without Options.Archive.
	stopArchiving func()
	// dialAnonymously is dial with no credentials.
	dialAnonymously func(...nats.Option) (*nats.Conn, error)
	// bans is nil until it has been read, and without sign-in.
	bans atomic.Pointer[registry.Bans]
}

// Start returns once the game is served.
func Start(ctx context.Context, options Options) (*Server, error) {
	s := &Server{Lost: make(chan struct{}), options: options}
	if err := s.start(ctx, options); err != nil {
		_ = s.Stop() // the first error is the one to tell
		if errors.Is(err, errNeedsRestart) {
			options.Compress = false // the streams have the setting now
			return Start(ctx, options)
		}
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
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	options.Worker.Metrics, options.Worker.SignIn = metrics, options.Keys != ""
	if s.worker, err = worker.Start(ctx, s.Conn, options.Worker); err != nil {
		return err
	}
	log, err := eventlog.Open(ctx, s.js, options.Worker.Game.ID)
	if err == nil && options.Compress {
		err = s.compress(ctx, log, options)
	}
	if err == nil && options.Keys != "" {
		err = s.followBans(ctx, log, options)
	}
	if err == nil && s.web != nil {
		err = s.serveHTTP(log, metrics, options)
	}
	if err == nil && options.Archive != nil {
		s.startArchiving(log, options, metrics)
	}
	return err
}

func (s *Server) connect(options Options) (err error) {
	dial := options.Dial
	if dial == nil {
		if s.broker, err = startBroker(options); err != nil {
			return err
		}
		dial = s.broker.Connect
	}
	s.dialAnonymously = dial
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

// Stop drains the worker, and then stops all else.
func (s *Server) Stop() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if s.stopArchiving != nil {
		s.stopArchiving()
	}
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
	if bans := s.bans.Load(); bans != nil {
		bans.Close()
	}
	if s.apiConn != nil {
		s.apiConn.Close()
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

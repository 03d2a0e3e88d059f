package server

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/api"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/console"
)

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

// serveHTTP gives the API a connection of its own, so that its traffic does not hold up the worker's.
func (s *Server) serveHTTP(log *eventlog.Log, metrics *prometheus.Registry, options Options) (err error) {
	logger := options.Worker.Logger
	if s.apiConn, err = s.dialLasting(logger.With("connection", "api")); err != nil {
		return err
	}
	v1, err := api.New(api.Config{
		Conn: s.apiConn, Log: log, Keys: options.Keys, Loopback: s.isHTTPOnLoopback(), Guests: options.Guests,
		Origins: options.Broker.Origins, Services: options.Services, Bans: s.bans.Load(), Logger: logger,
	})
	if err != nil {
		return err
	}
	s.console = s.newConsole(log, options)
	s.site = &http.Server{
		Handler:     api.BehindProxies(options.Proxies, s.routes(v1, metrics, options)),
		ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	}
	go s.site.Serve(s.web) //nolint:errcheck // it ends when Stop closes it
	return nil
}

func (s *Server) newConsole(log *eventlog.Log, options Options) *console.Console {
	config := console.Config{Game: liveops.Game{JS: s.js, Log: log}, AllowSkip: options.Worker.AllowSkip}
	if options.Keys == "" {
		config.Access.Loopback = s.isHTTPOnLoopback()
	} else {
		config.Access.Password = options.Keys.ConsolePassword
		config.DialAs = func(player string) (*nats.Conn, error) {
			return s.dial(nats.CustomInboxPrefix(protocol.Subjects(log.Game()).Inbox(player)))
		}
	}
	return console.New(config)
}

func (s *Server) routes(v1 http.Handler, metrics *prometheus.Registry, options Options) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.console)
	mux.Handle("/v1/", v1)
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
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	return mux
}

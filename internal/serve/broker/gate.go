package broker

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"time"

	"github.com/idlewell/idlewell/internal/serve/origin"
)

// needsGate reports whether some origins are such that the NATS server cannot check them. A gate then takes the
// WebSocket's address, and passes those whom it lets in to the server, which listens on loopback.
func (o Options) needsGate() bool {
	return o.WebSocket != "" && slices.ContainsFunc(o.Origins, func(p string) bool { return !origin.IsPlain(p) })
}

func (b *Broker) openGate(options Options) error {
	inside, err := url.Parse(b.server.WebsocketURL())
	if err != nil {
		return err
	}
	inside.Scheme = "http"
	listener, err := net.Listen("tcp", options.WebSocket)
	if err != nil {
		return fmt.Errorf("%w; stop what uses the port, or choose another with --ws", err)
	}
	if options.TLS != nil {
		listener = tls.NewListener(listener, options.TLS.Clone())
	}
	quiet := slog.NewLogLogger(options.Logger.Handler(), slog.LevelDebug)
	proxy := &httputil.ReverseProxy{ErrorLog: quiet, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(inside)
		r.SetXForwarded()
		r.Out.Header.Del("Origin")
	}}
	check := func(w http.ResponseWriter, r *http.Request) {
		if from := r.Header.Get("Origin"); from != "" && !origin.Allows(options.Origins, from) {
			http.Error(w, "this origin is not among the server's --origins", http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}
	b.gate = &http.Server{
		Handler: http.HandlerFunc(check), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 10 * time.Second,
		ErrorLog: quiet,
	}
	go b.gate.Serve(listener) //nolint:errcheck // it returns when Stop closes it
	return nil
}

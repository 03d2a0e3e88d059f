// Package broker runs a NATS server with JetStream inside this process.
package broker

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/internal/store/blocks"
)

// ErrInUse means that the data folder has a server already.
var ErrInUse = errors.New("in use by another process")

// Options describes a broker. Data, Listen and Logger are required.
type Options struct {
	// Data is the folder of its streams.
	Data string
	// Listen is HOST:PORT, on loopback unless there is SignIn. Port 0 picks a free one.
	Listen string
	// LazySync acknowledges a write before it is on disk.
	LazySync bool
	// WebSocket is a second address like Listen, for pages from the Origins.
	WebSocket string
	Origins   []string
	// Domain is a JetStream domain to answer in too, or "".
	Domain string
	// SignIn is the config that turns sign-in on.
	SignIn string
	TLS    *tls.Config
	Logger *slog.Logger
}

// Broker is a running server.
type Broker struct {
	server    *server.Server
	lock      *flock.Flock
	stopGuard func()
	// gate is nil unless the options need one.
	gate *http.Server
}

// Start returns once the server takes connections.
func Start(options Options) (*Broker, error) {
	serverOptions, err := options.serverOptions()
	if err != nil {
		return nil, err
	}
	b := new(Broker)
	if b.lock, err = lockFolder(options.Data); err != nil {
		return nil, err
	}
	err = blocks.Protect(options.Data, options.Logger)
	if err == nil {
		err = b.start(options, serverOptions)
	}
	if err == nil && options.needsGate() {
		err = b.openGate(options)
	}
	if err == nil {
		b.stopGuard, err = guardDisk(b.server, options.Data, options.Logger)
	}
	if err != nil {
		return nil, errors.Join(err, b.Stop())
	}
	return b, nil
}

func lockFolder(folder string) (*flock.Flock, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("the data folder %s is %w; stop that one, or choose another with --data",
			folder, ErrInUse)
	}
	return lock, nil
}

func (b *Broker) start(options Options, serverOptions *server.Options) (err error) {
	if b.server, err = server.NewServer(serverOptions); err != nil {
		return err
	}
	log := &serverLog{options.Logger.With("component", "nats"), make(chan error, 1)}
	b.server.SetLogger(log, false, false)
	b.server.Start()
	for ready := false; ; {
		select {
		case err := <-log.fatal:
			return err
		default:
		}
		if ready {
			return nil
		}
		ready = b.server.ReadyForConnections(50 * time.Millisecond)
	}
}

// URL is where clients connect.
func (b *Broker) URL() string { return b.server.ClientURL() }

// Connect opens a connection that needs no socket.
func (b *Broker) Connect(options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("nats://"+b.server.Addr().String(), append(options, nats.InProcessServer(b.server))...)
}

// Stop shuts the server down and frees the data folder.
func (b *Broker) Stop() error {
	if b.stopGuard != nil {
		b.stopGuard()
	}
	if b.gate != nil {
		_ = b.gate.Close() // its connections end with the server's
	}
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
	return b.lock.Close()
}

// serverLog passes on the server's warnings, and catches why it cannot start.
type serverLog struct {
	*slog.Logger
	fatal chan error
}

func (l *serverLog) Noticef(string, ...any)            {}
func (l *serverLog) Debugf(string, ...any)             {}
func (l *serverLog) Tracef(string, ...any)             {}
func (l *serverLog) Warnf(format string, args ...any)  { l.Warn(fmt.Sprintf(format, args...)) }
func (l *serverLog) Errorf(format string, args ...any) { l.Error(fmt.Sprintf(format, args...)) }

func (l *serverLog) Fatalf(format string, args ...any) {
	err := fmt.Errorf("the embedded NATS server: %s", fmt.Sprintf(format, args...))
	for _, arg := range args {
		if cause, ok := arg.(*net.OpError); ok {
			err = fmt.Errorf("%w; stop what uses the port, or choose another with --listen or --ws", cause)
		}
	}
	select {
	case l.fatal <- err:
	default:
	}
}

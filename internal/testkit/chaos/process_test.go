package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/serve/server"
)

const specVariable = "IDLEWELL_CHAOS_PROCESS"

// spec tells a copy of the test binary what to be: a broker if it has a Store, or else a worker.
type spec struct {
	Name  string
	Peers []string

	Store                     string
	Port, RoutePort, DeadPort int

	Roles worker.Role
	HTTP  string
	// Example is the second game that a worker serves, or "". Archive is its folder, if it has that role.
	Example, Archive string
}

func TestMain(m *testing.M) {
	text := os.Getenv(specVariable)
	if text == "" {
		os.Exit(m.Run())
	}
	var s spec
	err := json.Unmarshal([]byte(text), &s)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	go func() { // standard input ends if the test dies
		_, _ = os.Stdin.Read(make([]byte, 1))
		os.Exit(1)
	}()
	if err == nil && s.Store != "" {
		err = runBroker(ctx, s)
	} else if err == nil {
		err = runWorker(ctx, s)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runBroker(ctx context.Context, s spec) error {
	options := &natsserver.Options{
		ServerName: s.Name, Host: "127.0.0.1", Port: s.Port, NoSigs: true, JetStream: true, StoreDir: s.Store,
		SyncAlways:   true,
		PingInterval: 2 * time.Second, Logtime: true,
		// It advertises a port that is closed, so that no route goes around the proxies.
		Cluster: natsserver.ClusterOpts{
			Name: "chaos", Host: "127.0.0.1", Port: s.RoutePort, NoAdvertise: true, Advertise: loopback(s.DeadPort),
		},
	}
	for _, peer := range s.Peers {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats", Host: peer})
	}
	broker, err := natsserver.NewServer(options)
	if err != nil {
		return err
	}
	broker.ConfigureLogger()
	broker.Start()
	<-ctx.Done()
	broker.Shutdown()
	return nil
}

// runWorker serves as `idlewell serve` does. SIGUSR1 puts its clock a year ahead, or back again.
func runWorker(ctx context.Context, s spec) (err error) {
	var skewed atomic.Bool
	toggles := make(chan os.Signal, 2)
	signal.Notify(toggles, syscall.SIGUSR1)
	go func() {
		for range toggles {
			skewed.Store(!skewed.Load())
		}
	}()
	options := server.Options{
		Dial: func(options ...nats.Option) (*nats.Conn, error) {
			return nats.Connect(strings.Join(s.Peers, ","), options...)
		},
		Worker: worker.Config{
			Roles: s.Roles, Layout: eventlog.Layout{Replicas: 3}, Logger: slog.Default(),
			Now: func() time.Time {
				if skewed.Load() {
					return time.Now().AddDate(1, 0, 0)
				}
				return time.Now()
			},
		},
	}
	if s.Archive != "" {
		options.Archive = &archiver.Options{To: s.Archive, OlderThan: 2 * time.Second}
	}
	// The example starts first, so that a process which is ready serves both.
	if s.Example != "" {
		second := options
		second.Worker.AllowSkip, second.Worker.RateLimit = true, -1
		if second.Worker.Game, err = exampleGame(s.Example); err != nil {
			return err
		}
		running, err := server.Start(ctx, second)
		if err != nil {
			return err
		}
		defer running.Stop() //nolint:errcheck // the process ends either way
	}
	options.HTTP, options.Worker.Game, options.Worker.Layout.Streams = s.HTTP, chaosGame(), 2
	running, err := server.Start(ctx, options)
	if err != nil {
		return err
	}
	<-ctx.Done()
	return running.Stop()
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

// process is a broker or a worker, and the links that lead to and from it.
type process struct {
	spec
	log    *os.File
	links  []*link
	cmd    *exec.Cmd
	exited chan struct{}
}

func (p *process) start() {
	text, _ := json.Marshal(p.spec)
	cmd, exited := exec.Command(os.Args[0]), make(chan struct{})
	cmd.Env, cmd.Stderr = append(os.Environ(), specVariable+"="+string(text)), p.log
	if _, err := cmd.StdinPipe(); err != nil {
		panic(err)
	}
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // it is killed as a rule
		close(exited)
	}()
}

// revive starts a process that is not running, as a supervisor would.
func (p *process) revive() {
	select {
	case <-p.exited:
		p.start()
	default:
	}
}

func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) } // it may have exited

func (p *process) end(s syscall.Signal) {
	p.signal(s)
	<-p.exited
}

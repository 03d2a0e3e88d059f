//go:build unix

// Command localcluster is `make cluster`: three NATS nodes and two workers, as
// processes on loopback. It runs from the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	nodes, workers = 3, 2
	// Each kind of port starts this far above the first client port.
	clientPorts, peerPorts, monitorPorts, workerPorts = 0, 10, 20, 30

	// startTries allows for a worker that gives up while a new stream elects its leader.
	startTries   = 3
	startTimeout = startTries * time.Minute
	stopTimeout  = 30 * time.Second
	// restartDelay is long enough to watch the others take over.
	restartDelay = 15 * time.Second
)

type cluster struct {
	game, bin, state string
	port             int
}

func main() {
	var c cluster
	flag.StringVar(&c.game, "game", "examples/lemonade.yaml", "the game file")
	flag.StringVar(&c.bin, "bin", "bin", "the folder that holds idlewell and nats-server")
	flag.StringVar(&c.state, "state", ".cluster", "the folder for data and logs")
	flag.IntVar(&c.port, "port", 4222, "the first port")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not end this process before its children
	err := c.run(ctx)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (c cluster) address(kind, i int) string { return fmt.Sprint("127.0.0.1:", c.port+kind+i) }

func (c cluster) urls(kind int) (urls []string) {
	for i := range nodes {
		urls = append(urls, "nats://"+c.address(kind, i))
	}
	return urls
}

func (c cluster) run(ctx context.Context) error {
	if err := errors.Join(c.checkPorts(), os.MkdirAll(c.state, 0o700)); err != nil {
		return err
	}
	idlewell, url := filepath.Join(c.bin, "idlewell"), strings.Join(c.urls(clientPorts), ",")
	var brokers, fleet []*process
	for i := range nodes {
		name := fmt.Sprint("nats", i+1)
		brokers = append(brokers, &process{
			path: filepath.Join(c.state, name), probe: "http://" + c.address(monitorPorts, i) + "/healthz",
			args: []string{filepath.Join(c.bin, "nats-server"), "--config", "deploy/nats/nats.conf"},
			env: []string{
				"NODE_NAME=" + name,
				"NODE_CLIENTS=" + c.address(clientPorts, i),
				"NODE_PEERS=" + c.address(peerPorts, i),
				"NODE_MONITOR=" + c.address(monitorPorts, i),
				fmt.Sprintf("NODE_STORE=%q", filepath.Join(c.state, name)),
				`NODE_ROUTES=["` + strings.Join(c.urls(peerPorts), `", "`) + `"]`,
			},
		})
	}
	for i := range workers {
		web := c.address(workerPorts, i)
		fleet = append(fleet, &process{
			path: filepath.Join(c.state, fmt.Sprint("worker", i+1)), probe: "http://" + web + "/readyz",
			args: []string{idlewell, "serve", c.game, "--nats", url, "--replicas", fmt.Sprint(nodes), "--http", web},
		})
	}
	// Deferred calls run last first, so the workers drain while NATS is still up.
	for _, group := range [][]*process{brokers, fleet} {
		stop, err := start(ctx, group)
		defer stop()
		if err != nil {
			return err
		}
	}
	fmt.Printf(`
Try it from another terminal:
  export NATS_URL=%[1]s
  %[2]s act p1 resume
  %[2]s status
  curl http://%[3]s/metrics
  kill -9 $(cat %[4]s/nats1.pid %[4]s/worker1.pid)   # they return after %[5]s
  %[2]s state p1
Data and logs are in %[4]s. Ctrl-C stops everything.
`, url, idlewell, c.address(workerPorts, 0), c.state, restartDelay)
	<-ctx.Done()
	fmt.Println("stopping")
	return nil
}

// checkPorts keeps the workers from joining some other server that has a port.
func (c cluster) checkPorts() error {
	for kind, count := range map[int]int{
		clientPorts: nodes, peerPorts: nodes, monitorPorts: nodes, workerPorts: workers,
	} {
		for i := range count {
			listener, err := net.Listen("tcp", c.address(kind, i))
			if err != nil {
				return fmt.Errorf("%w; choose other ports with `make cluster CLUSTER_PORT=N`", err)
			}
			if err := listener.Close(); err != nil {
				return err
			}
		}
	}
	return nil
}

// start runs a group until stop is called, and returns once all of it is ready.
// A process that ends is started again.
func start(ctx context.Context, group []*process) (stop func(), err error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	stop = func() { end(); running.Wait() }
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	starting, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for _, p := range group {
		running.Go(func() {
			for try := 1; life.Err() == nil; try++ {
				err, delay := p.run(life), restartDelay
				if starting.Err() == nil {
					delay = time.Second
					if try == startTries {
						fail(err)
						return
					}
				}
				if life.Err() == nil {
					fmt.Printf("%v; it starts again in %s\n", err, delay)
				}
				_ = sleep(life, delay) // the loop's condition sees an early end
			}
		})
	}
	for _, p := range group {
		for !p.isReady(starting) {
			if err := sleep(starting, 100*time.Millisecond); err != nil {
				return stop, fmt.Errorf("the cluster did not start: %w", err)
			}
		}
		fmt.Println(filepath.Base(p.path), "is ready")
	}
	return stop, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

type process struct {
	// path, with .log or .pid added, names the process's files.
	path      string
	probe     string
	args, env []string
}

// run runs the process until it or the context ends, and returns why it ended.
func (p *process) run(ctx context.Context) error {
	log, err := os.OpenFile(p.path+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.CommandContext(ctx, p.args[0], p.args[1:]...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), p.env...), log, log
	// In a group of its own it misses the terminal's Ctrl-C, and is stopped in its turn.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, stopTimeout
	if err := command.Start(); err != nil {
		return err
	}
	if err := os.WriteFile(p.path+".pid", fmt.Appendln(nil, command.Process.Pid), 0o600); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	defer os.Remove(p.path + ".pid") //nolint:errcheck // it may not have been written
	_ = command.Wait()               // the state tells how it ended
	return fmt.Errorf("%s ended (%s); see %s", filepath.Base(p.path), command.ProcessState, log.Name())
}

func (p *process) isReady(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.probe, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

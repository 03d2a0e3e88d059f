package bench

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/internal/serve/auth"
)

const (
	// calmClients sign in at a time, which keeps the server busy and makes no backlog.
	calmClients = 64
	// sourceAddresses is how many loopback addresses a crowd comes from.
	sourceAddresses = 64
	// crowdPatience is how long a crowd has to get back in.
	crowdPatience = 2 * time.Minute
)

// signIn has a crowd sign in a few at a time, and has one reconnect all at once.
func (r run) signIn(ctx context.Context, _ int) error {
	fewestBack, attempts := r.Crowd, 0
	rate := func(measure func(*crowd) (time.Duration, error)) sample {
		return func() (perSecond float64, err error) {
			err = r.withCrowd(ctx, func(c *crowd) error {
				took, err := measure(c)
				perSecond = float64(c.in.Load()) / took.Seconds()
				return err
			})
			return perSecond, err
		}
	}
	atOnce := rate(func(c *crowd) (time.Duration, error) {
		if _, err := c.connectCalmly(ctx); err != nil {
			return 0, err
		}
		took, err := c.reconnectAtOnce(ctx)
		fewestBack = min(fewestBack, int(c.in.Load()))
		attempts += int(c.dials.Load())
		return took, err
	})
	calm := rate(func(c *crowd) (time.Duration, error) { return c.connectCalmly(ctx) })

	name := fmt.Sprintf("%d clients reconnect at once, against a calm sign-in", r.Crowd)
	if _, err := r.compare(line{name: name, unit: "/s", atLeast: 0.5}, atOnce, calm); err != nil {
		return err
	}
	target := verdict("all", fewestBack == r.Crowd)
	r.row("of those, got in, in the worst round", fmt.Sprint(fewestBack), "", "", "", target)
	r.row("attempts for each of those", figure(float64(attempts)/float64(r.Rounds*r.Crowd)), "", "", "", "")
	return nil
}

// crowd is players who each have a token, and the Go client's way of signing in.
type crowd struct {
	url, game string
	tokens    []string
	conns     []*nats.Conn
	devices   []*device
	// in counts those who are connected, and allBack is closed when all have reconnected.
	in      atomic.Int64
	allBack chan struct{}
	dials   atomic.Int64
}

func (r run) withCrowd(ctx context.Context, use func(*crowd) error) error {
	return r.withSignInServer(ctx, func(url string, keys auth.Keys) (err error) {
		c := &crowd{
			url: url, game: r.Game.ID, allBack: make(chan struct{}),
			tokens: make([]string, r.Crowd), conns: make([]*nats.Conn, r.Crowd),
		}
		for i := range c.tokens {
			c.devices = append(c.devices, c.newDevice(i))
			c.tokens[i], err = keys.Sign(c.game, fmt.Sprint("p", i), time.Now().Add(time.Hour))
			if err != nil {
				return err
			}
		}
		defer c.close()
		return use(c)
	})
}

func (c *crowd) connectCalmly(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(calmClients)
	for i := 0; i < len(c.conns) && failed.Err() == nil; i++ {
		group.Go(func() error { return c.connect(i) })
	}
	if err := group.Wait(); err != nil {
		return 0, fmt.Errorf("%w; each client needs a port and an open file, so try a smaller --crowd", err)
	}
	return time.Since(began), ctx.Err()
}

func (c *crowd) connect(i int) (err error) {
	c.conns[i], err = nats.Connect(c.url,
		client.SignIn(c.game, fmt.Sprint("p", i), func() string { return c.tokens[i] }),
		nats.SetCustomDialer(c.devices[i]),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // or each failed attempt is printed
		nats.ReconnectHandler(func(*nats.Conn) {
			if c.in.Add(1) == int64(len(c.conns)) {
				close(c.allBack)
			}
		}))
	if err == nil {
		c.in.Add(1)
	}
	return err
}

// reconnectAtOnce cuts every connection, as a failed proxy would, and returns when the last client is back.
func (c *crowd) reconnectAtOnce(ctx context.Context) (time.Duration, error) {
	c.in.Store(0)
	c.dials.Store(0)
	began := time.Now()
	for _, d := range c.devices {
		d.hangUp()
	}
	select {
	case <-c.allBack:
	case <-time.After(crowdPatience):
	case <-ctx.Done():
	}
	return time.Since(began), ctx.Err()
}

func (c *crowd) close() {
	for _, nc := range c.conns {
		if nc != nil {
			nc.Close()
		}
	}
}

// device dials for one client, and keeps a crowd on one machine from running out of what each would have to spare.
type device struct {
	net.Dialer
	dials *atomic.Int64
	last  atomic.Pointer[net.TCPConn]
}

func (c *crowd) newDevice(i int) *device {
	d := &device{Dialer: net.Dialer{Timeout: patience}, dials: &c.dials}
	// Linux takes longer to find a free port than to sign in, once an address has used half of them.
	if runtime.GOOS == "linux" {
		d.LocalAddr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(1+i%sourceAddresses))}
	}
	return d
}

func (d *device) Dial(network, address string) (net.Conn, error) {
	d.dials.Add(1)
	d.hangUp() // nats.go leaves the socket of a failed attempt to the collector
	conn, err := d.Dialer.Dial(network, address)
	if err != nil {
		return nil, err
	}
	socket := conn.(*net.TCPConn)
	d.last.Store(socket)
	// Or its port stays taken for a minute after it is closed.
	return socket, socket.SetLinger(0)
}

func (d *device) hangUp() {
	if socket := d.last.Load(); socket != nil {
		_ = socket.Close() // it may be closed already
	}
}

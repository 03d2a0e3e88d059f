package chaos

import (
	"bytes"
	"net"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// link is a TCP proxy that can be cut.
type link struct {
	address string
	// unconditional spoils the header that makes an append conditional.
	unconditional bool

	mu      sync.Mutex
	changed sync.Cond
	cuts    int
	conns   []net.Conn
}

func newLink(t *testing.T, port int, target string, unconditional bool) *link {
	l := &link{address: loopback(port), unconditional: unconditional}
	l.changed.L = &l.mu
	listener, err := net.Listen("tcp", l.address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			l.mu.Lock()
			l.conns = append(l.conns, near, far)
			l.mu.Unlock()
			go l.pump(near, far)
			go l.pump(far, near)
		}
	}()
	return l
}

func (l *link) pump(from, to net.Conn) {
	header := []byte(jetstream.ExpectedLastSubjSeqHeader)
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		l.mu.Lock()
		for l.cuts > 0 {
			l.changed.Wait()
		}
		l.mu.Unlock()
		data := buffer[:n]
		if l.unconditional {
			data = bytes.ReplaceAll(data, header, bytes.Repeat([]byte("X"), len(header)))
		}
		if _, writeErr := to.Write(data); err != nil || writeErr != nil {
			_, _ = from.Close(), to.Close()
			return
		}
	}
}

// cut holds all bytes back, and tells neither end.
func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cuts++
}

// mend delivers what was held back, late, or else drops it with the connections.
func (l *link) mend(drop bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if drop {
		for _, conn := range l.conns {
			_ = conn.Close()
		}
		l.conns = nil
	}
	l.cuts--
	l.changed.Broadcast()
}

// Package progress shows how far a long command is, on a terminal only.
package progress

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/idlewell/idlewell/game/amount"
)

// Meter counts work. A nil one counts nothing, and is what a pipe gets.
type Meter struct {
	count atomic.Int64
	label atomic.Pointer[label]
	stop  chan struct{}
	done  sync.WaitGroup
}

type label struct{ verb, unit string }

// Start shows "verb: N unit" on standard error until Stop.
func Start(verb, unit string) *Meter {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	m := &Meter{stop: make(chan struct{})}
	m.Restart(verb, unit)
	m.done.Go(func() {
		const clearLine = "\r\x1b[K"
		defer fmt.Fprint(os.Stderr, clearLine)
		for {
			select {
			case <-m.stop:
				return
			case <-time.After(200 * time.Millisecond):
				l := m.label.Load()
				fmt.Fprintf(os.Stderr, "%s%s: %s %s", clearLine, l.verb, amount.New(m.count.Load()).Short(), l.unit)
			}
		}
	})
	return m
}

// Restart counts the next step of the work, from 0.
func (m *Meter) Restart(verb, unit string) {
	if m != nil {
		m.label.Store(&label{verb, unit})
		m.count.Store(0)
	}
}

// Add counts n more. It is safe for concurrent use.
func (m *Meter) Add(n int) {
	if m != nil {
		m.count.Add(int64(n))
	}
}

// Stop clears the line. Call it once, before printing a result.
func (m *Meter) Stop() {
	if m != nil {
		close(m.stop)
		m.done.Wait()
	}
}

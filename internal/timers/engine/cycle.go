package engine

import (
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
)

// The ways in which a cycle refuses work.
var (
	ErrBusy   = errors.New("timersvc: the cycle's queue is full")
	ErrClosed = errors.New("timersvc: closed")
)

// maxOvertaken is how many actions in a row may go before a timer, so that none starves.
const maxOvertaken = 16

// Limits bounds a cycle.
type Limits struct {
	// Workers bounds the jobs that run at once, and BackgroundWorkers those of
	// them that no action waits for.
	Workers, BackgroundWorkers int
	// Queue and QueuePerKey bound the waiting actions.
	Queue, QueuePerKey int
}

type job struct {
	next       *job
	run        func()
	background bool
}

// mailbox holds the jobs of one key. It exists while any waits or runs.
type mailbox struct {
	key         string
	first, last *job
	actions     int // waiting jobs that are not background
	queue       *queue
	prev, next  *mailbox
}

// queue holds mailboxes that wait for a worker.
type queue struct{ first, last *mailbox }

func (q *queue) push(m *mailbox) {
	m.queue, m.prev, m.next = q, q.last, nil
	if q.last == nil {
		q.first = m
	} else {
		q.last.next = m
	}
	q.last = m
}

func (q *queue) remove(m *mailbox) {
	if m.prev == nil {
		q.first = m.next
	} else {
		m.prev.next = m.next
	}
	if m.next == nil {
		q.last = m.prev
	} else {
		m.next.prev = m.prev
	}
	m.queue, m.prev, m.next = nil, nil, nil
}

// Cycle runs the jobs of one key one at a time and in order, and different keys
// in parallel. Keys with an action waiting go before keys with only background jobs.
type Cycle struct {
	limits Limits
	logger *slog.Logger
	done   sync.WaitGroup

	mu sync.Mutex
	// idle wakes the workers that wait. The last to wait goes first, as its stack is still in the CPU's cache.
	idle              []*sync.Cond
	mailboxes         map[string]*mailbox
	urgent, patient   queue
	free              *mailbox
	workers           int
	runningBackground int
	waitingActions    int
	overtaken         int
	closed            bool
}

// NewCycle returns a cycle that starts its workers as they are needed.
func NewCycle(limits Limits, logger *slog.Logger) *Cycle {
	return &Cycle{limits: limits, logger: logger, mailboxes: map[string]*mailbox{}}
}

// Do queues a job. The caller must bound the number of background ones.
func (c *Cycle) Do(key string, background bool, run func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return ErrClosed
	}
	if m := c.mailboxes[key]; !background &&
		(c.waitingActions >= c.limits.Queue || m != nil && m.actions >= c.limits.QueuePerKey) {
		return ErrBusy
	}
	c.enqueue(key, &job{run: run, background: background})
	return nil
}

// post queues a timer's event. A timer has at most one, which bounds them.
func (c *Cycle) post(key string, j *job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.enqueue(key, j)
	}
}

// RunQueued is for a cycle that has no workers. It runs the jobs on the caller's goroutine, until none is left.
func (c *Cycle) RunQueued() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for m := c.nextUp(); m != nil; m = c.nextUp() {
		c.serve(m)
	}
}

// Close refuses further jobs, and waits for those that are queued.
func (c *Cycle) Close() {
	c.mu.Lock()
	c.closed = true
	for _, wake := range c.idle {
		wake.Signal()
	}
	c.idle = nil
	c.mu.Unlock()
	c.done.Wait()
}

func (c *Cycle) enqueue(key string, j *job) {
	m, busy := c.mailboxes[key]
	if !busy {
		m = c.free
		if m == nil {
			m = new(mailbox)
		}
		c.free, m.key = m.next, key
		c.mailboxes[key] = m
	}
	j.next = nil
	if m.first == nil {
		m.first = j
	} else {
		m.last.next = j
	}
	m.last = j
	if !j.background {
		m.actions++
		c.waitingActions++
	}
	promoted := m.queue == &c.patient && !j.background
	if promoted {
		c.patient.remove(m)
	}
	if !busy || promoted {
		c.enlist(m)
		c.findWorker()
	}
}

func (c *Cycle) enlist(m *mailbox) {
	if m.actions > 0 {
		c.urgent.push(m)
	} else {
		c.patient.push(m)
	}
}

// nextUp returns the mailbox whose turn it is, or nil.
func (c *Cycle) nextUp() *mailbox {
	yields := c.urgent.first == nil || c.overtaken >= maxOvertaken
	if yields && c.patient.first != nil && c.runningBackground < c.limits.BackgroundWorkers {
		return c.patient.first
	}
	return c.urgent.first
}

func (c *Cycle) findWorker() {
	switch {
	case c.nextUp() == nil:
	case len(c.idle) > 0:
		last := len(c.idle) - 1
		c.idle[last].Signal()
		c.idle = c.idle[:last]
	case c.workers < c.limits.Workers && !c.closed:
		c.workers++
		c.done.Go(c.work)
	}
}

func (c *Cycle) work() {
	wake := sync.NewCond(&c.mu)
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		if m := c.nextUp(); m != nil {
			c.serve(m)
			continue
		}
		if c.closed {
			return
		}
		c.idle = append(c.idle, wake)
		wake.Wait()
	}
}

// serve runs one job of a mailbox, without the lock meanwhile.
func (c *Cycle) serve(m *mailbox) {
	background := 0
	if m.queue == &c.patient {
		background, c.overtaken = 1, 0
	} else if c.patient.first != nil {
		c.overtaken++
	}
	m.queue.remove(m)
	j := m.first
	m.first = j.next
	if !j.background {
		m.actions--
		c.waitingActions--
	}
	c.runningBackground += background
	c.findWorker()
	run, returned := j.run, false
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		c.release(m, background)
		if !returned { // the job called runtime.Goexit, which ends this worker
			c.done.Go(c.work)
		}
	}()
	c.guard(m.key, run)
	returned = true
}

func (c *Cycle) release(m *mailbox, background int) {
	c.runningBackground -= background
	if m.first != nil {
		c.enlist(m)
		return
	}
	delete(c.mailboxes, m.key)
	*m = mailbox{next: c.free}
	c.free = m
}

func (c *Cycle) guard(key string, run func()) {
	defer func() {
		if cause := recover(); cause != nil {
			c.logger.Error("a job on the game cycle panicked",
				"key", key, "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	run()
}

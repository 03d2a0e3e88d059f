package simulation

import (
	"cmp"
	"container/heap"
	"iter"
	"math/rand/v2"
	"time"
)

// clock runs everything in a simulation, one thing at a time, in an order that depends on the seed alone.
type clock struct {
	now     time.Time
	random  *rand.Rand
	agenda  agenda
	planned int
	// running is the process that may sleep now, or nil.
	running *process
	// live holds the processes that have begun and not ended.
	live map[*process]bool
}

type appointment struct {
	at    time.Time
	order int
	run   func()
}

type agenda []appointment

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a agenda) Less(i, j int) bool {
	return cmp.Or(a[i].at.Compare(a[j].at), a[i].order-a[j].order) < 0
}
func (a *agenda) Push(x any) { *a = append(*a, x.(appointment)) }
func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}

func newClock(seed uint64) *clock {
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	return &clock{now: start, random: rand.New(rand.NewPCG(seed, 0)), live: map[*process]bool{}}
}

func (c *clock) chance(percent int) bool { return c.random.IntN(100) < percent }

func (c *clock) upTo(limit time.Duration) time.Duration {
	return time.Duration(c.random.Int64N(int64(limit)))
}

func (c *clock) after(delay time.Duration, run func()) {
	c.planned++
	heap.Push(&c.agenda, appointment{c.now.Add(delay), c.planned, run})
}

func (c *clock) runFor(length time.Duration) {
	end := c.now.Add(length)
	for len(c.agenda) > 0 && !c.agenda[0].at.After(end) {
		next := heap.Pop(&c.agenda).(appointment)
		c.now = next.at
		next.run()
	}
	c.now = end
}

// process is a coroutine. It runs until it sleeps.
type process struct {
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	// kill ends it where it sleeps.
	kill func()
}

type killed struct{}

func (c *clock) spawn(body func()) *process {
	p := new(process)
	c.live[p] = true
	p.resume, p.kill = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			delete(c.live, p)
			if cause := recover(); cause != nil && cause != (killed{}) {
				panic(cause)
			}
		}()
		p.yield = yield
		body()
	})
	c.wake(p, 0)
	return p
}

func (c *clock) wake(p *process, delay time.Duration) {
	c.after(delay, func() {
		c.running = p
		p.resume()
		c.running = nil
	})
}

// sleep takes no time outside a process.
func (c *clock) sleep(length time.Duration) {
	p := c.running
	if p == nil {
		return
	}
	c.wake(p, length)
	if !p.yield(struct{}{}) {
		panic(killed{})
	}
}

func (c *clock) stop() {
	for p := range c.live {
		p.kill()
	}
}

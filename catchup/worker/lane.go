package worker

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

// maxLaneWaiters leaves half of the players' turns for cheap requests.
const maxLaneWaiters = concurrentPlayers / 2

var errLaneFull = errors.New("too many costly requests are waiting")

// lane lets costly decisions use half of the cores, so that cheap ones always
// find one free. Actions go before reads, and then whoever owes the least.
type lane struct {
	mu      sync.Mutex
	free    int
	waiting []*waiter
}

type waiter struct {
	rank
	// admitted gets nil, or errLaneFull.
	admitted chan error
}

// rank is a place in the lane's queue.
type rank struct {
	isRead bool
	debt   time.Duration
}

func (r rank) compare(other rank) int {
	switch {
	case r.isRead == other.isRead:
		return cmp.Compare(r.debt, other.debt)
	case r.isRead:
		return 1
	}
	return -1
}

func newLane() *lane { return &lane{free: max(runtime.GOMAXPROCS(0)/2, 1)} }

// enter waits for a core until a deadline. After nil, the caller must leave.
func (l *lane) enter(r rank, deadline time.Time) error {
	w := l.join(r)
	select {
	case err := <-w.admitted:
		return err
	case <-time.After(time.Until(deadline)):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.Index(l.waiting, w)
	if at < 0 {
		return <-w.admitted
	}
	l.waiting = slices.Delete(l.waiting, at, at+1)
	return errLaneFull
}

func (l *lane) join(r rank) *waiter {
	w := &waiter{r, make(chan error, 1)}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.free > 0 {
		l.free--
		w.admitted <- nil
		return w
	}
	at := slices.IndexFunc(l.waiting, func(other *waiter) bool { return r.compare(other.rank) < 0 })
	if at < 0 {
		at = len(l.waiting)
	}
	l.waiting = slices.Insert(l.waiting, at, w)
	if len(l.waiting) > maxLaneWaiters {
		l.waiting[maxLaneWaiters].admitted <- errLaneFull
		l.waiting = l.waiting[:maxLaneWaiters]
	}
	return w
}

func (l *lane) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == 0 {
		l.free++
		return
	}
	l.waiting[0].admitted <- nil
	l.waiting = slices.Delete(l.waiting, 0, 1)
}

// turnedAway unwinds a decision that found no place in the lane.
type turnedAway struct{ error }

// run calls decide with a function for catchup.Rules.Costly, which moves the rest of the decision into the lane.
func (l *lane) run(ranking func() rank, deadline time.Time, decide func(costly func())) (err error) {
	isInside := false
	defer func() {
		if isInside {
			l.leave()
		}
		cause := recover()
		if refusal, ok := cause.(turnedAway); ok {
			err = refusal.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	decide(func() {
		if err := l.enter(ranking(), deadline); err != nil {
			panic(turnedAway{err})
		}
		isInside = true
	})
	return nil
}

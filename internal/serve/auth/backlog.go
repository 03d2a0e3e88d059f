package auth

import (
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// maxBacklog is about as many requests as one process can answer before they expire.
	maxBacklog = 32_768
	// shortBacklog is about a quarter of a second's work.
	shortBacklog = 256
)

// pending is a request, and the last moment at which to begin its answer.
type pending struct {
	msg      *nats.Msg
	deadline time.Time
}

// backlog holds the requests that wait for an answer. While it is short, it hands out the oldest first, or a steady
// stream of new ones would starve it. A long one hands out the newest first, or every answer would come just as its
// client gives up.
type backlog struct {
	mu      sync.Mutex
	waiting []pending
	// vacancies is how many more goroutines may take requests.
	vacancies int
}

// push adds a request, in place of the oldest if the backlog is full.
// If it returns true, the caller must start a goroutine that calls pop until that fails.
func (b *backlog) push(request pending) (start bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == maxBacklog {
		b.takeOldest()
	}
	b.waiting = append(b.waiting, request)
	if b.vacancies == 0 {
		return false
	}
	b.vacancies--
	return true
}

// pop takes the next request. If there is none, the calling goroutine must end.
func (b *backlog) pop() (request pending, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == 0 {
		b.vacancies++
		return pending{}, false
	}
	if len(b.waiting) <= shortBacklog {
		return b.takeOldest(), true
	}
	return b.takeNewest(), true
}

func (b *backlog) takeOldest() pending {
	request := b.waiting[0]
	b.waiting[0] = pending{}
	b.waiting = b.waiting[1:]
	return request
}

func (b *backlog) takeNewest() pending {
	last := len(b.waiting) - 1
	request := b.waiting[last]
	b.waiting[last] = pending{}
	b.waiting = b.waiting[:last]
	return request
}

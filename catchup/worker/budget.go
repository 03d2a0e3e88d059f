package worker

import (
	"hash/maphash"
	"sync"
	"time"
)

const (
	// workPerRequest is the work that a player may cause for each request that
	// the rate limit allows, in the units of catchup.MaxWork. At the default rate that is a twentieth of a core.
	workPerRequest = 1000
	// workPerBatchedAction is what storing and publishing each action of a batch counts as. So at the default rate
	// a player gets through 500 a second.
	workPerBatchedAction = 100
	// bytesPerWork is the bytes of a reply that count as one unit.
	bytesPerWork = 50
	// budgetBurst is how far ahead of the rate a player may spend.
	budgetBurst = 5 * time.Second
)

// account is one of a player's two budgets. A costly read does not use up the one for actions.
type account struct {
	player string
	isRead bool
}

// budget charges each player for the work that they cause, after it is done, and
// refuses them while they are overdrawn. An account is one number, when it is
// paid off, and is forgotten once it is. A nil budget allows everything.
type budget struct {
	perSecond float64
	seed      maphash.Seed
	began     time.Time

	mu sync.Mutex
	// paidOff holds times since began, by a hash of the account.
	paidOff map[uint64]time.Duration
}

func newBudget(requestsPerSecond float64) *budget {
	if requestsPerSecond < 0 {
		return nil
	}
	return &budget{
		perSecond: max(requestsPerSecond, defaultRateLimit) * workPerRequest,
		seed:      maphash.MakeSeed(), began: time.Now(), paidOff: map[uint64]time.Duration{},
	}
}

// debt returns how long it is until an account is paid off.
func (b *budget) debt(a account, at time.Time) time.Duration {
	if b == nil {
		return 0
	}
	key := maphash.Comparable(b.seed, a)
	b.mu.Lock()
	defer b.mu.Unlock()
	return max(b.paidOff[key]-at.Sub(b.began), 0)
}

func (b *budget) isOverdrawn(a account, at time.Time) bool { return b.debt(a, at) > budgetBurst }

func (b *budget) charge(a account, work int64, at time.Time) {
	if b == nil {
		return
	}
	key := maphash.Comparable(b.seed, a)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.paidOff[key] = max(b.paidOff[key], at.Sub(b.began)) +
		time.Duration(float64(work)/b.perSecond*float64(time.Second))
}

// forget drops the accounts that are paid off.
func (b *budget) forget(at time.Time) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.paidOff = laterThan(b.paidOff, at.Sub(b.began))
}

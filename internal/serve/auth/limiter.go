package auth

import (
	"net/netip"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

const (
	// One sender may ask once a second, in bursts of 20, and all together 200 times.
	senderRate, senderBurst = 1, 20
	totalRate               = 200
	trackedSenders          = 65_536
)

// Limiter bounds requests that are costly to check, such as sign-ins. It is safe for concurrent use.
type Limiter struct {
	total    *rate.Limiter
	bySender *lru.Cache[string, *rate.Limiter]
}

// NewLimiter returns one that has seen nobody.
func NewLimiter() *Limiter {
	bySender, _ := lru.New[string, *rate.Limiter](trackedSenders) // the size is above 0
	return &Limiter{rate.NewLimiter(totalRate, totalRate), bySender}
}

// Allow counts a request of a sender.
func (l *Limiter) Allow(sender string) bool {
	bucket := rate.NewLimiter(senderRate, senderBurst)
	if known, ok, _ := l.bySender.PeekOrAdd(sender, bucket); ok {
		bucket = known
	}
	return bucket.Allow() && l.total.Allow()
}

// AllowAddress is Allow for a HOST:PORT.
func (l *Limiter) AllowAddress(remote string) bool {
	address, _ := netip.ParseAddrPort(remote) // those that do not parse share one bucket
	ip := address.Addr().Unmap()
	// One IPv6 customer has a whole /64.
	network, _ := ip.Prefix(min(ip.BitLen(), 64))
	return l.Allow(network.String())
}

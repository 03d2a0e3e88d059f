package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/jsapi"
)

const (
	// WarnAt is the share of a limit from which there is a warning.
	WarnAt = 0.8
	// LeastRoom is the room that a store needs to count as taking writes: that of a large ordinary record.
	LeastRoom = 4 << 10
)

// Usage is how much of one limit is taken.
type Usage struct {
	// Of is the name of a stream, or Account.
	Of          string
	Used, Limit uint64
	// Vital says that no action can be stored once this is full.
	Vital bool
}

// Account names the limit that all streams share. On the embedded server it follows the disk's free space.
const Account = "the broker's storage"

// Share returns the part that is taken, from 0 to 1.
func (u Usage) Share() float64 { return min(float64(u.Used)/float64(max(u.Limit, 1)), 1) }

// IsFull reports whether an ordinary write may be refused.
func (u Usage) IsFull() bool { return u.Used+LeastRoom > u.Limit }

// IsHigh reports whether it is time to make room.
func (u Usage) IsHigh() bool { return u.IsFull() || u.Share() >= WarnAt }

func (u Usage) String() string {
	if u.IsFull() {
		return fmt.Sprintf("%s is full, at %s", u.Of, humanize.Bytes(u.Used))
	}
	return fmt.Sprintf("%s is at %.0f%% of its limit of %s", u.Of, 100*u.Share(), humanize.Bytes(u.Limit))
}

// Measure returns the usage of every limit on a game that the broker tells of. It does not tell of a server's own.
func Measure(ctx context.Context, js jetstream.JetStream, game string, streams int) ([]Usage, error) {
	var all []Usage
	replicas := 1
	for i, s := range stores(game, streams, 0) {
		info, err := jsapi.Info(ctx, js, s.stream, jsapi.Details{})
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		replicas = max(replicas, info.Config.Replicas)
		if limit := info.Config.MaxBytes; limit > 0 {
			all = append(all, Usage{
				Of: "stream " + s.stream, Used: info.State.Bytes, Limit: uint64(limit), Vital: i < streams,
			})
		}
	}
	ctx, cancel := context.WithTimeout(ctx, jsapi.Timeout)
	defer cancel()
	account, err := js.AccountInfo(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Concat(all, ofAccount(account, replicas)), nil
}

func ofAccount(account *jetstream.AccountInfo, replicas int) []Usage {
	used, limit := account.Store, account.Limits.MaxStore
	// A tier's limit is for one replica, and its usage is that of all.
	if tier, ok := account.Tiers[fmt.Sprint("R", replicas)]; ok {
		used, limit = tier.Store, tier.Limits.MaxStore*int64(replicas)
	}
	if limit <= 0 {
		return nil
	}
	return []Usage{{Of: Account, Used: used, Limit: uint64(limit), Vital: true}}
}

package registry

import (
	"context"
	"strings"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
)

// ban is there so that sign-in need not load a player. Their log has the reason.
type ban struct {
	Banned bool `json:"banned"`
}

func banKey(player string) string { return "ban." + player }

// Ban lists a player as banned. Those who follow the bans hear of it, even if they were listed already.
func (r Registry) Ban(ctx context.Context, player string) error {
	_, err := update(ctx, r, banKey(player), func(*ban) *ban { return &ban{Banned: true} })
	return err
}

// Unban takes a player off the list.
func (r Registry) Unban(ctx context.Context, player string) error {
	_, err := update(ctx, r, banKey(player), func(*ban) *ban { return nil })
	return err
}

// Bans is the list of bans, kept up to date. It is safe for concurrent use.
type Bans struct {
	players sync.Map
	watcher jetstream.KeyWatcher
	ended   chan struct{}
}

// FollowBans returns once it has the whole list. It calls banned for each later ban, one at a time.
func (r Registry) FollowBans(ctx context.Context, banned func(player string)) (*Bans, error) {
	bucket, err := r.Open(ctx)
	if err != nil {
		return nil, err
	}
	b := &Bans{ended: make(chan struct{})}
	if b.watcher, err = bucket.Watch(context.WithoutCancel(ctx), banKey("*")); err != nil {
		return nil, err
	}
	caughtUp := make(chan struct{})
	go b.follow(caughtUp, banned)
	select {
	case <-caughtUp:
		return b, nil
	case <-ctx.Done():
		b.Close()
		return nil, ctx.Err()
	}
}

func (b *Bans) follow(caughtUp chan<- struct{}, banned func(string)) {
	defer close(b.ended)
	isNews := false
	for entry := range b.watcher.Updates() {
		if entry == nil {
			isNews = true
			close(caughtUp)
			continue
		}
		player := strings.TrimPrefix(entry.Key(), banKey(""))
		if len(entry.Value()) == 0 {
			b.players.Delete(player)
			continue
		}
		b.players.Store(player, true)
		if isNews {
			banned(player)
		}
	}
}

// Has reports whether a player is banned. A nil list has nobody.
func (b *Bans) Has(player string) bool {
	if b == nil {
		return false
	}
	_, has := b.players.Load(player)
	return has
}

// Close stops following.
func (b *Bans) Close() {
	_ = b.watcher.Stop() // it fails only if the connection has ended it already
	<-b.ended
}

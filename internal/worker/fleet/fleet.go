// Package fleet tells each process of a game who else is alive, and so who owns
// which partition.
//
// A member holds its lease by announcing itself over core NATS, and ownership
// follows from the list of members. Nothing is stored, so an election in
// JetStream does not move partitions. Two members may disagree for a moment.
// That costs speed only, as the conditional append is what keeps a player safe.
package fleet

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/system/periodic"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const (
	heartbeat = 500 * time.Millisecond
	// lease is how long a silent member keeps its partitions.
	lease = 3 * time.Second
)

// Member is what a process says of itself.
type Member struct {
	ID      string `json:"id"`
	Host    string `json:"host"`
	Version string `json:"version"`
	// Worker and Timers are the roles that it was started in.
	Worker bool `json:"worker"`
	Timers bool `json:"timers"`
	SignIn bool `json:"sign_in,omitempty"`
	// Ranks says that it has the role boards, and has read the log. BoardFault says what holds up a round.
	Ranks      bool   `json:"ranks,omitempty"`
	BoardFault string `json:"board_fault,omitempty"`
	// Unfit says why it takes no partitions, if it does not.
	Unfit string `json:"unfit,omitempty"`
	// WriteFault says why the broker does not take its writes, if it does not.
	WriteFault string `json:"write_fault,omitempty"`
	// Rebuilding says that its timer service has yet to read the whole log.
	Rebuilding bool `json:"rebuilding,omitempty"`
	// Revision is the length of the timeline that it knows.
	Revision int `json:"revision"`
	// Callbacks lists the timers that it has callbacks for, and its custom actions.
	Callbacks []string `json:"callbacks,omitempty"`

	Totals
	Players int `json:"players"`
	Pending int `json:"pending_timers"`
	// Packs counts how often it has packed an idle player.
	Packs int64 `json:"packs,omitempty"`
	// Followed is, for each stream, the last sequence that its timer service has read.
	Followed []uint64 `json:"followed,omitempty"`

	Gone bool `json:"gone,omitempty"`
}

// Totals counts a member's work since it started.
type Totals struct {
	Answered              int64 `json:"answered"`
	Refused               int64 `json:"refused"`
	AnswerMicroseconds    int64 `json:"answer_microseconds"`
	TimersFired           int64 `json:"timers_fired"`
	TimerLateMicroseconds int64 `json:"timer_late_microseconds"`
}

// LacksCallbackOf reports whether another worker has a callback that this one has not.
func (m *Member) LacksCallbackOf(other *Member) bool {
	return m.Worker && other.Worker && slices.ContainsFunc(other.Callbacks, func(timer string) bool {
		return !slices.Contains(m.Callbacks, timer)
	})
}

// View is the fleet at one moment. It is never changed.
type View struct {
	// Members is in order of id.
	Members []*Member
	// Workers and Timers hold the owner of each partition, or are nil if nobody has the role.
	Workers, Timers []*Member
	// Boards is the member that answers for all boards, or nil.
	Boards *Member
	// SignIn says that some member knows that players connect themselves.
	SignIn bool
}

// fitness is what a member can take on now. A view is made again only when that changes, or who is there.
type fitness struct{ worker, timers, boards bool }

func (m *Member) fitness() fitness {
	if m.Unfit != "" {
		return fitness{}
	}
	return fitness{worker: m.Worker, timers: m.Timers && !m.Rebuilding, boards: m.Ranks}
}

func newView(byID map[string]*Member, partitions int) *View {
	view := new(View)
	var workers, timers []*Member
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		m := byID[id]
		view.Members, view.SignIn = append(view.Members, m), view.SignIn || m.SignIn
		fit := m.fitness()
		if fit.worker {
			workers = append(workers, m)
		}
		if fit.timers {
			timers = append(timers, m)
		}
		if fit.boards && view.Boards == nil {
			view.Boards = m
		}
	}
	// A worker that lacks a callback would log expirations without their rewards.
	complete := slices.DeleteFunc(slices.Clone(workers), func(m *Member) bool {
		return slices.ContainsFunc(workers, m.LacksCallbackOf)
	})
	if len(complete) > 0 {
		workers = complete
	}
	view.Workers, view.Timers = assign(workers, partitions), assign(timers, partitions)
	return view
}

// Share counts the partitions that a member has among the owners.
func Share(owners []*Member, id string) (n int) {
	for _, owner := range owners {
		if owner.ID == id {
			n++
		}
	}
	return n
}

// Fleet follows the members of a game.
type Fleet struct {
	nc         *nats.Conn
	subject    string
	partitions int
	describe   func() Member
	sub        *nats.Subscription
	view       atomic.Pointer[View]

	mu      sync.Mutex
	members map[string]*Member
	heard   map[string]time.Time
	self    string
	left    bool
}

// Join starts to follow a game's members, as the one that describe returns.
// With a nil describe it only watches.
func Join(nc *nats.Conn, game string, partitions int, describe func() Member) (*Fleet, error) {
	f := &Fleet{
		nc: nc, subject: protocol.Subjects(game).Join("fleet"), partitions: partitions, describe: describe,
		members: map[string]*Member{}, heard: map[string]time.Time{},
	}
	f.view.Store(new(View))
	var err error
	if f.sub, err = nc.Subscribe(f.subject, f.receive); err != nil {
		return nil, err
	}
	f.Announce()
	// An empty message asks everyone to speak up.
	return f, nc.Publish(f.subject, nil)
}

// Survey returns the members of a game who answer within a heartbeat.
func Survey(ctx context.Context, nc *nats.Conn, game string, partitions int) (*View, error) {
	f, err := Join(nc, game, partitions, nil)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if err := nc.Flush(); err != nil { // so that a slow link does not use up the wait
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(heartbeat):
		return f.View(), nil
	}
}

// View returns the fleet as last heard of.
func (f *Fleet) View() *View { return f.view.Load() }

// Run renews the lease and lets those of others run out, until the context ends.
func (f *Fleet) Run(ctx context.Context) { periodic.Run(ctx, heartbeat, f.Announce) }

// Announce tells everyone at once how this member is.
func (f *Fleet) Announce() {
	if f.describe == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	self := f.describe()
	f.self, self.Gone = self.ID, f.left
	f.note(&self)
	body, _ := json.Marshal(self)     // plain data
	_ = f.nc.Publish(f.subject, body) // a member that cannot be heard loses its lease, as it should
}

// Leave gives up the member's partitions. The view goes on following the others.
func (f *Fleet) Leave() {
	f.mu.Lock()
	f.left = true
	f.mu.Unlock()
	f.Announce()
}

// Close stops following the members.
func (f *Fleet) Close() { _ = f.sub.Unsubscribe() } // fails only on a closed connection

func (f *Fleet) receive(msg *nats.Msg) {
	if len(msg.Data) == 0 {
		f.Announce()
		return
	}
	m := new(Member)
	if json.Unmarshal(msg.Data, m) != nil || ident.Check(m.ID) != nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// The echo of its own announcement may be older than what a member knows of itself.
	if m.ID != f.self {
		f.note(m)
	}
}

func (f *Fleet) note(m *Member) {
	old := f.members[m.ID]
	f.members[m.ID], f.heard[m.ID] = m, time.Now()
	moved := old == nil || old.fitness() != m.fitness()
	for id, heard := range f.heard {
		if f.members[id].Gone || id != f.self && time.Since(heard) > lease {
			delete(f.members, id)
			delete(f.heard, id)
			moved = true
		}
	}
	if moved {
		f.view.Store(newView(f.members, f.partitions))
		return
	}
	view := *f.View()
	view.Members = slices.Clone(view.Members)
	view.Members[slices.Index(view.Members, old)] = m
	f.view.Store(&view)
}

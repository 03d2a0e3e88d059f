package damage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/system/periodic"
	"github.com/idlewell/idlewell/projector"
)

// Interval is how often a Watch examines each stream and saves the register.
const Interval = 500 * time.Millisecond

// errWithheld is for the player, and so names nobody else.
var errWithheld = fmt.Errorf("%w, and the player may have lost records; they wait for a repair", eventlog.ErrDamaged)

// Config describes a Watch.
type Config struct {
	Log *eventlog.Log
	// Epoch is the log's. The Watch does nothing once the log is in another.
	Epoch string
	// Data is the folder for witness files, or "".
	Data   string
	Logger *slog.Logger
}

// Watch keeps a game's register, and says which players cannot be trusted. It is safe for concurrent use.
type Watch struct {
	Config
	// streams holds those of the log, and then that of the rules.
	streams []*watched
	// register is the stored one with this Watch's own findings. It is replaced under mu, and never changed.
	register atomic.Pointer[Register]
	mu       sync.Mutex
	warn     sync.Once
}

// watched is one stream.
type watched struct {
	name    string
	witness *witness
	// acknowledged is the highest sequence that this process knows to have been stored.
	acknowledged atomic.Uint64
	// leader is the server that answered last, or "" with one replica.
	leader    atomic.Pointer[string]
	isMissing atomic.Bool

	// examining lets one examination run at a time. began and err are of the last.
	examining sync.Mutex
	began     time.Time
	err       error
	// behind is a leader that fell short of what was acknowledged, until one does not.
	behind string
}

// Open examines every stream once. Losses are no error.
func Open(ctx context.Context, config Config) (*Watch, error) {
	w := &Watch{Config: config}
	if err := w.open(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Watch) open(ctx context.Context) error {
	register, err := load(ctx, w.Log, w.Epoch)
	if err != nil {
		return err
	}
	w.register.Store(register)
	for index, name := range streamNames(w.Log) {
		s := &watched{name: name}
		s.leader.Store(new(""))
		w.streams = append(w.streams, s)
		if index == w.Log.Layout().Streams {
			break
		}
		var highest uint64
		if s.witness, highest, err = openWitness(w.Data, name, w.Epoch); err != nil {
			return err
		}
		s.acknowledged.Store(highest)
	}
	for _, s := range w.streams {
		if err := w.examine(ctx, s); err != nil {
			return err
		}
	}
	losses, err := findUnreadableRules(ctx, w.Log.JetStream(), w.Log.Game())
	if err != nil {
		return err
	}
	w.note(losses...)
	if err := w.sync(ctx); err != nil {
		w.Logger.Warn("cannot save what the log must hold", "error", err)
	}
	return nil
}

// streamNames lists the log's streams, and then that of the rules.
func streamNames(log *eventlog.Log) []string {
	var names []string
	for index := range log.Layout().Streams {
		names = append(names, log.StreamName(index))
	}
	return append(names, storage.RulesStream(log.Game()))
}

// Run goes on examining until the context ends. A stream that does not answer is for others to report.
func (w *Watch) Run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	for index, s := range w.streams {
		loops.Go(func() {
			periodic.Run(ctx, Interval, func() {
				if w.Examine(ctx, index) == nil {
					w.avoidDamagedLeader(ctx, s)
				}
			})
		})
	}
	periodic.Run(ctx, Interval, func() { _ = w.sync(ctx) }) // what is not saved is kept for the next time
}

// Save examines each stream a last time and saves the register, so that a clean stop leaves nothing unwitnessed.
func (w *Watch) Save(ctx context.Context) error {
	var err error
	for index := range w.streams {
		err = errors.Join(err, w.Examine(ctx, index))
	}
	return errors.Join(err, w.sync(ctx))
}

// Close frees the witness files.
func (w *Watch) Close() (err error) {
	for _, s := range w.streams {
		err = errors.Join(err, s.witness.close())
	}
	return err
}

// Acknowledged notes that the broker has stored a player's last record. Call it before anyone is told so.
func (w *Watch) Acknowledged(p *projector.Player) {
	s := w.streams[w.Log.Stream(p.ID)]
	for known := s.acknowledged.Load(); known < p.Seq && !s.acknowledged.CompareAndSwap(known, p.Seq); {
		known = s.acknowledged.Load()
	}
	if err := s.witness.note(receipt{seq: p.Seq, version: p.Version, player: p.ID}); err != nil {
		w.warn.Do(func() {
			w.Logger.Warn("cannot write a witness file, so a loss may not name its players", "error", err)
		})
	}
}

// Examine returns after an examination of a stream that began after the call.
// Callers share one, so it is cheap enough to follow every read of a player from the log.
func (w *Watch) Examine(ctx context.Context, stream int) error {
	called, s := time.Now(), w.streams[stream]
	s.examining.Lock()
	defer s.examining.Unlock()
	if !s.began.After(called) {
		s.began = time.Now()
		s.err = w.examine(ctx, s)
	}
	return s.err
}

func (w *Watch) examine(ctx context.Context, s *watched) error {
	e := &examination{
		js: w.Log.JetStream(), log: w.Log, stream: s.name, witness: s.witness,
		register: w.register.Load(), acknowledged: s.acknowledged.Load(),
	}
	census, losses, err := e.runSettled(ctx)
	if err != nil {
		return err
	}
	// A stream that is gone serves nobody. It goes in the register only if it returns with less.
	s.isMissing.Store(e.info == nil)
	if e.info == nil {
		census.Through, census.Time = losses[0].Last, 0
		w.change(func(r *Register) { r.advance(s.name, census) })
		_ = w.sync(ctx) // a failure is made up for in Run
		return fmt.Errorf("%w: %s", eventlog.ErrDamaged, Describe(losses))
	}
	s.leader.Store(new(jsapi.Leader(e.info)))
	isNews := false
	for _, loss := range losses {
		if !e.register.clone().add(loss) {
			continue
		}
		if err := w.confirm(ctx, s, e.info, &loss); err != nil {
			return err
		}
		isNews = true
	}
	s.behind = ""
	w.change(func(r *Register) {
		r.advance(s.name, census)
		w.addTo(r, losses)
	})
	// A repair must not begin on less than this process knows. A failure is made up for in Run.
	if isNews {
		_ = w.sync(ctx)
	}
	return w.skipLostTail(ctx, s, losses)
}

// confirm fails for what may only look like a loss: the work of a restore or a
// repair, or a tail that one replica lacks.
func (w *Watch) confirm(ctx context.Context, s *watched, info *jetstream.StreamInfo, loss *Loss) error {
	if err := checkEpoch(ctx, w.Log, w.Epoch); err != nil {
		return err
	}
	leader := jsapi.Leader(info)
	if loss.Kind != Tail || leader == "" {
		return nil
	}
	doubt := fmt.Errorf("stream %s: %w that has all acknowledged records", s.name, jsapi.ErrNoLeader)
	// The server may no longer lead, or be the only one that is behind. A write would have the others follow it.
	if s.behind == "" || s.behind == leader {
		s.behind = leader
		w.handOver(ctx, s, info)
		return doubt
	}
	index := slices.Index(w.streams, s)
	if index == w.Log.Layout().Streams {
		return nil
	}
	ack, err := w.Log.JetStream().Publish(ctx, storage.FenceSubject(w.Log.Game(), index), nil)
	if err == nil && ack.Sequence > loss.Last {
		return doubt
	}
	return err
}

// skipLostTail lets those who are not hurt write again without using a sequence a second time.
func (w *Watch) skipLostTail(ctx context.Context, s *watched, losses []Loss) error {
	for _, loss := range losses {
		if loss.Kind != Tail || loss.IsOpen() {
			continue
		}
		// The register must have the loss before the stream stops showing it.
		if err := w.sync(ctx); err != nil {
			return err
		}
		return storage.SkipTo(ctx, w.Log.JetStream(), w.Log.Game(), slices.Index(w.streams, s), loss.Last)
	}
	return nil
}

// avoidDamagedLeader hands a stream over if its leader is known to lack anything.
func (w *Watch) avoidDamagedLeader(ctx context.Context, s *watched) {
	if !w.isDamaged(s, *s.leader.Load()) {
		return
	}
	info, err := jsapi.Info(ctx, w.Log.JetStream(), s.name, jsapi.Details{})
	if err == nil && w.isDamaged(s, jsapi.Leader(info)) {
		w.handOver(ctx, s, info)
	}
}

func (w *Watch) isDamaged(s *watched, replica string) bool {
	return replica != "" && slices.ContainsFunc(w.register.Load().Losses, func(loss Loss) bool {
		return loss.Stream == s.name && loss.Replica == replica
	})
}

// handOver asks for another leader, if there is a follower that is not known to lack anything.
func (w *Watch) handOver(ctx context.Context, s *watched, info *jetstream.StreamInfo) {
	for _, follower := range info.Cluster.Replicas {
		if jsapi.IsHeard(follower) && !w.isDamaged(s, follower.Name) {
			err := jsapi.MoveLeader(ctx, w.Log.JetStream(), s.name, follower.Name)
			w.Logger.Warn("asked a leader that lacks records to hand over", "stream", s.name, "to", follower.Name,
				"error", err)
			return
		}
	}
}

// Report notes that a player's history is not whole, and that they had reached a version.
func (w *Watch) Report(ctx context.Context, player string, version int64) error {
	s := w.streams[w.Log.Stream(player)]
	// A loss that is noted already needs no second name.
	isNamed := func(loss Loss) bool { return w.isFelt(&loss) && loss.Players[player] > 0 }
	if slices.ContainsFunc(w.Losses(), isNamed) {
		return nil
	}
	err := errors.Join(w.Examine(ctx, w.Log.Stream(player)), checkEpoch(ctx, w.Log, w.Epoch))
	if err != nil || slices.ContainsFunc(w.Losses(), isNamed) {
		return err
	}
	w.note(Loss{Kind: History, Stream: s.name, Replica: *s.leader.Load(), Players: map[string]int64{player: version}})
	return nil
}

// ReportRules is for a record that names a revision which the stream of rules
// does not give. It returns nil if that may be only a leader that is out of date.
func (w *Watch) ReportRules(ctx context.Context) error {
	index := len(w.streams) - 1
	if err := errors.Join(w.Examine(ctx, index), checkEpoch(ctx, w.Log, w.Epoch)); err != nil {
		return err
	}
	s := w.streams[index]
	isOfRules := func(loss Loss) bool { return loss.Stream == s.name && w.isFelt(&loss) }
	switch {
	case slices.ContainsFunc(w.Losses(), isOfRules):
	case *s.leader.Load() == "":
		w.note(Loss{Kind: Rules, Stream: s.name})
	default:
		return nil
	}
	return errWithheld
}

func (w *Watch) note(losses ...Loss) {
	w.change(func(r *Register) { w.addTo(r, losses) })
}

func (w *Watch) addTo(r *Register, losses []Loss) {
	for _, loss := range losses {
		if r.add(loss) {
			w.Logger.Error("the log is damaged; "+Advice, "loss", loss.String())
		}
	}
}

func (w *Watch) change(edit func(*Register)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.register.Load().clone()
	edit(r)
	w.register.Store(r)
}

// sync merges this Watch's register and the stored one, both ways.
func (w *Watch) sync(ctx context.Context) error {
	own := w.register.Load()
	isOutdated := false
	stored, err := update(ctx, w.Log, w.Epoch, func(stored *Register) bool {
		// Another epoch's register is not this Watch's to write, nor to learn from.
		isOutdated = stored.Epoch != own.Epoch
		if isOutdated {
			return false
		}
		isChanged := stored.merge(own)
		if w.Data != "" && stored.Data != w.Data {
			stored.Data, isChanged = w.Data, true
		}
		return isChanged && checkEpoch(ctx, w.Log, w.Epoch) == nil
	})
	if stored != nil && !isOutdated {
		w.change(func(r *Register) { r.merge(stored) })
	}
	return err
}

// Losses returns all that is known to be lost.
func (w *Watch) Losses() []Loss {
	losses := Distinct(w.register.Load().Losses)
	for _, s := range w.streams {
		if s.isMissing.Load() {
			losses = append(losses, Loss{Kind: Missing, Stream: s.name})
		}
	}
	return losses
}

// isFelt reports whether a loss is of the copy that serves.
func (w *Watch) isFelt(loss *Loss) bool {
	return loss.Replica == "" || slices.ContainsFunc(w.streams, func(s *watched) bool {
		return s.name == loss.Stream && *s.leader.Load() == loss.Replica
	})
}

// Fault returns what the copies that serve have lost, or nil.
func (w *Watch) Fault() error {
	felt := slices.DeleteFunc(w.Losses(), func(loss Loss) bool { return !w.isFelt(&loss) })
	if len(felt) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", eventlog.ErrDamaged, Describe(felt))
}

// Clear returns nil if no known loss can have made a player's state wrong.
func (w *Watch) Clear(p *projector.Player) error {
	losses := w.register.Load().Losses
	for i := range losses {
		loss := &losses[i]
		isOfRules := loss.Stream == w.streams[len(w.streams)-1].name
		isOfPlayer := loss.Stream == w.streams[w.Log.Stream(p.ID)].name && !p.Erased &&
			loss.mayHurt(p.ID, p.Version, p.Seq)
		if (isOfRules || isOfPlayer) && w.isFelt(loss) {
			return errWithheld
		}
	}
	return nil
}

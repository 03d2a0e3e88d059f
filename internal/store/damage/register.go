package damage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

const (
	registerFormat = 1
	registerKey    = "register"
	// maxNamed bounds the players that all losses name, so that the register fits in a message.
	maxNamed = 2000
)

// Register is what is known of a game's streams in one epoch. A restore or a repair starts the next.
type Register struct {
	Format int    `json:"format"`
	Epoch  string `json:"epoch"`
	// Since is when the epoch was first seen, in Unix milliseconds, or 0 for the first.
	Since int64 `json:"since,omitempty"`
	// Layout outlives the stream that holds it.
	Layout eventlog.Layout `json:"layout"`
	// Streams is by name.
	Streams map[string]Census `json:"streams"`
	// Losses stay until a repair.
	Losses []Loss `json:"losses,omitempty"`
	// Restores is in order, and is handed on from epoch to epoch.
	Restores []Restore `json:"restores,omitempty"`
	// Data is the folder of the embedded server, if the game is on one.
	Data string `json:"data,omitempty"`

	revision uint64
}

// Census is a stream at a moment when all of it was accounted for.
type Census struct {
	// First and Through were its first and last sequences, and Time is when the last was stored, in Unix nanoseconds.
	First   uint64 `json:"first"`
	Through uint64 `json:"through"`
	Time    int64  `json:"time,omitempty"`
	// Absent counts the sequences up to Through that held no message, but for those that a trim had emptied.
	Absent uint64 `json:"absent"`
	// Trim is the mark of the last trim, and LostTrim is a later one that the stream has gone back from.
	Trim     archive.Mark `json:"trim,omitzero"`
	LostTrim archive.Mark `json:"lost_trim,omitzero"`
}

func censusOf(state *jetstream.StreamState, trim archive.Mark) Census {
	trim.Erased = nil // the register must stay small
	empty := state.LastSeq - state.Msgs
	absent := empty - min(trim.Removed, empty)
	census := Census{First: state.FirstSeq, Through: state.LastSeq, Absent: absent, Trim: trim}
	if state.Msgs > 0 {
		census.Time = state.LastTime.UnixNano()
	}
	return census
}

func (c Census) isAfter(other Census) bool {
	return cmp.Or(
		cmp.Compare(c.Through, other.Through), cmp.Compare(c.Trim.Through, other.Trim.Through),
		cmp.Compare(c.Absent, other.Absent),
	) > 0
}

// Stored returns the game's register as it is stored, of whatever epoch. With none it is empty.
func Stored(ctx context.Context, js jetstream.JetStream, game string) (*Register, error) {
	query := jsapi.Query{LastFor: storage.Health.Subject(game, registerKey)}
	message, err := jsapi.Get(ctx, js, storage.Health.Stream(game), query)
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, err
	}
	r := new(Register)
	if message != nil && json.Unmarshal(message.Data, r) != nil {
		r = new(Register) // the next one saved takes its place
	}
	if r.Format > registerFormat {
		return nil, fmt.Errorf("the register of %s is in format %d, and this release reads up to %d; upgrade idlewell",
			game, r.Format, registerFormat)
	}
	if message != nil {
		r.revision = message.Seq
	}
	if r.Streams == nil {
		r.Streams = map[string]Census{}
	}
	return r, nil
}

// load returns the register of an epoch, which is a new one if that of an earlier epoch is stored.
func load(ctx context.Context, log *eventlog.Log, epoch string) (*Register, error) {
	r, err := Stored(ctx, log.JetStream(), log.Game())
	if err != nil || r.Format != 0 && stillHolds(r.Epoch, epoch) {
		return r, err
	}
	fresh := &Register{Format: registerFormat, Epoch: epoch, Layout: log.Layout(), Streams: map[string]Census{}}
	if r.Format != 0 {
		fresh.Since = time.Now().UnixMilli()
	}
	fresh.Restores, fresh.revision = r.Restores, r.revision
	return fresh, nil
}

// stillHolds reports whether what was noted in one epoch is binding on a log that is in another:
// if they are the same, or if the log has gone back to an earlier one.
func stillHolds(noted, present string) bool {
	isOrdered := func(epoch string) bool {
		id, err := uuid.Parse(epoch)
		return err == nil && id.Version() == 7
	}
	return noted == present || present == "" || isOrdered(noted) && isOrdered(present) && noted > present
}

// checkEpoch fails if the log has begun a later epoch than one.
func checkEpoch(ctx context.Context, log *eventlog.Log, known string) error {
	info, err := jsapi.Info(ctx, log.JetStream(), log.StreamName(0), jsapi.Details{})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	epoch, err := eventlog.Epoch(info)
	if err == nil && !stillHolds(known, epoch) {
		err = ErrNewEpoch
	}
	return err
}

// ErrNewEpoch is the eventlog.ErrRestoring of a restore or a repair that has already succeeded.
var ErrNewEpoch error = newEpochError{}

type newEpochError struct{}

func (newEpochError) Is(target error) bool { return target == eventlog.ErrRestoring }

func (newEpochError) Error() string {
	return "the game has been restored or repaired, and the worker is starting again"
}

// errRaced means that another process saved the register first.
var errRaced = errors.New("the register has changed")

// save stores the register, if nobody else has since it was loaded.
func (r *Register) save(ctx context.Context, log *eventlog.Log) error {
	ctx, cancel := context.WithTimeout(ctx, jsapi.Timeout)
	defer cancel()
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var condition []jetstream.PublishOpt
	if r.revision != 0 { // a register that cannot be read has none, and is written over
		condition = append(condition, jetstream.WithExpectLastSequencePerSubject(r.revision))
	} else if err := openBucket(ctx, log); err != nil {
		return err
	}
	subject := jsapi.InDomain(log.JetStream(), storage.Health.Subject(log.Game(), registerKey))
	_, err = log.JetStream().Publish(ctx, subject, data, condition...)
	if storage.IsConflict(err) {
		return errRaced
	}
	return err
}

func openBucket(ctx context.Context, log *eventlog.Log) error {
	_, err := storage.Health.Open(ctx, log.JetStream(), log.Game(), "What the log must hold; keep it",
		log.Layout().Replicas)
	return err
}

func (r *Register) clone() *Register {
	c := *r
	c.Streams, c.Losses = maps.Clone(r.Streams), slices.Clone(r.Losses)
	return &c
}

// advance takes a census if it is later than the one at hand, and reports whether it was.
func (r *Register) advance(stream string, census Census) bool {
	known, isKnown := r.Streams[stream]
	if isKnown && !census.isAfter(known) {
		return false
	}
	if known.Furthest().Through > census.Furthest().Through {
		census.LostTrim = known.Furthest()
	}
	r.Streams[stream] = census
	return true
}

// find returns the noted loss that is the same as another, or nil.
func (r *Register) find(loss *Loss) *Loss {
	for i := range r.Losses {
		if r.Losses[i].isSame(loss) {
			return &r.Losses[i]
		}
	}
	return nil
}

// add notes a loss, and reports whether anything of it was new.
func (r *Register) add(loss Loss) bool {
	room := maxNamed
	for _, noted := range r.Losses {
		room -= len(noted.Players)
	}
	noted := r.find(&loss)
	if noted == nil {
		if len(loss.Players) > room {
			loss.Unnamed = max(loss.Messages, uint64(len(loss.Players)))
			loss.Players, loss.Last = nil, max(loss.Last, r.Streams[loss.Stream].Through)
		}
		r.Losses = append(r.Losses, loss)
		return true
	}
	before := *noted
	if loss.Kind == History {
		noted.Players = maps.Clone(before.Players)
		for _, player := range slices.Sorted(maps.Keys(loss.Players)) {
			if len(noted.Players)-len(before.Players) < room {
				noted.name(player, loss.Players[player])
			}
		}
	}
	if loss.Replica != "" && loss.Absent > before.Absent {
		*noted = loss
	}
	noted.Last = max(before.Last, loss.Last)
	return noted.Last != before.Last || noted.Absent != before.Absent || !maps.Equal(noted.Players, before.Players)
}

// merge adds all that another register of the same epoch knows, and reports whether anything was new.
func (r *Register) merge(other *Register) (isChanged bool) {
	for stream, census := range other.Streams {
		isChanged = r.advance(stream, census) || isChanged
	}
	for _, loss := range other.Losses {
		isChanged = r.add(loss) || isChanged
	}
	if len(other.Restores) > len(r.Restores) {
		r.Restores, isChanged = other.Restores, true
	}
	return isChanged
}

// Note adds losses to the stored register, of whatever epoch, so that every worker learns of them.
func Note(ctx context.Context, log *eventlog.Log, losses []Loss) error {
	epoch, _, err := presentEpoch(ctx, log)
	if err != nil {
		return err
	}
	_, err = update(ctx, log, epoch, func(r *Register) bool { return r.merge(&Register{Losses: losses}) })
	return err
}

// FindOther returns a loss of the stored register that is not among some, or nil.
// It leaves out single players' histories, as a survey finds all of those.
func FindOther(ctx context.Context, log *eventlog.Log, epoch string, losses []Loss) (*Loss, error) {
	stored, err := load(ctx, log, epoch)
	if err != nil {
		return nil, err
	}
	known := &Register{Losses: losses}
	for _, loss := range stored.Losses {
		if loss.Kind != History && known.find(&loss) == nil {
			return &loss, nil
		}
	}
	return nil, nil
}

// Reset takes the log as it is to be whole, but for some losses.
// It is the last step of a restore or a repair, while the log is marked.
func Reset(ctx context.Context, log *eventlog.Log, left []Loss) error {
	r, err := renewed(ctx, log, left)
	if err != nil {
		return err
	}
	return r.save(ctx, log)
}

// renewed returns the register of the epoch to come.
func renewed(ctx context.Context, log *eventlog.Log, left []Loss) (*Register, error) {
	r := &Register{
		Format: registerFormat, Since: time.Now().UnixMilli(), Layout: log.Layout(), Streams: map[string]Census{},
	}
	for index, stream := range streamNames(log) {
		info, err := jsapi.Info(ctx, log.JetStream(), stream, jsapi.Details{})
		if err != nil {
			return nil, err
		}
		if index == 0 {
			mark, _ := eventlog.Epoch(info) // its last word is the epoch to come
			r.Epoch = mark[strings.LastIndex(mark, " ")+1:]
		}
		var trim archive.Mark
		if archive.Of(log, index).MayHaveMark(info) {
			if trim, err = archive.Of(log, index).Mark(ctx); err != nil {
				return nil, err
			}
		}
		r.Streams[stream] = censusOf(&info.State, trim)
	}
	old, err := Stored(ctx, log.JetStream(), log.Game())
	if err != nil {
		return nil, err
	}
	if r.merge(&Register{Losses: left}) {
		r.Since = old.Since // the files that were set aside may yet be needed
	}
	r.Data, r.Restores = old.Data, old.Restores
	return r, nil
}

// presentEpoch returns the log's epoch. While the log is marked or its first stream is gone, it is the register's.
func presentEpoch(ctx context.Context, log *eventlog.Log) (epoch string, isMarked bool, err error) {
	info, err := jsapi.Info(ctx, log.JetStream(), log.StreamName(0), jsapi.Details{})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return "", false, err
	}
	if info != nil {
		if epoch, err := eventlog.Epoch(info); err == nil {
			return epoch, false, nil
		}
	}
	r, err := Stored(ctx, log.JetStream(), log.Game())
	if err != nil {
		return "", false, err
	}
	return r.Epoch, info != nil, nil
}

// update changes the stored register of an epoch, and returns it. change reports whether there is anything to save.
// If only the saving fails, the register is returned with the error.
func update(ctx context.Context, log *eventlog.Log, epoch string, change func(*Register) bool) (*Register, error) {
	for {
		r, err := load(ctx, log, epoch)
		if err != nil {
			return nil, err
		}
		if !change(r) {
			return r, nil
		}
		if err := r.save(ctx, log); !errors.Is(err, errRaced) {
			return r, err
		}
	}
}

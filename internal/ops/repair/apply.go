package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/projector"
)

// writers is how many players are written at once.
const writers = 64

// Options says how a plan is carried out.
type Options struct {
	// Accept lets go of what cannot be put back. Without it, the players who may lack anything stay as
	// they are, and are not served.
	Accept bool
	// Keep is a new file. It gets all that is about to be written or removed,
	// and is a source for a repair that is run again.
	Keep string
}

// Apply carries the plan out, and returns the players whom it repaired. Workers
// stop meanwhile and start again by themselves. The plan first takes in what they wrote last.
func (p *Plan) Apply(ctx context.Context, options Options) (repaired []*Player, err error) {
	if !options.Accept && !p.HasCertainWork() {
		return nil, nil
	}
	if err := backup.CheckCanSave(options.Keep); err != nil {
		return nil, err
	}
	if err := p.checkIsCurrent(ctx); err != nil {
		return nil, err
	}
	// A broker that has no more room says so while the game is still up.
	if err := p.makeRoom(ctx); err != nil {
		return nil, err
	}
	// What only the witness files or the survey show must outlast a repair that is cut short.
	if err := damage.Note(ctx, p.game.Log, p.Losses); err != nil {
		return nil, err
	}
	err = p.game.Log.Mend(ctx, func() error { return p.game.Quiesce(ctx) }, func() error {
		if err := p.checkIsCurrent(ctx); err != nil {
			return err
		}
		if err := p.readBroker(ctx); err != nil {
			return err
		}
		p.decide()
		var left []damage.Loss
		repaired = p.Players
		if !options.Accept && !p.HasCertainWork() {
			return ErrOutdated
		}
		if !options.Accept {
			repaired, left = p.certain()
		}
		if err := p.makeRoom(ctx); err != nil {
			return err
		}
		written := slices.Concat(repaired, p.bystanders)
		if err := p.keep(ctx, options.Keep, written); err != nil {
			return err
		}
		if err := p.write(ctx, written); err != nil {
			return err
		}
		if err := p.lowerLimits(ctx); err != nil {
			return err
		}
		return damage.Reset(ctx, p.game.Log, left)
	})
	return repaired, err
}

// ErrOutdated says that the plan lacks a loss. Nothing has been written.
var ErrOutdated = errors.New("more was found lost meanwhile; " + damage.Advice + " again")

// checkIsCurrent fails if a worker has found a loss since the plan was made, which the repair would forget.
func (p *Plan) checkIsCurrent(ctx context.Context) error {
	loss, err := damage.FindOther(ctx, p.game.Log, p.register.Epoch, p.Losses)
	if loss != nil {
		return fmt.Errorf("%s; %w", loss, ErrOutdated)
	}
	if err == nil {
		_, err = p.checkMarks(ctx)
	}
	return err
}

// HasCertainWork reports whether anything would be repaired if no loss is accepted.
func (p *Plan) HasCertainWork() bool {
	// A stream that is emptied can leave no player as they are.
	if len(p.LostRevisions) > 0 || len(p.Rewritten) > 0 {
		return p.IsComplete()
	}
	repaired, _ := p.certain()
	return p.IsComplete() || len(repaired)+len(p.Revisions) > 0
}

// certain returns the players who get everything back, and the losses that are left after them.
func (p *Plan) certain() (repaired []*Player, left []damage.Loss) {
	for _, player := range p.Players {
		e := p.evidence[player.ID]
		mayLackMore := func(loss damage.Loss) bool {
			return loss.Stream == p.streamOf(player.ID) && e.lastSeq() <= loss.Last
		}
		if player.Erased || player.isWhole() && !slices.ContainsFunc(p.Unknown, mayLackMore) {
			repaired = append(repaired, player)
			continue
		}
		reached := max(e.reached, 1)
		if player.isWhole() {
			reached = max(reached, player.version)
		}
		loss := damage.Loss{
			Kind: damage.History, Stream: p.streamOf(player.ID), Players: map[string]int64{player.ID: reached},
		}
		left = damage.Join(left, []damage.Loss{loss})
	}
	return repaired, append(left, p.unknown(repaired)...)
}

// keep saves the new histories, and notes in the register that the log is about to lack them.
func (p *Plan) keep(ctx context.Context, path string, players []*Player) error {
	now, err := p.game.Log.Now(ctx)
	if err != nil {
		return err
	}
	part := backup.Part{Game: p.game.Log.Game(), Taken: now.UnixMilli(), GameFiles: p.rules.files}
	var due []damage.Loss
	for _, player := range players {
		part.Records = append(part.Records, player.records...)
		part.Replaced = append(part.Replaced, player.replaced...)
		if player.version > 0 {
			reached := map[string]int64{player.ID: player.version}
			due = damage.Join(due, []damage.Loss{
				{Kind: damage.History, Stream: p.streamOf(player.ID), Players: reached},
			})
		}
	}
	if err := part.Save(path); err != nil {
		return err
	}
	return damage.Note(ctx, p.game.Log, due)
}

func (p *Plan) write(ctx context.Context, players []*Player) error {
	js, log := p.game.JS, p.game.Log
	for stream := range log.Layout().Streams {
		for _, loss := range p.Losses {
			if loss.Stream != log.StreamName(stream) {
				continue
			}
			if err := storage.SkipTo(ctx, js, log.Game(), stream, loss.Last); err != nil {
				return err
			}
		}
	}
	marks, err := p.checkMarks(ctx)
	if err != nil {
		return err
	}
	if len(players) > 0 {
		for _, stream := range p.Rewritten {
			if err := p.purge(ctx, stream, ">"); err != nil {
				return err
			}
		}
	}
	if err := p.writeMarks(ctx, marks); err != nil {
		return err
	}
	if err := p.writeRules(ctx); err != nil || len(players) == 0 {
		return err
	}
	if err := projector.DropProjections(ctx, js, log.Game()); err != nil {
		return err
	}
	snapshots, err := p.game.Snapshots(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for _, player := range players {
		group.Go(func() error { return p.writePlayer(ctx, snapshots, player) })
	}
	return group.Wait()
}

func (p *Plan) writeRules(ctx context.Context) error {
	if !p.rules.isChanged {
		return nil
	}
	if err := p.purge(ctx, storage.RulesStream(p.game.Log.Game()), ">"); err != nil {
		return err
	}
	for known, file := range p.rules.files {
		if err := p.game.Log.AppendGameFile(ctx, file, known); err != nil {
			return err
		}
	}
	return nil
}

// writePlayer writes all of a player's records again, which mends every replica alike.
func (p *Plan) writePlayer(ctx context.Context, snapshots *projector.Snapshots, player *Player) error {
	log, id := p.game.Log, p.game.Log.Game()
	if err := p.purge(ctx, storage.Snapshots.Stream(id), storage.Snapshots.Subject(id, player.ID)); err != nil {
		return err
	}
	subject := storage.PlayerSubject(id, log.Partition(player.ID), player.ID)
	if stream := p.streamOf(player.ID); !p.survey.Unsound[stream] {
		if err := p.purge(ctx, stream, subject); err != nil {
			return err
		}
	}
	state, err := p.appendHistory(ctx, player)
	if err != nil || state.Version == 0 {
		return err
	}
	err = snapshots.Save(ctx, state)
	if errors.Is(err, nats.ErrMaxPayload) || isFull(err) {
		return nil // the player loads from the log
	}
	return err
}

// appendHistory returns the player as they then are.
func (p *Plan) appendHistory(ctx context.Context, player *Player) (*projector.Player, error) {
	history := p.evidence[player.ID].archived.Clone()
	var last uint64
	store := func(record *eventlog.Record) (err error) {
		if last, err = p.game.Log.Append(ctx, record, last); err != nil {
			return err
		}
		return history.Fold(p.rules.timeline, &eventlog.Entry{Record: *record, Seq: last})
	}
	// The checkpoint comes first, so that a player is never in the stream with nothing to start from.
	if player.checkpoint != nil {
		if err := store(player.checkpoint); err != nil {
			return nil, err
		}
	}
	for _, record := range player.records {
		if err := store(record); err != nil {
			return nil, err
		}
	}
	return history.Player, nil
}

func (p *Plan) purge(ctx context.Context, name, subject string) error {
	stream, err := p.game.JS.Stream(ctx, name)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
}

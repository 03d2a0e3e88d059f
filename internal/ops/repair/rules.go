package repair

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/blocks"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

// rules is the timeline as it is after the repair.
type rules struct {
	files    []eventlog.GameFile
	timeline game.Timeline
	// isChanged says that the stream of rules must be written again.
	isChanged bool
}

// gatherRules fails if a record uses a revision that is nowhere.
func (p *Plan) gatherRules(ctx context.Context, sources Sources) (*rules, error) {
	stream := storage.RulesStream(p.game.Log.Game())
	stored, err := p.readRules(ctx, stream)
	if err != nil {
		return nil, err
	}
	outside, err := p.readOutsideRules(stream, sources)
	if err != nil {
		return nil, err
	}
	r := &rules{isChanged: slices.ContainsFunc(p.Losses, func(loss damage.Loss) bool { return loss.Stream == stream })}
	needed := max(highest(stored), highest(outside), highest(p.survey.Revisions), 1)
	for revision := 1; revision <= max(needed, p.published(stream)); revision++ {
		file, isFound := stored[revision]
		if !isFound {
			r.isChanged = true
			file, isFound = p.findRules(revision, outside, sources.Rules)
		}
		use, isUsed := p.survey.Revisions[revision]
		switch {
		case !isFound && (isUsed || revision == 1):
			return nil, fmt.Errorf("revision %d of the rules %s is lost; "+
				"give a backup with --backup, or that game file with --rules",
				revision, use.Hash)
		case !isFound:
			p.LostRevisions = append(p.LostRevisions, revision)
			if revision > needed {
				continue
			}
			file = r.files[revision-2] // later revisions keep their numbers
		case stored[revision].Hash == "":
			p.Revisions = append(p.Revisions, revision)
		}
		r.files = append(r.files, file)
		r.timeline = r.timeline.Defer(file.Source, file.Hash, file.At)
	}
	return r, nil
}

func highest[V any](byRevision map[int]V) (most int) {
	for revision := range byRevision {
		most = max(most, revision)
	}
	return most
}

// published returns how many revisions the register knows of.
func (p *Plan) published(stream string) int {
	census := p.register.Streams[stream]
	count := census.Through - census.Absent
	for _, loss := range p.register.Losses {
		if loss.Stream == stream && loss.Kind == damage.Hole && loss.Absent <= census.Absent {
			count += loss.Messages
		}
	}
	return int(count)
}

func (p *Plan) findRules(
	revision int, outside map[int]eventlog.GameFile, given []*game.Game,
) (_ eventlog.GameFile, isFound bool) {
	use, isUsed := p.survey.Revisions[revision]
	if file, isFound := outside[revision]; isFound && (!isUsed || file.Hash == use.Hash) {
		return file, true
	}
	// With no record at all, any first revision will do.
	for _, g := range given {
		if g.Hash == use.Hash || revision == 1 && len(p.survey.Revisions) == 0 {
			return eventlog.GameFile{Hash: g.Hash, At: use.At, Source: g.Source}, true
		}
	}
	return eventlog.GameFile{}, false
}

// readRules returns the revisions that any replica has.
func (p *Plan) readRules(ctx context.Context, stream string) (map[int]eventlog.GameFile, error) {
	info, err := jsapi.Info(ctx, p.game.JS, stream, jsapi.Details{})
	if err != nil {
		return nil, err
	}
	files := map[int]eventlog.GameFile{}
	for _, replica := range damage.Replicas(info) {
		for msg, err := range jsapi.Scan(ctx, p.game.JS, jsapi.Range{
			Stream: stream, Replica: replica, Last: info.State.LastSeq,
		}) {
			if err != nil {
				return nil, err
			}
			addGameFile(files, msg.Subject, msg.Data)
		}
	}
	return files, nil
}

func (p *Plan) readOutsideRules(stream string, sources Sources) (map[int]eventlog.GameFile, error) {
	files := map[int]eventlog.GameFile{}
	for _, folder := range sources.Folders {
		found := map[int]eventlog.GameFile{}
		err := blocks.Salvage(folder, stream, func(r blocks.Remnant) { addGameFile(found, r.Subject, r.Body) })
		if err != nil {
			return nil, err
		}
		for revision, file := range found {
			if p.isUsed(revision, file) || !p.noteIfRolledBack(folder, file.At) {
				files[revision] = file
			}
		}
	}
	for _, path := range sources.Backups {
		backed, err := p.readBackup(path, func(*eventlog.Record) {})
		if err != nil {
			return nil, err
		}
		for i, file := range backed {
			if p.isUsed(i+1, file) || !slices.Contains(p.RolledBack, path) {
				files[i+1] = file
			}
		}
	}
	return files, nil
}

// isUsed reports whether a record of the log names a game file as some revision.
func (p *Plan) isUsed(revision int, file eventlog.GameFile) bool {
	return p.survey.Revisions[revision].Hash == file.Hash
}

func addGameFile(files map[int]eventlog.GameFile, subject string, body []byte) {
	var file eventlog.GameFile
	revision, err := strconv.Atoi(subject[strings.LastIndex(subject, ".")+1:])
	if cmp.Or(err, json.Unmarshal(body, &file)) == nil && file.Hash != "" {
		files[revision] = file
	}
}

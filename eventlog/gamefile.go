package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
)

const gameFileFormat = 1

// GameFile is one entry of the timeline.
type GameFile struct {
	Hash string `json:"hash"`
	// At is when it takes effect, in Unix milliseconds.
	At     int64  `json:"at"`
	Source []byte `json:"source"`
}

type storedGameFile struct {
	Format int `json:"format"`
	GameFile
}

// GameFile returns a revision of the timeline, counted from 1, or nil if there is none.
func (l *Log) GameFile(ctx context.Context, revision int) (*GameFile, error) {
	raw, err := l.askLeader(ctx, rulesStreamPrefix+l.game, getRequest{LastFor: l.revisionSubject(revision)})
	if raw == nil {
		return nil, err
	}
	var file storedGameFile
	if err := jsonv2.Unmarshal(raw.Data, &file); err != nil || file.Format != gameFileFormat {
		return nil, fmt.Errorf("%w: revision %d of the rules is damaged, or of a newer format", ErrUnreadable, revision)
	}
	return &file.GameFile, nil
}

// GameFiles returns the entries of the timeline after the first so many.
func (l *Log) GameFiles(ctx context.Context, known int) ([]GameFile, error) {
	var files []GameFile
	for revision := known + 1; ; revision++ {
		file, err := l.GameFile(ctx, revision)
		if errors.Is(err, ErrUnreadable) {
			return nil, err
		}
		if file == nil {
			return files, err
		}
		files = append(files, *file)
	}
}

// AppendGameFile adds to the timeline, if it still has the known number of entries.
func (l *Log) AppendGameFile(ctx context.Context, file GameFile, known int) error {
	body, _ := json.Marshal(storedGameFile{gameFileFormat, file}) // numbers, strings and bytes
	_, err := l.publish(ctx, &nats.Msg{Subject: l.revisionSubject(known + 1), Header: expecting(0), Data: body})
	return err
}

func (l *Log) revisionSubject(revision int) string {
	return l.subjects.Join("rules", strconv.Itoa(revision))
}

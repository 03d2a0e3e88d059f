package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/jsonout"
	"github.com/idlewell/idlewell/projector"
)

// Agrees decides a record again, under as much of the timeline as its worker acted on, and fails if the events differ.
func Agrees(timeline game.Timeline, p *projector.Player, record *eventlog.Record) error {
	entry := &eventlog.Entry{Record: *record}
	if first := entry.Events[0].Version; first > p.Version+1 {
		return fmt.Errorf("event %d follows event %d, so those between are lost", first, p.Version)
	}
	isNamed := func(g *game.Game) bool { return g.Hash == entry.Rules }
	if g := timeline.Game(entry.Revision); g == nil || !slices.ContainsFunc(g.WithVariants(), isNamed) ||
		entry.Revision < p.Revision {
		return fmt.Errorf("event %d names rules %s as revision %d, which cannot be",
			entry.Events[0].Version, entry.Rules, entry.Revision)
	}
	asThen := catchup.Rules{Timeline: timeline[:entry.Revision], Edition: &record.Edition}
	outcome, _, err := redo(asThen, p, entry, p.Skipped, func(r *wire.Request) { r.ID = entry.ID })
	if last := entry.Events[len(entry.Events)-1].Version; err != nil {
		return fmt.Errorf("event %d: %w", last, err)
	} else if outcome.Refusal != nil {
		return fmt.Errorf("event %d: the rules refuse its request: %w", last, outcome.Refusal)
	} else if outcome.Record == nil {
		return fmt.Errorf("event %d: the rules give no event, as nothing was due or the request is a repeat",
			entry.Events[0].Version)
	}
	if err := compareEvents(&entry.Record, outcome.Record, p.Version); err != nil {
		return err
	}
	recorded, _ := json.Marshal(entry.Ranking) // plain data
	computed, _ := json.Marshal(outcome.Record.Ranking)
	if !bytes.Equal(recorded, computed) {
		return fmt.Errorf("the scores after event %d are recorded as %.500s, and the rules give %.500s",
			outcome.Next.Version, recorded, computed)
	}
	rules.Recycle(outcome.Next)
	return nil
}

// texts holds the room in which two events are compared.
var texts = sync.Pool{New: func() any { return new([2]jsonout.Text) }}

// compareEvents names the first that differs. They follow a version.
func compareEvents(recorded, computed *eventlog.Record, after int64) error {
	text := texts.Get().(*[2]jsonout.Text)
	defer texts.Put(text)
	for i := range max(len(recorded.Events), len(computed.Events)) {
		text[0], text[1] = appendEvent(text[0][:0], recorded, i), appendEvent(text[1][:0], computed, i)
		if !bytes.Equal(text[0], text[1]) {
			return fmt.Errorf("event %d is recorded as %.500s, and the rules give %.500s",
				after+int64(i)+1, text[0], text[1])
		}
	}
	return nil
}

func appendEvent(text jsonout.Text, record *eventlog.Record, i int) jsonout.Text {
	if i >= len(record.Events) {
		return text.Raw("nothing")
	}
	return text.Event(&record.Events[i])
}

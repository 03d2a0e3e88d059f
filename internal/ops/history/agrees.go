package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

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
	for i := range max(len(entry.Events), len(outcome.Record.Events)) {
		recorded, computed := eventJSON(&entry.Record, i), eventJSON(outcome.Record, i)
		if !bytes.Equal(recorded, computed) {
			return fmt.Errorf("event %d is recorded as %.500s, and the rules give %.500s",
				p.Version+int64(i)+1, recorded, computed)
		}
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

func eventJSON(record *eventlog.Record, i int) []byte {
	if i >= len(record.Events) {
		return []byte("nothing")
	}
	return make(jsonout.Text, 0, 512).Event(&record.Events[i])
}

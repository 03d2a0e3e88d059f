package worker

import (
	"encoding/json"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
)

// publishStored tells the player's listeners of a record that is now in the log.
func (t *turn) publishStored(record *eventlog.Record) {
	t.metrics.observeRecord(record)
	d := drafts.Get().(*draft)
	defer d.release()
	for i := range record.Events {
		d.body = d.body[:0].Event(&record.Events[i])
		t.sendLive(record.Player, d.body)
	}
	// A catch-up that was cut short has called its callbacks twice.
	t.notices = slices.DeleteFunc(t.notices, func(notice stagedNotice) bool {
		return !slices.ContainsFunc(record.Events, func(e event.Event) bool { return e.Callback == notice.of })
	})
	t.publishNotices()
}

// stagedNotice is a notice, and the call that published it.
type stagedNotice struct {
	wire.Notice
	of *event.Callback
}

func (t *turn) publishNotices() {
	for _, notice := range t.notices {
		t.publishLive(t.playerID, notice.Notice)
	}
	t.notices = nil
}

func (w *node) publishLive(player string, message any) {
	if body, err := json.Marshal(message); err != nil {
		w.logFault("a live message was not encoded", player, err)
	} else {
		w.sendLive(player, body)
	}
}

// sendLive does its best. A listener that misses an event sees the gap in versions.
func (w *node) sendLive(player string, body []byte) {
	if err := w.nc.Publish(w.subjects.Live(player), body); err != nil {
		w.logFault("a live message was not sent", player, err)
	}
}

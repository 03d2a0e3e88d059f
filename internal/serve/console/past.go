package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/text/duration"
)

const eventsPerPage = 50

// study opens the game's past for one question.
func study[T any](ctx context.Context, c *Console, ask func(*history.History) (T, error)) (answer T, err error) {
	h, err := history.Open(ctx, c.config.Game.Log)
	if err != nil {
		return answer, err
	}
	return ask(h)
}

// whole reads a parameter that is an event's version or a time, or absent.
func whole(r *http.Request, name string) (int64, error) {
	if r.FormValue(name) == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(r.FormValue(name), 10, 64)
	if err != nil {
		return 0, badRequest(errors.New(name + " must be a whole number"))
	}
	return n, nil
}

func (c *Console) history(ctx context.Context, r *http.Request) (*history.Chart, error) {
	from, fromErr := whole(r, "from")
	to, err := whole(r, "to")
	if err := cmp.Or(fromErr, err); err != nil {
		return nil, err
	}
	return study(ctx, c, func(h *history.History) (*history.Chart, error) {
		return h.Chart(ctx, r.PathValue("player"), history.Window{From: from, To: to}, time.Now().UnixMilli())
	})
}

// explanation has the receipts of the absence's events, by version.
type explanation struct {
	*history.Absence
	Receipts receipts `json:"receipts"`
}

func (c *Console) explain(ctx context.Context, r *http.Request) (explanation, error) {
	ended, err := whole(r, "event")
	if err != nil {
		return explanation{}, err
	}
	player := r.PathValue("player")
	return study(ctx, c, func(h *history.History) (x explanation, err error) {
		if x.Absence, err = h.Explain(ctx, player, r.FormValue("instance"), ended, time.Now().UnixMilli()); err != nil {
			return x, err
		}
		x.Receipts = receipts{}
		for entry, err := range h.Records(ctx, player) {
			if err != nil {
				return x, err
			}
			last := len(entry.Events) - 1
			if last >= 0 && entry.Events[last].At >= x.From && entry.Events[0].At <= x.To {
				x.Receipts.add(entry)
			}
		}
		return x, nil
	})
}

// receipts holds, by an event's version, the receipt of the request that caused it.
type receipts map[int64]string

func (all receipts) add(entry *eventlog.Entry) {
	var request wire.Request
	if !entry.Backend || json.Unmarshal(entry.Request, &request) != nil {
		return
	}
	actions, results := []wire.Request{request}, []wire.Result{{Events: entry.Events}}
	if request.Action == wire.Batch {
		actions, results = request.Actions, record.Results(&entry.Record)
	}
	paid := []event.Type{event.Granted, event.Awarded, event.Revoked}
	for i, action := range actions[:min(len(actions), len(results))] {
		for _, e := range results[i].Events {
			if action.Receipt != "" && slices.Contains(paid, e.Type) {
				all[e.Version] = action.Receipt
			}
		}
	}
}

func (c *Console) stateAt(ctx context.Context, r *http.Request) (*wire.State, error) {
	if _, err := duration.ParseTime(r.FormValue("at"), 0); err != nil {
		return nil, badRequest(err)
	}
	return study(ctx, c, func(h *history.History) (*wire.State, error) {
		return h.StateAtTyped(ctx, r.PathValue("player"), r.FormValue("at"), time.Now().UnixMilli())
	})
}

type eventPage struct {
	Events   []event.Event `json:"events"`
	Receipts receipts      `json:"receipts"`
	More     bool          `json:"more"`
	Types    []event.Type  `json:"types"`
}

func (c *Console) events(ctx context.Context, r *http.Request) (eventPage, error) {
	before, err := whole(r, "before")
	if err != nil {
		return eventPage{}, err
	}
	only, types := event.Type(r.FormValue("type")), map[event.Type]bool{}
	return study(ctx, c, func(h *history.History) (eventPage, error) {
		page := eventPage{Events: []event.Event{}, Receipts: receipts{}}
		for entry, err := range h.Records(ctx, r.PathValue("player")) {
			if err != nil {
				return page, err
			}
			page.Receipts.add(entry)
			for _, e := range entry.Events {
				types[e.Type] = true
				if (only == "" || e.Type == only) && (before == 0 || e.Version < before) {
					page.Events = append(page.Events, e)
				}
			}
			if surplus := len(page.Events) - eventsPerPage; surplus > 0 {
				page.Events, page.More = page.Events[surplus:], true
			}
		}
		slices.Reverse(page.Events)
		maps.DeleteFunc(page.Receipts, func(version int64, _ string) bool {
			return !slices.ContainsFunc(page.Events, func(e event.Event) bool { return e.Version == version })
		})
		page.Types = slices.Sorted(maps.Keys(types))
		return page, nil
	})
}

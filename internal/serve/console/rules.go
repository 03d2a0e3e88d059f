package console

import (
	"context"
	"net/http"
	"time"

	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
)

type revision struct {
	Revision int    `json:"revision"`
	Hash     string `json:"hash"`
	At       int64  `json:"at"`
	Status   string `json:"status"`
	// Differences is from the revision that it replaces.
	Differences []liveops.Difference `json:"differences"`
	Source      string               `json:"source"`
}

func (c *Console) rules(ctx context.Context, _ *http.Request) (map[string][]revision, error) {
	return study(ctx, c, func(h *history.History) (map[string][]revision, error) {
		timeline := h.Timeline()
		inForce, applied := timeline.InForce(time.Now().UnixMilli()), 1
		revisions := make([]revision, len(timeline))
		for i, r := range timeline {
			n, status := i+1, "past"
			rules, err := timeline.Load(n)
			if err != nil {
				return nil, err
			}
			differences := liveops.Diff(timeline.Game(applied), rules) // applied has been loaded before
			switch {
			case n > 1 && timeline.Next(applied) != n:
				status = "withdrawn"
			case n == inForce:
				status = "in force"
			case n > inForce:
				status = "scheduled"
			}
			if status != "withdrawn" {
				applied = n
			}
			revisions[i] = revision{n, rules.Hash, r.At, status, differences, string(rules.Source)}
		}
		return map[string][]revision{"revisions": revisions}, nil
	})
}

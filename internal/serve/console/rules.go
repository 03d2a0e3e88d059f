package console

import (
	"context"
	"fmt"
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

type revisionList struct {
	// Stamp changes whenever the list does. If the request has it as "known", Revisions is left out.
	Stamp     string     `json:"stamp"`
	Revisions []revision `json:"revisions,omitempty"`
}

func (c *Console) rules(ctx context.Context, r *http.Request) (*revisionList, error) {
	known := r.FormValue("known")
	return study(ctx, c, func(h *history.History) (*revisionList, error) {
		timeline := h.Timeline()
		inForce, applied := timeline.InForce(time.Now().UnixMilli()), 1
		stamp := fmt.Sprint(len(timeline), "-", inForce, "-", timeline[len(timeline)-1].At)
		if stamp == known {
			return &revisionList{Stamp: stamp}, nil
		}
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
		return &revisionList{stamp, revisions}, nil
	})
}

package script

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// Result is what came of testing a script.
type Result struct {
	Script string `json:"script"`
	// Checked counts the lines that have an expect.
	Checked  int       `json:"checked"`
	Failures []Failure `json:"failures"`
}

// Failure is a line whose expect does not hold.
type Failure struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	// Mismatches has what was expected and what came, for each value.
	Mismatches []string `json:"mismatches"`
	// Refused lists the lines before it that have no expect, and were refused.
	Refused []string `json:"refused,omitempty"`
}

// Test plays all the steps, and holds each against its expect.
func (s *Simulation) Test(ctx context.Context, name string, steps []Step) (*Result, error) {
	result := &Result{Script: name, Failures: []Failure{}}
	kinds := kindsOf(s.Rules.Timeline[0].Game)
	var refused []string
	for _, step := range steps {
		x := &expectation{kinds: kinds}
		if step.Bot != nil {
			played, err := s.playBot(ctx, step)
			if err != nil {
				return nil, err
			}
			x.matchPlayed(step.Expect, played, s.Rules.Timeline[0].Game)
		} else {
			step.Request.Quiet = false
			reply, err := s.Play(step)
			if err != nil {
				return nil, err
			}
			if step.Expect == nil && reply.Error != nil {
				refused = append(refused, fmt.Sprintf("line %d was refused: %v", step.Line, reply.Error))
			}
			x.matchReply(step.Expect, reply)
		}
		if step.Expect != nil {
			result.Checked++
		}
		if x.mismatches != nil {
			result.Failures = append(result.Failures, Failure{step.Line, step.Text, x.mismatches, refused})
			refused = nil
		}
	}
	return result, nil
}

func kindsOf(g *game.Game) map[string]string {
	kinds := map[string]string{}
	for _, key := range g.Data {
		kinds[key.ID] = ""
	}
	for _, c := range g.Contents {
		kinds[c.ID] = ""
	}
	for _, c := range slices.Backward(g.Contents) {
		for id := range c.ItemIDs() {
			kinds[id] = c.Item(id).Kind()
		}
	}
	return kinds
}

func asDecoded(value any) any {
	text, _ := json.Marshal(value) // replies are plain data
	return decodeExactly(text)
}

func (x *expectation) matchReply(want map[string]any, reply wire.Reply) {
	if want == nil {
		return
	}
	if _, expectsError := want["error"]; reply.Error != nil && !expectsError {
		x.mismatches = []string{"expected it to be accepted, but it was refused: " + reply.Error.Error()}
		return
	}
	x.match("", want, asDecoded(reply), reflect.TypeOf(reply))
}

func (x *expectation) matchPlayed(want map[string]any, p *played, g *game.Game) {
	if want == nil {
		return
	}
	came := asDecoded(p).(map[string]any)
	wanted, _ := want["reached"].(map[string]any)
	reached := came["reached"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if _, isKnown := reached[name]; !isKnown {
			hint := ident.Suggest(name, maps.Keys(reached))
			x.failf("reached.%s: %s has no such thing to reach%s", name, g.ID, hint)
		}
	}
	if x.mismatches == nil {
		x.match("", want, came, reflect.TypeOf(p))
	}
}

// Print writes each failure under its line, and then a summary.
func (r *Result) Print(w io.Writer) {
	for _, f := range r.Failures {
		fmt.Fprintf(w, "%s:%d: %s\n", r.Script, f.Line, f.Text)
		for _, line := range slices.Concat(f.Mismatches, f.Refused) {
			fmt.Fprintf(w, "    %s\n", line)
		}
	}
	if len(r.Failures) == 0 {
		fmt.Fprintf(w, "ok: %s, %s\n", r.Script, display.Count(r.Checked, "expectation"))
	} else {
		fmt.Fprintf(w, "FAILED: %s, %d of %s\n", r.Script, len(r.Failures), display.Count(r.Checked, "expectation"))
	}
}

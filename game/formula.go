package game

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/formula"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// Formula is a value that is worked out from what a player has. projector.Instance.Evaluate gives it.
type Formula formula.Formula

func (f *Formula) parsed() *formula.Formula { return (*formula.Formula)(f) }

// String returns the formula with its "=", evenly spaced.
func (f *Formula) String() string { return f.parsed().String() }

// MarshalText gives the form of String.
func (f *Formula) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// valueOf gives the fallback for holdings that work out no formula.
func valueOf(f *Formula, holdings Holdings, fallback amount.Amount) amount.Amount {
	if evaluator, ok := holdings.(interface{ Evaluate(*Formula) amount.Amount }); ok {
		return evaluator.Evaluate(f)
	}
	return fallback
}

var errNoFormula = errors.New("a formula cannot stand here, only in a when, in an effect's payout, bonus or speed, " +
	"in the cost of a generator, upgrade, offer or one-shot timer, and in a reward that is not paid over time")

// place says where a formula stands, and so what it may read.
type place struct {
	// owner is the id of the item, or "" for an effect.
	owner         string
	readsAnything bool
	readsOnlyN    bool
	// steadyBecause says why it may otherwise read only what is steady.
	steadyBecause string
}

type placedFormula struct {
	*formula.Formula
	place
	node node
}

func (n node) isFormula() bool {
	return n.present() && n.Kind == yaml.ScalarNode && formula.Is(n.Value)
}

func (c contentParser) parseWhen(n node, at place) *Formula {
	switch {
	case !n.present():
		return nil
	case !n.isFormula():
		n.failf(`when must be a formula, which begins with =, such as "=cash >= 100"`)
		return nil
	}
	return c.parseFormula(n, at)
}

// parseFormula checks a formula's syntax and names. After a mistake it returns "=1", so that reading can go on.
func (c contentParser) parseFormula(n node, at place) *Formula {
	parsed, mistake := formula.Parse(n.Value)
	if mistake != nil {
		c.failInFormula(n, mistake.Offset, mistake.Cause)
		parsed, _ = formula.Parse("=1")
	}
	parsed.Use().Owner = at.owner
	for _, read := range parsed.Reads() {
		if n.mistakes.Full() {
			break
		}
		if cause := c.faultOfRead(read, at, n.Value[read.Offset:]); cause != "" {
			c.failInFormula(n, read.Offset, cause)
			break // the next may only follow from this one, as with an id that has a -
		}
	}
	c.formulas = append(c.formulas, placedFormula{parsed, at, n})
	return (*Formula)(parsed)
}

// faultOfRead says what is wrong with a name, or returns "". rest is the formula's text from that name on.
func (c contentParser) faultOfRead(read formula.Read, at place, rest string) string {
	item := c.Item(read.ID)
	switch {
	case read.Kind == formula.N && !at.readsOnlyN:
		return "n stands only in the cost of a generator or an upgrade"
	case read.Kind != formula.N && at.readsOnlyN:
		return "the cost of a generator or an upgrade reads only n; for any other price, use a cost effect or an offer"
	case read.Kind == formula.N, read.Kind == formula.Streak:
		return ""
	case read.Kind == formula.Bought:
		return faultOfKind[*Generator](c, read.ID, "generator")
	case read.Kind != formula.Quantity:
		return faultOfKind[*Currency](c, read.ID, "currency")
	case item == nil && c.Tags[read.ID] == nil:
		return c.unknownName(read.ID, rest)
	case isTable(item):
		return fmt.Sprintf("nobody has the table %q, so a formula cannot read it", read.ID)
	}
	return ""
}

func faultOfKind[T Item](c contentParser, id, kind string) string {
	found := c.Item(id)
	switch _, fits := found.(T); {
	case fits:
		return ""
	case found != nil:
		return fmt.Sprintf("the %s %q cannot stand here, only a %s", found.Kind(), id, kind)
	case c.Tags[id] != nil:
		return fmt.Sprintf("the tag %q cannot stand here, only a %s", id, kind)
	}
	return fmt.Sprintf("unknown %s %q%s", kind, id, ident.Suggest(id, idsOf[T](c.Content)))
}

var leadingID = regexp.MustCompile(`^[\w-]+`)

func (c contentParser) unknownName(name, rest string) string {
	known := slices.AppendSeq(slices.Collect(c.ItemIDs()), maps.Keys(c.Tags))
	if whole := leadingID.FindString(rest); slices.Contains(known, whole) {
		return fmt.Sprintf("unknown name %q; write {%s}, as a - subtracts", name, whole)
	}
	return fmt.Sprintf("unknown name %q%s", name, ident.Suggest(name, slices.Values(known)))
}

// failInFormula notes a mistake at a byte of a formula. The file may have quoted the formula, or spread it over
// lines, so this follows its visible characters through the source.
func (c contentParser) failInFormula(n node, offset int, cause string) {
	if n.mistakes.Full() {
		return
	}
	visible := func(text string) []rune { return slices.DeleteFunc([]rune(text), unicode.IsSpace) }
	wanted, after := visible(n.Value[:offset]), visible(n.Value[offset:])
	wanted = append(wanted, after[:min(len(after), 1)]...)
	lines := bytes.Split(bytes.TrimPrefix(c.game.Source, []byte("\uFEFF")), []byte("\n"))
	lastLine := min(len(lines), n.Line+strings.Count(n.Value, " ")+strings.Count(n.Value, "\n")+1)
	for line, from := n.Line, n.Column-1; line <= lastLine; line, from = line+1, 0 {
		for column, character := range []rune(string(lines[line-1])) {
			if column < from || character != wanted[0] {
				continue
			}
			wanted = wanted[1:]
			if len(wanted) == 0 {
				n.mistakes.Add(line, column+2-min(len(after), 1), cause)
				return
			}
		}
	}
	n.failf("%s", cause) // it is spelt with escapes, or the file is UTF-16
}

package game

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/game/amount"
)

const maxVariants = 8

// Control is the variant of those in an experiment who play the file as it stands.
const Control = "control"

// Experiment gives some players other rules.
type Experiment struct {
	ID string
	// NewPlayers leaves out those who began before it did.
	NewPlayers bool
	// Variants does not list Control, which has the share that they leave.
	Variants []*Variant

	control *Game
}

// Variant is the game with some parts overridden.
type Variant struct {
	ID string
	// Share is of the experiment's players, from 0 to 1.
	Share amount.Amount
	// Rules has its own Hash, and the same Experiment.
	Rules *Game
}

// Variant returns the rules of a variant of g's experiment, Control included, or nil.
func (g *Game) Variant(id string) *Game {
	if g.Experiment == nil {
		return nil
	}
	if id == Control {
		return g.Experiment.control
	}
	for _, v := range g.Experiment.Variants {
		if v.ID == id {
			return v.Rules
		}
	}
	return nil
}

// WithVariants lists the file as it stands, and then the rules of each variant.
func (g *Game) WithVariants() []*Game {
	if g.Experiment == nil {
		return []*Game{g}
	}
	all := []*Game{g.Experiment.control}
	for _, v := range g.Experiment.Variants {
		all = append(all, v.Rules)
	}
	return all
}

// setHash names the rules, and after them each variant.
func (g *Game) setHash(hash string) {
	g.Hash = hash
	if g.Experiment == nil {
		return
	}
	for _, v := range g.Experiment.Variants {
		sum := sha256.Sum256([]byte(hash + " " + v.ID))
		v.Rules.Hash = hex.EncodeToString(sum[:8])
	}
}

// MarshalJSON has only a digest of each variant's rules. Players read it, and need not see the prices of others.
func (e *Experiment) MarshalJSON() ([]byte, error) {
	variants := make(object, len(e.Variants))
	for i, v := range e.Variants {
		alone := *v.Rules
		alone.Experiment = nil
		digest, err := alone.hash()
		if err != nil {
			return nil, err
		}
		variants[i] = member{v.ID, object{{"share", v.Share}, {"digest", digest}}}
	}
	return object{{"id", e.ID}, {"variants", variants}}.with(e.NewPlayers, "players", "new").MarshalJSON()
}

// parseExperiment reads the file again for each variant, and returns their parsers. The rest must have no mistakes,
// or each would be told once for every variant.
func (g *gameParser) parseExperiment() (parsers []*gameParser) {
	n := g.body.optional("experiment")
	if !n.present() {
		return nil
	}
	f := n.fields("id", "players", "variants")
	g.Experiment = &Experiment{
		ID: f.required("id").name(), NewPlayers: choice(f.optional("players"), "all", "new") == "new", control: g.Game,
	}
	variants := f.required("variants")
	pairs := variants.pairs()
	if variants.present() && (len(pairs) == 0 || len(pairs) > maxVariants) {
		variants.failf("an experiment has from 1 to %d variants", maxVariants)
		return nil
	}
	overrides := g.readVariants(pairs)
	if n.mistakes.Err() != nil {
		return nil
	}
	for i, v := range g.Experiment.Variants {
		parsers = append(parsers, g.parseVariant(v.ID, overrides[i]))
		v.Rules = parsers[i].Game
	}
	if n.mistakes.Err() == nil {
		g.checkVariantsAgree(pairs)
	}
	return parsers
}

func (g *gameParser) readVariants(declared []pair) (overrides []node) {
	var shares amount.Amount
	for _, p := range declared {
		f := p.value.fields("share", "override")
		v := &Variant{ID: p.key.id(), Share: f.required("share").amount(amount.Amount{})}
		if v.ID == Control {
			p.key.failf("%s is the name of those who play the file as it stands; leave it out", Control)
		}
		if shares = shares.Add(v.Share); shares.Cmp(one) > 0 && !v.Share.IsZero() {
			f.optional("share").failf("the shares add up to more than 1; write 0.25 for a quarter of the players")
		}
		override := f.required("override")
		override.fields("contents", "currencies", "name", "meta")
		g.Experiment.Variants, overrides = append(g.Experiment.Variants, v), append(overrides, override)
	}
	return overrides
}

func (g *gameParser) parseVariant(id string, override node) *gameParser {
	root := g.body.owner
	if !isNull(override.Node) {
		root.Node = overridden(root, override)
	}
	root.variant = id
	parser := newGameParser(root)
	parser.Source, parser.Experiment = g.Source, g.Experiment
	parser.parse()
	return parser
}

// overridden merges two mappings key by key, where null removes one. Any other value takes the place of the first.
func overridden(base, override node) *yaml.Node {
	if override.Kind != yaml.MappingNode || base.Kind != yaml.MappingNode {
		return override.Node
	}
	merged := &yaml.Node{Kind: yaml.MappingNode, Line: override.Line, Column: override.Column}
	changes := override.pairs()
	for _, p := range base.pairs() {
		at := slices.IndexFunc(changes, func(change pair) bool { return change.key.Value == p.key.Value })
		if at < 0 {
			merged.Content = append(merged.Content, p.key.Node, p.value.Node)
			continue
		}
		if change := changes[at].value; !isNull(change.Node) {
			merged.Content = append(merged.Content, p.key.Node, overridden(p.value, change))
		} else if change.Value == "" {
			change.failf("%s has no value; write null to remove it", change.key)
		}
		changes = slices.Delete(changes, at, at+1)
	}
	for _, added := range changes {
		if isNull(added.value.Node) && added.value.Value != "" {
			added.key.failf("there is no %.70q here to remove", added.key.Value)
			continue
		}
		merged.Content = append(merged.Content, added.key.Node, added.value.Node)
	}
	return merged
}

// checkVariantsAgree makes sure that a player can go from any variant to any other, and that all share their boards.
func (g *gameParser) checkVariantsAgree(declared []pair) {
	all := g.WithVariants()
	for i, variant := range all[1:] {
		at := declared[i].key
		if variant.Contents[0].ID != g.Contents[0].ID {
			at.failf("a variant cannot change the default content")
		}
		if !bytes.Equal(boardsOf(variant), boardsOf(g.Game)) {
			at.failf("all variants are on the same boards, so none can change a board, or the schedule of its event")
		}
		conflicts := map[string]error{}
		for _, other := range all[:i+1] {
			noteKindChanges(conflicts, other, variant)
		}
		for _, id := range slices.Sorted(maps.Keys(conflicts)) {
			at.failf("%v", conflicts[id])
		}
	}
}

func boardsOf(g *Game) []byte {
	var boards object
	for _, c := range g.Contents {
		for _, b := range c.Boards {
			boards = append(boards, member{c.ID + "." + b.ID, b})
		}
	}
	text, _ := json.Marshal(boards) // plain data
	return text
}

// variantWarnings returns those that the file as it stands does not have.
func variantWarnings(variants []*gameParser, known []string) (warnings []string) {
	for _, v := range variants {
		for _, warning := range v.warnings() {
			if !slices.Contains(known, warning) {
				prefix := "warning: in the variant " + v.body.owner.variant + ", "
				warnings = append(warnings, strings.Replace(warning, "warning: ", prefix, 1))
			}
		}
	}
	return warnings
}

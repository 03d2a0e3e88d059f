package rules

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// maxDraws bounds those of one action, timer or goal, nested ones included.
const maxDraws = 1000

// tables give one of their entries for each draw.
type tables struct{ inertItem }

// Draws is what a player has drawn from a table.
type Draws struct {
	Count int64 `json:"count"`
	// Last has, for each entry, the number of the draw on which it last came, or 0. It is never changed in place.
	Last []int64 `json:"last"`
}

func isTable(item game.Item) bool {
	_, is := item.(*game.Table)
	return is
}

func tableKey(content, table string) string { return content + "." + table }

// editable returns a copy that has a place for each of a table's entries.
func (d Draws) editable(def *game.Table) Draws {
	last := make([]int64, max(len(d.Last), len(def.Entries)))
	copy(last, d.Last)
	return Draws{d.Count, last}
}

func (d *Draws) add(entry int) {
	d.Count++
	d.Last[entry] = d.Count
}

// within returns the draws within which an entry with pity must now come. One that new rules made overdue has 1.
func (d Draws) within(def *game.Table, entry int) int64 {
	var last int64
	if entry < len(d.Last) {
		last = d.Last[entry]
	}
	return max(last+def.Entries[entry].Within-d.Count, 1)
}

// mayDrawEarly reports whether one unit of a request's count could draw, or warp to a drop, before the next is decided.
func (r *Run) mayDrawEarly(request wire.Request) bool {
	if r.IsBlind || r.Player.Chance.Seed == "" || request.Action != wire.Redeem || request.Count == "" {
		return false
	}
	in := r.Player.Instance(request.Instance)
	if in == nil || in.Content == nil {
		return true
	}
	offer, ok := in.Content.Item(request.Item).(*game.Offer)
	return ok && (offer.Warp > 0 || namesTable(in, offer.Reward, offer.RewardFormulas))
}

func namesTable(in *Instance, reward game.Bundle, formulas game.Formulas) bool {
	for id := range formulas {
		if isTable(in.Content.Item(id)) {
			return true
		}
	}
	return slices.ContainsFunc(reward, func(e game.Entry) bool { return isTable(in.Content.Item(e.ID)) })
}

// checkDraws refuses an action once its rewards could take too many draws.
func (d *decision) checkDraws(reward amount.Map) *wire.Error {
	if len(d.in.Content.Tables) == 0 {
		return nil
	}
	d.mostDraws += (&drawing{run: d.Run, in: d.in}).mostDraws(reward)
	if d.mostDraws > maxDraws {
		return refuse(wire.ErrAtLimit, "this could take more than %d draws, nested ones included", maxDraws)
	}
	return nil
}

// draw returns a reward with what is drawn in place of its tables, and notes that in the event. A blind run
// leaves the tables out.
func (r *Run) draw(e *event.Event, in *Instance, reward amount.Map) amount.Map {
	if len(in.Content.Tables) == 0 {
		return reward
	}
	d := drawing{run: r, in: in}
	d.give(reward)
	e.Drawn = d.drawn
	return d.given
}

// drawing makes the draws of one reward. It changes no player, so every formula sees the same state.
type drawing struct {
	run *Run
	in  *Instance
	// draws and most are by table.
	draws map[string]*Draws
	most  map[string]int64
	// rewards holds each entry's, once it has been worked out.
	rewards map[*game.TableEntry]amount.Map
	count   int
	drawn   map[string][]int
	given   amount.Map
}

func (d *drawing) rewardOf(entry *game.TableEntry) amount.Map {
	d.run.Meter.spend(drawCost)
	if d.rewards == nil {
		d.rewards = map[*game.TableEntry]amount.Map{}
	}
	if _, isKnown := d.rewards[entry]; !isKnown {
		d.rewards[entry] = workOut(d.in, entry.Reward, entry.RewardFormulas)
		d.run.ChargeFormulas()
	}
	return d.rewards[entry]
}

// mostDraws returns how many draws a reward could take, or any number above the limit.
func (d *drawing) mostDraws(reward amount.Map) (most int64) {
	for id, n := range reward {
		def, ok := d.in.Content.Item(id).(*game.Table)
		if !ok {
			continue
		}
		if !has(d.most, id) {
			var nested int64
			for i := range def.Entries {
				nested = max(nested, d.mostDraws(d.rewardOf(&def.Entries[i])))
			}
			put(&d.most, id, 1+nested)
		}
		most += n.UnitsUpTo(maxDraws+1) * d.most[id]
	}
	return min(most, maxDraws+1)
}

func (d *drawing) give(reward amount.Map) {
	for _, id := range slices.Sorted(maps.Keys(reward)) {
		def, ok := d.in.Content.Item(id).(*game.Table)
		if !ok {
			d.given.Add(id, reward[id])
			continue
		}
		for left := reward[id].UnitsUpTo(maxDraws); left > 0 && d.count < maxDraws && !d.run.IsBlind; left-- {
			d.give(d.rewardOf(&def.Entries[d.next(def)]))
		}
	}
}

// next draws one entry.
func (d *drawing) next(def *game.Table) int {
	chance, key := &d.run.Player.Chance, tableKey(d.in.ContentID, def.ID)
	if d.draws[def.ID] == nil {
		put(&d.draws, def.ID, new(chance.Draws[key].editable(def)))
	}
	draws := d.draws[def.ID]
	var total amount.Amount
	for i := range def.Entries {
		total = total.Add(def.Entries[i].Weight)
	}
	d.run.Meter.spend(drawCost + entryCost*len(def.Entries))
	rolled := amount.FromMillionths(chance.roll(key, big.NewInt(draws.Count), total.Millionths()))
	entry := 0
	for ; rolled.Cmp(def.Entries[entry].Weight) >= 0; entry++ {
		rolled = rolled.Sub(def.Entries[entry].Weight)
	}
	entry = withPity(def, *draws, entry)
	draws.add(entry)
	d.count++
	put(&d.drawn, def.ID, append(d.drawn[def.ID], entry))
	return entry
}

// withPity returns the entry that was rolled, unless that would leave too few draws for those that are due.
func withPity(def *game.Table, draws Draws, rolled int) int {
	var due []int
	for i := range def.Entries {
		if def.Entries[i].Within > 0 {
			due = append(due, i)
		}
	}
	slices.SortStableFunc(due, func(a, b int) int { return cmp.Compare(draws.within(def, a), draws.within(def, b)) })
	// If k entries must come within k draws, this draw must be one of them.
	for i, entry := range due {
		isTight := draws.within(def, entry) <= int64(i+1)
		if isTight && slices.Contains(due[:i+1], rolled) {
			return rolled
		}
		if isTight {
			return due[0]
		}
	}
	return rolled
}

func (tables) note(c *change) {
	for id, entries := range c.Drawn {
		key := tableKey(c.in.ContentID, id)
		draws := c.player.Chance.Draws[key].editable(c.in.Content.Item(id).(*game.Table))
		for _, entry := range entries {
			draws.add(entry)
		}
		put(&c.player.Chance.Draws, key, draws)
	}
}

// logTableRenames is for the draws, which the player keeps whether or not an instance is open.
func (r *Run) logTableRenames(next *game.Game) {
	draws := r.Player.Chance.Draws
	for _, content := range next.Contents {
		for _, def := range content.Tables {
			if has(draws, tableKey(content.ID, def.Was)) && !has(draws, tableKey(content.ID, def.ID)) {
				r.emit(event.Event{Type: event.Renamed, Content: content.ID, Item: def.ID, From: def.Was})
			}
		}
	}
}

func (tables) questions(game.Item) []wire.When { return nil }

func shownTables(in *Instance) (shown map[string]wire.Table) {
	for _, def := range in.Content.Tables {
		draws := in.player.Chance.Draws[tableKey(in.ContentID, def.ID)]
		table := wire.Table{Draws: draws.Count}
		for i := range def.Entries {
			if def.Entries[i].Within == 0 {
				continue
			}
			if table.Within == nil {
				table.Within = make([]int64, len(def.Entries))
			}
			table.Within[i] = draws.within(def, i)
		}
		put(&shown, def.ID, table)
	}
	return shown
}

func (tables) show(view *wire.Instance, _ *Player, in *Instance) { view.Tables = shownTables(in) }

func (tables) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	if len(in.Content.Tables) == 0 {
		return t
	}
	return t.Rare("tables", shownTables(in))
}

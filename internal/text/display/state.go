package display

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
)

// State writes a player's whole state.
func State(w io.Writer, s *wire.State) error {
	t := Table(w)
	fmt.Fprintf(t, "%s at %s, version %d, rules %s\n", s.Player, Time(s.At), s.Version, s.Rules)
	if len(s.Balances) > 0 {
		fmt.Fprintf(t, "shared: %s\n", s.Balances.Short())
	}
	if s.Variant != "" {
		fmt.Fprintf(t, "variant: %s of %s\n", s.Variant, s.Experiment)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Data)) {
		fmt.Fprintf(t, "data: %s = %s\n", key, printable(s.Data[key]))
	}
	for _, id := range slices.Sorted(maps.Keys(s.Instances)) {
		instance(t, id, s.Instances[id], s.At)
	}
	return t.Flush()
}

func instance(t io.Writer, id string, in wire.Instance, now int64) {
	presence := "present"
	if in.Away {
		presence = "away, last active " + Span(now-in.LastActivity) + " ago"
	}
	if in.Ends != 0 {
		presence += ", ends in " + Span(in.Ends-now)
	}
	fmt.Fprintf(t, "\n%s (%s)\n  balances: %s\n  earned:   %s\n",
		id, presence, Amounts(in.Balances), Amounts(in.Earned))
	if len(in.Net) > 0 {
		fmt.Fprintf(t, "  a second: %s\n", netChanges(in.Net))
	}
	if len(in.Max) > 0 {
		fmt.Fprintf(t, "  max:      %s\n", in.Max.Short())
	}
	if len(in.Goals) > 0 {
		fmt.Fprintf(t, "  goals:    %s\n", strings.Join(in.Goals, ", "))
	}
	if len(in.LastAbsence) > 0 {
		fmt.Fprintf(t, "  doubling the last absence would give %s\n", in.LastAbsence.Short())
	}
	if !in.PrestigeGain.IsZero() {
		fmt.Fprintf(t, "  a prestige would give %s\n", in.PrestigeGain.Short())
	}
	for _, id := range slices.Sorted(maps.Keys(in.Boosts)) {
		for _, end := range in.Boosts[id].Ends {
			fmt.Fprintf(t, "  boost %s ends in %s\n", id, Span(end-now))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(in.Timers)) {
		finish := ""
		if price := in.Timers[id].Finish; price != nil {
			finish = ", or now for " + Amounts(price)
		}
		fmt.Fprintf(t, "  timer %s ends in %s%s\n", id, Span(in.Timers[id].Ends-now), finish)
	}
	for _, id := range slices.Sorted(maps.Keys(in.Locked)) {
		if lacks := in.Locked[id]; len(lacks) > 0 {
			fmt.Fprintf(t, "  %s is locked: it lacks %s\n", id, lacks.Short())
		} else {
			fmt.Fprintf(t, "  %s is locked by its when\n", id)
		}
	}
	if len(in.AtLimit) > 0 {
		fmt.Fprintf(t, "  these would give nothing now: %s\n", strings.Join(in.AtLimit, ", "))
	}
	shop(t, in)
	offers(t, in, now)
	activeGoals(t, in, now)
}

func netChanges(net map[string]string) string {
	var parts []string
	for _, id := range slices.Sorted(maps.Keys(net)) {
		digits, isFalling := strings.CutPrefix(net[id], "-")
		sign := "+"
		if isFalling {
			sign = "-"
		}
		var size amount.Amount
		if size.UnmarshalText([]byte(digits)) == nil {
			parts = append(parts, sign+size.Short()+" "+id)
		}
	}
	return strings.Join(parts, ", ")
}

func shop(t io.Writer, in wire.Instance) {
	if len(in.Generators) > 0 {
		fmt.Fprint(t, "\n  GENERATOR\tCOUNT\tPAYS\tCYCLE\tSPEED\tNOW\tNEXT COSTS\n")
	}
	for _, id := range byPrice(in.Generators, func(g wire.Generator) amount.Map { return g.Price }) {
		g := in.Generators[id]
		fmt.Fprintf(t, "  %s\t%s\t%s\t%s\t×%s\t%s\t%s\n",
			id, g.Count.Short(), cmp.Or(Turnover(g.Payout, g.Uses), orDash(g.Payout)), Span(g.Cycle), g.Speed.Short(),
			activity(g), orDash(g.Price))
	}
	if len(in.Upgrades) > 0 {
		fmt.Fprint(t, "\n  UPGRADE\tLEVEL\tNEXT COSTS\n")
	}
	for _, id := range byPrice(in.Upgrades, func(u wire.Upgrade) amount.Map { return u.Price }) {
		fmt.Fprintf(t, "  %s\t%d\t%s\n", id, in.Upgrades[id].Level, orDash(in.Upgrades[id].Price))
	}
}

func offers(t io.Writer, in wire.Instance, now int64) {
	if len(in.Offers) > 0 {
		fmt.Fprint(t, "\n  OFFER\tREADY\tLEFT\tCOSTS\tBY ITS FORMULA, GIVES\n")
	}
	for _, id := range slices.Sorted(maps.Keys(in.Offers)) {
		offer, left := in.Offers[id], "-"
		if offer.Left != nil {
			left = strconv.FormatInt(*offer.Left, 10)
		}
		fmt.Fprintf(t, "  %s\t%s\t%s\t%s\t%s\n",
			id, readiness(in, id, now), left, orDash(in.Prices[id]), orDash(in.Rewards[id]))
	}
}

func readiness(in wire.Instance, id string, now int64) string {
	switch offer := in.Offers[id]; {
	case in.Locked[id] != nil:
		return "locked"
	case offer.Ready > now:
		return "in " + Span(offer.Ready-now)
	case offer.Closed || offer.Left != nil && *offer.Left == 0:
		return "no more"
	case offer.Charges != nil:
		return fmt.Sprintf("now ×%d", *offer.Charges)
	}
	return "now"
}

func activeGoals(t io.Writer, in wire.Instance, now int64) {
	if len(in.ActiveGoals) > 0 {
		fmt.Fprint(t, "\n  GOAL\tDONE\tSTARTS OVER\n")
	}
	for _, id := range slices.Sorted(maps.Keys(in.ActiveGoals)) {
		percent, resets := in.ActiveGoals[id].Progress.Times(big.NewInt(100)).Units(), "-"
		if at := in.GoalResets[id]; at != 0 {
			resets = "in " + Span(at-now)
		}
		fmt.Fprintf(t, "  %s\t%d%%\t%s\n", id, percent, resets)
	}
}

// byPrice orders ids as a shop would, cheapest first.
func byPrice[T any](items map[string]T, price func(T) amount.Map) []string {
	total := func(id string) (sum amount.Amount) {
		for _, a := range price(items[id]) {
			sum = sum.Add(a)
		}
		return sum
	}
	ids := slices.Sorted(maps.Keys(items))
	slices.SortStableFunc(ids, func(a, b string) int { return total(a).Cmp(total(b)) })
	return ids
}

func activity(g wire.Generator) string {
	switch {
	case g.Count.IsZero():
		return "-"
	case len(g.Held) > 0:
		return "holds " + g.Held.Short()
	case g.Share != nil:
		return fmt.Sprintf("at %d%%", g.Share.Times(big.NewInt(100)).Units())
	case g.Automated && !g.Running:
		return "stopped"
	case g.Automated:
		return "automated"
	case g.Running:
		return "running"
	}
	return "idle"
}

func orDash(m amount.Map) string {
	if m == nil {
		return "-"
	}
	return Amounts(m)
}

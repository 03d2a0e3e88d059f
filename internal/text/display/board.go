package display

import (
	"fmt"
	"io"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
)

// Board writes the rows of one, and marks the reader's.
func Board(w io.Writer, b *wire.Board) error {
	t := Table(w)
	fmt.Fprintln(t, BoardHeading(b))
	if len(b.Top)+len(b.Around) == 0 {
		return t.Flush()
	}
	fmt.Fprintln(t, "\nRANK\tPLAYER\tNAME\tSCORE")
	isOnTop := func(row wire.Row) bool {
		return slices.ContainsFunc(b.Top, func(other wire.Row) bool { return other.Player == row.Player })
	}
	below := slices.DeleteFunc(slices.Clone(b.Around), isOnTop)
	for i, row := range slices.Concat(b.Top, below) {
		if i == len(b.Top) && i > 0 && len(below) == len(b.Around) && row.Rank > int64(i+1) {
			fmt.Fprintln(t, "…\t\t\t")
		}
		mark := ""
		if b.Own != nil && b.Own.Player == row.Player {
			mark = "  ←"
		}
		fmt.Fprintf(t, "%d\t%s\t%s\t%s%s\n", row.Rank, row.Player, row.Name, row.Score.Short(), mark)
	}
	return t.Flush()
}

// BoardHeading says which round and group of a board is shown.
func BoardHeading(b *wire.Board) string {
	heading := b.Name + ", for all time"
	if b.Ends != 0 {
		heading = fmt.Sprintf("%s, from %s to %s", b.Name, Time(b.Round), Time(b.Ends))
	}
	if b.Final {
		heading += ", final"
	}
	if b.Group != 0 {
		heading += fmt.Sprintf(", group %d of %d", b.Group, b.Groups)
	}
	return heading + ": " + Count(b.Players, "player")
}

// Gifts lists those that can be had.
func Gifts(w io.Writer, gifts []wire.Gift) error {
	t := Table(w)
	if len(gifts) == 0 {
		fmt.Fprintln(t, "No gift can be had now.")
	} else {
		fmt.Fprintln(t, "GIFT\tGIVES\tIN\tEXPIRES\tREASON")
	}
	for _, g := range gifts {
		fmt.Fprintf(t, "%s\t%s\t%s\t%s\t%q\n", g.Name, g.Items.Short(), g.Instance, Time(g.Expires), g.Reason)
	}
	return t.Flush()
}

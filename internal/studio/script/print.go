package script

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// PrintJSON plays the steps and writes one reply a line.
func (s *Simulation) PrintJSON(ctx context.Context, w io.Writer, steps []Step) error {
	encoder := json.NewEncoder(w)
	for _, step := range steps {
		var reply any
		var err error
		if step.Bot != nil {
			reply, err = s.playBot(ctx, step)
		} else {
			reply, err = s.Play(step)
		}
		if err == nil {
			err = encoder.Encode(reply)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PrintTable plays the steps and writes one row for each event, read or refusal.
func (s *Simulation) PrintTable(ctx context.Context, w io.Writer, steps []Step) error {
	table := display.Table(w)
	fmt.Fprintln(table, "LINE\tAT\tPRODUCED\tBALANCES\tWHAT HAPPENED")
	for _, step := range steps {
		if step.Bot != nil {
			played, err := s.playBot(ctx, step)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "%d\t%s\t\t%s\ta bot has played for %s\n", step.Line, duration.Format(played.State.At),
				display.Balances(played.State), display.Count(step.Bot.Days, "day"))
			continue
		}
		step.Request.Quiet = false
		reply, err := s.Play(step)
		if err != nil {
			return err
		}
		s.printRows(table, step, &reply)
	}
	return table.Flush()
}

func (s *Simulation) printRows(table io.Writer, step Step, reply *wire.Reply) {
	now := step.At + s.Player.Skipped
	row := func(at int64, what, produced string, last bool) {
		balances := ""
		if last && reply.State != nil {
			balances = display.Balances(reply.State)
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", step.Line, duration.Format(at), produced, balances, what)
	}
	switch {
	case reply.Error != nil:
		row(now, "refused: "+reply.Error.Error(), "", false)
	case reply.Duplicate:
		row(now, "a repeat, which changes nothing", "", true)
	case reply.Forecast != nil:
		row(now, display.Forecast(step.Request.Item, reply.Forecast, now), "", true)
	case reply.Board != nil && reply.Board.Own != nil:
		row(now, "has "+reply.Board.Own.Score.Short()+" on "+reply.Board.Name, "", true)
	case reply.Board != nil:
		row(now, "is not on "+reply.Board.Name, "", true)
	case reply.Results != nil:
		for i, result := range reply.Results {
			part := wire.Reply{Error: result.Error, Events: result.Events, Duplicate: result.Duplicate}
			if i == len(reply.Results)-1 {
				part.State = reply.State
			}
			s.printRows(table, step, &part)
		}
	case len(reply.Events) == 0:
		row(now, "read the "+string(step.Request.Action), "", true)
	default:
		for i := range reply.Events {
			e := &reply.Events[i]
			row(e.At, display.Event(e), display.Turnover(display.Produced(e), display.Consumed(e)),
				i == len(reply.Events)-1)
			if welcome := display.Welcome(e.Report); welcome != "" {
				fmt.Fprintf(table, "\t\t\t\t%s\n", welcome)
			}
		}
	}
}

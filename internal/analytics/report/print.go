package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/display"
)

func (n Name) label() string {
	if n.Content == "" {
		return n.ID
	}
	return n.Content + "/" + n.ID
}

func (l Lengths) cells() string {
	if l.Count == 0 {
		return "0\t-\t-\t-"
	}
	return fmt.Sprintf("%d\t%s\t%s\t%s", l.Count, display.Span(l.Median), display.Span(l.P90), display.Span(l.Max))
}

// Print writes the figures for people.
func (r *Result) Print(w io.Writer) error {
	t := display.Table(w)
	fmt.Fprintf(t, "Players: %d. Events: %d.\n\nDAY (UTC)\tPLAYERS\tNEW\n", r.Players, r.Events)
	for _, d := range r.Days {
		fmt.Fprintf(t, "%s\t%d\t%d\n", d.Date, d.Players, d.New)
	}
	fmt.Fprint(t, "\nRETENTION\tSHARE\tRETURNED\n")
	for _, d := range r.Retention {
		if d.Cohort == 0 {
			fmt.Fprintf(t, "day %d\t-\ttoo early to tell\n", d.Day)
		} else {
			fmt.Fprintf(t, "day %d\t%.1f%%\t%d of %d\n",
				d.Day, 100*float64(d.Returned)/float64(d.Cohort), d.Returned, d.Cohort)
		}
	}
	fmt.Fprintf(t, "\nLENGTHS\tCOUNT\tMEDIAN\tP90\tMAX\nsessions\t%s\nabsences\t%s\n",
		r.Sessions.cells(), r.Absences.cells())
	for _, c := range r.Currencies {
		fmt.Fprintf(t, "\nCURRENCY %s", c.label())
		if c.AwayShare != nil {
			fmt.Fprintf(t, ", %.1f%% earned while away", 100**c.AwayShare)
		}
		fmt.Fprintln(t)
		for _, f := range c.Sources {
			fmt.Fprintf(t, "+ %s\t%s\n", f.Cause, f.Amount.Short())
		}
		for _, f := range c.Sinks {
			fmt.Fprintf(t, "- %s\t%s\n", f.Cause, f.Amount.Short())
		}
	}
	if len(r.Boosts) > 0 {
		fmt.Fprint(t, "\nBOOST\tPLAYERS\tBOUGHT\tGIVEN\n")
	}
	for _, b := range r.Boosts {
		fmt.Fprintf(t, "%s\t%d\t%s\t%s\n", b.label(), b.Players, b.Bought.Short(), b.Given.Short())
	}
	if len(r.FirstPurchases) > 0 {
		fmt.Fprint(t, "\nTIME TO FIRST PURCHASE\tPLAYERS\tMEDIAN\tP90\tMAX\n")
	}
	for _, p := range r.FirstPurchases {
		fmt.Fprintf(t, "%s\t%s\n", p.label(), p.cells())
	}
	r.printFunnel(t)
	r.printRevenue(t)
	for _, x := range r.Experiments {
		x.print(t)
	}
	return t.Flush()
}

func (r *Result) printRevenue(t io.Writer) {
	if len(r.Revenue) == 0 {
		return
	}
	fmt.Fprintf(t, "\nPayers: %d.\n\nPRODUCT\tPAYERS\tSOLD\tREFUNDED\tGROSS\tREFUNDS\n", r.Payers)
	var gross, refunds amount.Map
	for _, line := range r.Revenue {
		fmt.Fprintf(t, "%s %q\t%d\t%d\t%d\t", line.Store, line.Product, line.Payers, line.Sold, line.Refunded)
		if line.Currency == "" {
			fmt.Fprintln(t, "no price\t-")
			continue
		}
		fmt.Fprintf(t, "%s %s\t%s %[2]s\n", line.Gross, line.Currency, line.Refunds)
		gross.Add(line.Currency, line.Gross)
		refunds.Add(line.Currency, line.Refunds)
	}
	fmt.Fprintf(t, "all\t%d\t\t\t%s\t%s\n", r.Payers, display.Amounts(gross), display.Amounts(refunds))
}

func (x Experiment) print(t io.Writer) {
	var sizes []string
	for _, v := range x.Variants {
		sizes = append(sizes, fmt.Sprintf("%s has %s", v.ID, display.Count(v.Players, "player")))
	}
	fmt.Fprintf(t, "\nExperiment %s: %s. Brackets hold 95%% confidence intervals.\n", x.ID, strings.Join(sizes, ", "))
	fmt.Fprint(t, "\nMETRIC\tVARIANT\tPLAYERS\tVALUE\tAGAINST CONTROL\n")
	for _, metric := range x.Metrics {
		if !slices.ContainsFunc(metric.Estimates, func(e Estimate) bool { return e.Players > 0 }) {
			fmt.Fprintf(t, "%s\t-\t0\ttoo early to tell\t\n", metric.Name)
			continue
		}
		for i, e := range metric.Estimates {
			value := "-"
			if e.Players > 0 {
				value = metric.text("", &e.Figure)
			}
			fmt.Fprintf(t, "%s\t%s\t%d\t%s\t%s\n",
				metric.Name, x.Variants[i].ID, e.Players, value, metric.text("+", e.Difference))
		}
	}
}

// text writes a figure, or nothing for nil. sign is "" or the flag "+".
func (m Metric) text(sign string, f *Figure) string {
	number := func(value float64) string {
		if m.IsShare {
			return fmt.Sprintf("%"+sign+".1f%%", 100*value)
		}
		return fmt.Sprintf("%"+sign+".3f", value)
	}
	switch {
	case f == nil:
		return ""
	case f.Interval == nil:
		return number(f.Value) + " [too few]"
	}
	return fmt.Sprintf("%s [%s, %s]", number(f.Value), number(f.Interval[0]), number(f.Interval[1]))
}

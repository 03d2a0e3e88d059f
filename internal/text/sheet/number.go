package sheet

import (
	"regexp"
	"strings"
)

// notation is how a spreadsheet writes numbers, which depends on its country.
type notation struct {
	// hasPoint and hasComma say that some cell can be read only with that decimal mark.
	hasPoint, hasComma bool
	// hasSemicolons is a hint of decimal commas.
	hasSemicolons bool
}

const exponent = `([eE][+-]?\d+)?$`

var (
	// Each matches a number with its decimal mark, whose thousands may be set off by the other mark or by spaces.
	withPoint = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([,'’\p{Zs}]\d{3})+)(\.\d+)?` + exponent)
	withComma = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([.'’\p{Zs}]\d{3})+)(,\d+)?` + exponent)
	grouping  = regexp.MustCompile(`[,.'’\p{Zs}]`)
)

func (r *reader) notationOf(rows [][]cell, separator rune) notation {
	n := notation{hasSemicolons: separator == ';'}
	for _, row := range rows {
		for i, c := range row[:min(len(row), len(r.columns))] {
			if column := r.columns[i]; column.isUsed() && !column.isText() && column.path[0].key != "meta" {
				point, comma := withPoint.MatchString(c.text), withComma.MatchString(c.text)
				n.hasPoint, n.hasComma = n.hasPoint || point && !comma, n.hasComma || comma && !point
			}
		}
	}
	return n
}

// plain returns a cell that is a number as a game file has it, and any other as it is.
func (r *reader) plain(c cell) string {
	point, comma, n := withPoint.MatchString(c.text), withComma.MatchString(c.text), r.numbers
	byPoint, byComma := ungrouped(c.text, "."), ungrouped(c.text, ",")
	switch {
	case !point && !comma:
		return c.text
	case !comma, byPoint == byComma:
		return byPoint
	case !point, n.hasComma && !n.hasPoint:
		return byComma
	case n.hasPoint && !n.hasComma, !n.hasComma && !n.hasSemicolons && strings.Contains(c.text, "."):
		return byPoint
	}
	r.failf(c, "%s may mean %s or %s, and the table's other numbers do not say which; "+
		"write thousands with no separator, and a fraction with a fourth decimal", c.text, byPoint, byComma)
	return byPoint
}

func ungrouped(number, mark string) string {
	whole, fraction, isFraction := strings.Cut(number, mark)
	whole = grouping.ReplaceAllString(whole, "")
	if !isFraction {
		return whole
	}
	return whole + "." + fraction
}

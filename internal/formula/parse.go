package formula

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/internal/text/ident"
)

// Mistake is the first thing that is wrong with a formula.
type Mistake struct {
	// Offset is in bytes of the text.
	Offset int
	Cause  string
}

// Is reports whether a value of the game file is meant as a formula.
func Is(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "=") }

// Parse reads a text for which Is holds. It does not check the names.
func Parse(text string) (f *Formula, mistake *Mistake) {
	if len(text) > MaxLength {
		return nil, &Mistake{0, fmt.Sprintf("a formula has at most %d characters; this has %d", MaxLength, len(text))}
	}
	defer func() {
		cause := recover()
		if mistake, _ = cause.(*Mistake); cause != nil && mistake == nil {
			panic(cause)
		}
	}()
	p := &parser{source: text, token: token{symbolToken, "=", strings.Index(text, "=")}}
	p.take()
	root := p.or()
	if p.is(",") {
		p.fail("a comma only parts a list: write 1.5 for a fraction, and 1500 or 1_500 for thousands")
	}
	if p.token.kind != endToken {
		p.fail("expected an operator or the end, not %s", p.found())
	}
	return &Formula{root: root, reads: p.reads, text: p.layout.String()}, nil
}

// parser descends from the loosest operator to the tightest. A mistake unwinds it with a panic.
type parser struct {
	source string
	token  token
	depth  int
	reads  []Read
	// layout is the tokens so far, evenly spaced.
	layout strings.Builder
}

func (p *parser) failAt(offset int, format string, args ...any) {
	panic(&Mistake{offset, fmt.Sprintf(format, args...)})
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.token.offset, format, args...) }

func (p *parser) found() string {
	if p.token.kind == endToken {
		return "the end of the formula"
	}
	return fmt.Sprintf("%.40q", p.token.text)
}

func (p *parser) is(text string) bool { return p.token.text == text }

func (p *parser) take() token { return p.takeSpaced("", "") }

func (p *parser) takeSpaced(before, after string) token {
	taken := p.token
	p.layout.WriteString(before + taken.text + after)
	p.scan()
	return taken
}

func (p *parser) expect(text string) {
	if !p.is(text) {
		p.fail("expected %s, not %s", text, p.found())
	}
	p.take()
}

// nested parses something that may contain itself.
func (p *parser) nested(parse func() *node) *node {
	p.depth++
	if p.depth > MaxDepth {
		p.fail("a formula nests at most %d deep", MaxDepth)
	}
	inner := parse()
	p.depth--
	return inner
}

var (
	ors         = map[string]operator{"or": or}
	ands        = map[string]operator{"and": and}
	comparisons = map[string]operator{"<": below, "<=": atMost, ">": above, ">=": atLeast, "==": equal, "!=": unequal}
	sums        = map[string]operator{"+": plus, "-": minus}
	products    = map[string]operator{"*": times, "/": over}
)

// series parses operands with operators between them, which group to the left.
func (p *parser) series(operators map[string]operator, operand func() *node) *node {
	left := operand()
	for {
		op, found := operators[p.token.text]
		if !found {
			return left
		}
		p.takeSpaced(" ", " ")
		left = &node{operator: op, operands: []*node{left, operand()}}
	}
}

func (p *parser) or() *node      { return p.series(ors, p.and) }
func (p *parser) and() *node     { return p.series(ands, p.not) }
func (p *parser) sum() *node     { return p.series(sums, p.product) }
func (p *parser) product() *node { return p.series(products, p.signed) }

func (p *parser) not() *node {
	if !p.is("not") {
		return p.comparison()
	}
	p.takeSpaced("", " ")
	return &node{operator: not, operands: []*node{p.nested(p.not)}}
}

func (p *parser) comparison() *node {
	left := p.sum()
	op, found := comparisons[p.token.text]
	if !found {
		return left
	}
	p.takeSpaced(" ", " ")
	right := p.sum()
	if _, again := comparisons[p.token.text]; again {
		p.fail("comparisons do not chain: write a < b and b < c")
	}
	return &node{operator: op, operands: []*node{left, right}}
}

func (p *parser) signed() *node {
	switch {
	case p.is("+"):
		p.take()
		return p.nested(p.signed)
	case p.is("-"):
		p.take()
		return &node{operator: negative, operands: []*node{p.nested(p.signed)}}
	}
	base := p.operand()
	if !p.is("^") {
		return base
	}
	p.takeSpaced(" ", " ")
	return &node{operator: raised, operands: []*node{base, p.nested(p.signed)}}
}

var keywords = []string{"and", "or", "not"}

func (p *parser) operand() *node {
	switch kind := p.token.kind; {
	case kind == numberToken:
		value := p.number(p.token)
		p.take()
		return &node{operator: literal, value: value}
	case kind == bracedToken, kind == nameToken && !slices.Contains(keywords, p.token.text):
		return p.named(p.take())
	case p.is("["):
		return p.lookup()
	case !p.is("("):
		p.fail("expected a number, a name or (, not %s", p.found())
	}
	p.take()
	inner := p.nested(p.or)
	p.expect(")")
	return inner
}

func (p *parser) lookup() *node {
	p.take()
	table := p.list("]")
	if !p.is("[") {
		p.fail("a table needs an index, as in [2, 5, 10][n]")
	}
	p.take()
	index := p.nested(p.or)
	p.expect("]")
	return &node{operator: lookup, operands: append([]*node{index}, table...)}
}

func (p *parser) list(closer string) []*node {
	entries := []*node{p.nested(p.or)}
	for p.is(",") {
		p.takeSpaced("", " ")
		entries = append(entries, p.nested(p.or))
	}
	p.expect(closer)
	return entries
}

// named parses what begins with a name, which has been taken.
func (p *parser) named(name token) *node {
	switch {
	case name.kind == nameToken && p.is("("):
		return p.call(name)
	case name.text == "n":
		return p.reading(Read{N, "", name.offset})
	case name.text == "streak":
		return p.reading(Read{Streak, "", name.offset})
	}
	return p.reading(Read{Quantity, p.id(name), name.offset})
}

func (p *parser) reading(read Read) *node {
	p.reads = append(p.reads, read)
	return &node{operator: reading, read: read}
}

// function is one that takes numbers. With no arity, it takes any number of them.
type function struct {
	operator operator
	arity    int
}

var (
	functions = map[string]function{
		"floor": {floor, 1}, "ceil": {ceil, 1}, "sqrt": {sqrt, 1}, "log10": {log10, 1},
		"min": {least, 0}, "max": {greatest, 0}, "if": {choice, 3},
	}
	// readers are the functions that take an id.
	readers = map[string]Kind{"bought": Bought, "earned": Earned, "run": Run, "rate": Rate}
)

func (p *parser) call(name token) *node {
	p.take()
	if kind, isReader := readers[name.text]; isReader {
		return p.readerCall(name, kind)
	}
	called, isKnown := functions[name.text]
	if !isKnown {
		known := slices.AppendSeq(slices.Collect(maps.Keys(functions)), maps.Keys(readers))
		slices.Sort(known)
		hint := ident.Suggest(name.text, slices.Values(known))
		if hint == "" {
			hint = fmt.Sprintf("; the functions are %v", known)
		}
		p.failAt(name.offset, "unknown function %.70q%s", name.text, hint)
	}
	operands := p.list(")")
	if called.arity != 0 && len(operands) != called.arity {
		p.failAt(name.offset, "%s takes %d, not %d, values", name.text, called.arity, len(operands))
	}
	return &node{operator: called.operator, operands: operands}
}

func (p *parser) readerCall(name token, kind Kind) *node {
	argument := p.token
	if argument.kind != nameToken && argument.kind != bracedToken {
		p.fail("%s takes an id, not %s", name.text, p.found())
	}
	p.take()
	if p.is("-") {
		p.failAt(argument.offset, "%s takes one id; write braces around an id that has a -", name.text)
	}
	p.expect(")")
	return p.reading(Read{kind, p.id(argument), argument.offset})
}

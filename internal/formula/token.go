package formula

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idlewell/idlewell/internal/text/ident"
)

type tokenKind int

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	// bracedToken is a name in braces, which is never a keyword or a function.
	bracedToken
	symbolToken
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

var (
	numberSyntax = regexp.MustCompile(`^(\d+(_\d+)*(\.(\d+(_\d+)*)?)?|\.\d+(_\d+)*)([eE][+-]?\d+)?`)
	nameSyntax   = regexp.MustCompile(`^\w+`)
	bracedSyntax = regexp.MustCompile(`^\{[^{}]*\}`)
	symbolSyntax = regexp.MustCompile(`^(<=|>=|==|!=|[-+*/^<>()\[\],])`)
)

// habits holds what other languages and word processors write, and ours in its place.
var habits = [][2]string{
	{"**", "^"}, {"<>", "!="}, {"=>", ">="}, {"=<", "<="}, {"&&", "and"}, {"||", "or"}, {";", ","}, {"×", "*"},
	{"÷", "/"}, {"−", "-"}, {"–", "-"}, {"≥", ">="}, {"≤", "<="}, {"≠", "!="},
}

// scan makes the token that follows the present one the present one.
func (p *parser) scan() {
	rest := strings.TrimLeftFunc(p.source[p.token.offset+len(p.token.text):], unicode.IsSpace)
	offset := len(p.source) - len(rest)
	for _, habit := range habits {
		if strings.HasPrefix(rest, habit[0]) {
			p.failAt(offset, "write %s in place of %s", habit[1], habit[0])
		}
	}
	for kind, syntax := range []*regexp.Regexp{
		numberToken: numberSyntax, nameToken: nameSyntax, bracedToken: bracedSyntax, symbolToken: symbolSyntax,
	} {
		if syntax == nil {
			continue
		}
		if text := syntax.FindString(rest); text != "" {
			p.token = token{tokenKind(kind), text, offset}
			return
		}
	}
	if rest != "" {
		p.refuseCharacter(rest, offset)
	}
	p.token = token{endToken, "", offset}
}

func (p *parser) refuseCharacter(rest string, offset int) {
	character, _ := utf8.DecodeRuneInString(rest)
	switch character {
	case '=':
		p.failAt(offset, "write == to compare")
	case '!':
		p.failAt(offset, "write not in place of !")
	case '%':
		p.failAt(offset, "there is no %%: write 0.05 for 5%%, and a - b * floor(a / b) for a remainder")
	case '{':
		p.failAt(offset, "this { has no }")
	}
	p.failAt(offset, "%q cannot stand in a formula", character)
}

// number returns the value of a number's token.
func (p *parser) number(t token) Number {
	const maxExponent = 3000
	if word := nameSyntax.FindString(p.source[t.offset+len(t.text):]); word != "" {
		p.failAt(t.offset,
			"%.40q is not a number; write * to multiply, and braces around an id that begins with a digit",
			t.text+word)
	}
	text := strings.ReplaceAll(strings.ToLower(t.text), "_", "")
	_, exponentText, _ := strings.Cut(text, "e")
	exponent, _ := strconv.Atoi(exponentText) // none gives 0, and one out of range the nearest in range
	if exponent < -maxExponent || exponent > maxExponent {
		p.failAt(t.offset, "a number's exponent must be from -%d to %[1]d", maxExponent)
	}
	value, _ := new(big.Rat).SetString(text) // the syntax is checked
	if value.IsInt() {
		return Number{value.Num(), bigOne}
	}
	return Ratio(value)
}

// id returns the id that a name's token stands for.
func (p *parser) id(t token) string {
	id := strings.TrimSpace(strings.Trim(t.text, "{}"))
	if err := ident.Check(id); err != nil {
		p.failAt(t.offset, "%v", err)
	}
	return id
}

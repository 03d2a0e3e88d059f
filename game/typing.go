package game

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/internal/text/mistake"
)

var (
	// quotedOrComment matches what may hold any character.
	quotedOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|'[^']*'|(^|\s)#.*`)
	slashComment    = regexp.MustCompile(`(^|[\s,{}\[\]])(//|/\*)`)
	tabIndentation  = regexp.MustCompile(`^ *\t\s*\S`)
	// bareFormula matches a formula that YAML would cut up, in a line with { } or [ ] around it.
	bareFormula = regexp.MustCompile(`[{\[].*?:\s+(=[^,{}\[\]]*(\([^)]*,|[\[{]))`)
	curlyQuote  = regexp.MustCompile(`:\s+([“”„‘’]\s*=)`)
	oddSpace    = regexp.MustCompile("[\u00a0\u2007\u202f\u3000\u200b]")
)

// explainTyping is for a file that has mistakes. If it was typed in a way that
// causes any number of misleading ones, it returns that one cause. It looks only at the lines that are suspect.
func explainTyping(
	name string, source []byte, isSuspect func(line int) bool, faults ...func(line []byte) (offset int, cause string),
) error {
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	if bytes.HasPrefix(bytes.TrimSpace(source), []byte("{")) { // JSON may be indented with tabs
		source = bytes.ReplaceAll(source, []byte("\t"), []byte(" "))
	}
	for i, line := range bytes.Split(source, []byte("\n")) {
		if !isSuspect(i + 1) {
			continue
		}
		bare := quotedOrComment.ReplaceAllFunc(line, func(text []byte) []byte {
			if text[0] != '"' && text[0] != '\'' {
				return nil
			}
			return bytes.Repeat([]byte("_"), utf8.RuneCount(text))
		})
		for _, fault := range faults {
			if offset, cause := fault(bare); cause != "" {
				found := mistake.List{File: name}
				found.Add(i+1, utf8.RuneCount(bare[:offset])+1, cause)
				return found.Err()
			}
		}
	}
	return nil
}

func tabFault(line []byte) (offset int, cause string) {
	if !tabIndentation.Match(line) {
		return 0, ""
	}
	return bytes.IndexByte(line, '\t'), "this line is indented with a tab; YAML needs spaces"
}

func typingFault(line []byte) (offset int, cause string) {
	if match := slashComment.FindSubmatchIndex(line); match != nil {
		return match[4], "a comment cannot begin with // or /* here; begin it with #, or remove it"
	}
	if match := oddSpace.FindIndex(line); match != nil {
		space, _ := utf8.DecodeRune(line[match[0]:])
		const why = "this is a no-break space or the like (%U), as pasted from a page; type a plain space"
		return match[0], fmt.Sprintf(why, space)
	}
	return 0, ""
}

func formulaFault(line []byte) (offset int, cause string) {
	if match := curlyQuote.FindSubmatchIndex(line); match != nil {
		return match[2], `this is a curly quote, as pasted from a page; type a plain "`
	}
	if match := bareFormula.FindSubmatchIndex(line); match != nil {
		return match[2], "put this formula in quotes, or YAML takes its commas and brackets for its own"
	}
	return 0, ""
}

// joinCommas undoes what YAML makes of {cash: 51,840}, which is two keys. The value then gets the message about commas.
func joinCommas(mapping *yaml.Node) (content []*yaml.Node) {
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		last := len(content) - 1
		isRest := i > 0 && mapping.Style == yaml.FlowStyle && isNull(value) && value.Value == "" &&
			key.Value != "" && isDigit(key.Value[0]) &&
			content[last].Kind == yaml.ScalarNode && content[last].Value != "" && isDigit(content[last].Value[0])
		if !isRest {
			content = append(content, key, value)
			continue
		}
		joined := *content[last]
		joined.Value += "," + key.Value
		content[last] = &joined
	}
	return content
}

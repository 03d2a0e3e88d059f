package mistake

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"
)

var (
	// quotedOrComment matches what may hold any character.
	quotedOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|'[^']*'|(^|\s)#.*`)
	slashComment    = regexp.MustCompile(`(^|[\s,{}\[\]])(//|/\*)`)
	tabIndentation  = regexp.MustCompile(`^ *\t\s*\S`)
	oddSpace        = regexp.MustCompile("[\u00a0\u2007\u202f\u3000\u200b]")
)

// ExplainTyping is for a YAML file that has mistakes. If it was typed in a way that
// causes any number of misleading ones, it returns that one cause. It looks only at the lines that are suspect.
func ExplainTyping(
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
				found := List{File: name}
				found.Add(i+1, utf8.RuneCount(bare[:offset])+1, cause)
				return found.Err()
			}
		}
	}
	return nil
}

// TabFault finds a line that is indented with one.
func TabFault(line []byte) (offset int, cause string) {
	if !tabIndentation.Match(line) {
		return 0, ""
	}
	return bytes.IndexByte(line, '\t'), "this line is indented with a tab; YAML needs spaces"
}

// TypingFault finds the comments of other languages, and spaces that only look plain.
func TypingFault(line []byte) (offset int, cause string) {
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

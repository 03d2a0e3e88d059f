package game

import (
	"regexp"

	"go.yaml.in/yaml/v4"
)

var (
	// bareFormula matches a formula that YAML would cut up, in a line with { } or [ ] around it.
	bareFormula = regexp.MustCompile(`[{\[].*?:\s+(=[^,{}\[\]]*(\([^)]*,|[\[{]))`)
	curlyQuote  = regexp.MustCompile(`:\s+([“”„‘’]\s*=)`)
)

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

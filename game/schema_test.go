package game

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

func compileSchema(t *testing.T) *jsonschema.Schema {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(Schema))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("game.schema.json", document))
	schema, err := compiler.Compile("game.schema.json")
	require.NoError(t, err)
	return schema
}

// The loader answers an unknown key with those that it knows. So this puts one
// in every place that the schema describes, and compares the answer.
func TestSchemaHasTheLoadersKeys(t *testing.T) {
	answer := regexp.MustCompile(`unknown key "zzzzzzzzzzzz"; the keys here are \[(.*)\]`)
	var walk func(s *jsonschema.Schema, before, after string)
	walk = func(s *jsonschema.Schema, before, after string) {
		for _, part := range s.AllOf {
			walk(part, before, after)
		}
		if s.Ref != nil {
			walk(s.Ref, before, after)
		}
		if s.Ref != nil || len(s.AllOf) > 0 {
			return
		}
		if entry, ok := s.Items.(*jsonschema.Schema); ok {
			walk(entry, before+"[", "]"+after)
			return
		}
		if value, ok := s.AdditionalProperties.(*jsonschema.Schema); ok {
			walk(value, before+"{x: ", "}"+after)
			return
		}
		_, err := Parse("g", []byte(before+"{zzzzzzzzzzzz: 1}"+after))
		require.Error(t, err)
		var known []string
		if match := answer.FindStringSubmatch(err.Error()); match != nil {
			known = strings.Fields(match[1])
		}
		assert.ElementsMatch(t, known, slices.Collect(maps.Keys(s.Properties)), "at %s", before)
		for key, value := range s.Properties {
			assert.NotEmpty(t, value.Description, "%s at %s", key, before)
			walk(value, before+"{"+key+": ", "}"+after)
		}
	}
	walk(compileSchema(t), "", "")
}

func asJSON(t *testing.T, source []byte) any {
	var value any
	require.NoError(t, yaml.Unmarshal(source, &value))
	text, err := json.Marshal(value)
	require.NoError(t, err)
	value, err = jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	return value
}

func TestSchemaAcceptsEveryGame(t *testing.T) {
	schema := compileSchema(t)
	cases, err := filepath.Glob("../internal/studio/script/testdata/cases/*/game.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, file := range append(cases, shippedGames(t)...) {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NoError(t, schema.Validate(asJSON(t, source)), file)
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	schema := compileSchema(t)
	for _, edit := range [][2]string{
		{"growth:", "grwoth:"}, {"cycle: 600ms", "cycle: 600"}, {"mode: collect", "mode: tap"}, {"game: fixed", ""},
		{"rate: 0.5", "rate: -1"},
	} {
		assert.Error(t, schema.Validate(asJSON(t, []byte(strings.Replace(fixed, edit[0], edit[1], 1)))), edit[1])
	}
}

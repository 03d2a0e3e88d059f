package release

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// private stands for the name of a type that no program can name, so it may be renamed and moved.
const private = "(private)"

// jsonObjects returns a line for each struct with JSON fields: the name of its type, and theirs.
// In asPromised, only the types of public packages are named.
func jsonObjects(t *testing.T, tree fs.FS) (named, asPromised []string) {
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"node_modules", "testdata", ".git"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(file) != ".go", strings.HasSuffix(file, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(tree, file)
		require.NoError(t, err)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.SkipObjectResolution)
		require.NoError(t, err)
		names := map[ast.Node]string{}
		for node := range ast.Preorder(parsed) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				names[spec.Type] = spec.Name.Name
			}
			fields := jsonFields(node)
			if fields == "" {
				continue
			}
			name := names[node]
			if !token.IsExported(name) {
				name = private
			}
			named = append(named, name+" "+fields)
			if !isPublic(file) {
				name = private
			}
			asPromised = append(asPromised, name+" "+fields)
		}
		return nil
	})
	require.NoError(t, err)
	return named, asPromised
}

func jsonFields(node ast.Node) string {
	object, ok := node.(*ast.StructType)
	if !ok {
		return ""
	}
	var names []string
	for _, field := range object.Fields.List {
		if field.Tag == nil {
			continue
		}
		tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
		if name, _, _ := strings.Cut(tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// lostObjects returns the released objects of which no present one has every field.
func lostObjects(released, present []string) []string {
	return slices.DeleteFunc(slices.Clone(released), func(line string) bool {
		old := strings.Fields(line)
		return slices.ContainsFunc(present, func(line string) bool {
			current := strings.Fields(line)
			return (old[0] == private || old[0] == current[0]) && len(Missing(old[1:], current[1:])) == 0
		})
	})
}

func TestJSONFieldsKeepTheirPromise(t *testing.T) {
	named, asPromised := jsonObjects(t, os.DirFS(root))
	assert.Empty(t, lostObjects(Facts(t, "testdata/json.txt", asPromised), named))
}

func TestARenamedJSONFieldIsCaught(t *testing.T) {
	source, err := os.ReadFile(root + "/client/wire/error.go")
	require.NoError(t, err)
	objects := func(source string) []string {
		named, _ := jsonObjects(t, fstest.MapFS{"client/wire/error.go": {Data: []byte(source)}})
		return named
	}
	broken := strings.Replace(string(source), `json:"missing,`, `json:"lacking,`, 1)
	assert.Equal(t, []string{"Error code index message missing"}, lostObjects(objects(string(source)), objects(broken)))
}

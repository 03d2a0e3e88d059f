package release

import (
	"bytes"
	"compress/gzip"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/idlewell/idlewell"
	root   = "../../.."
)

func isPublic(path string) bool {
	folders := strings.Split(path, "/")
	return !slices.Contains(folders, "internal") && !slices.Contains(folders, "cmd") &&
		!slices.Contains(folders, "examples")
}

// present loads the module's packages, with some files replaced.
func present(t *testing.T, overlay map[string][]byte) map[string]*types.Package {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: root, Overlay: overlay}
	loaded, err := packages.Load(config, "./...")
	require.NoError(t, err)
	byPath := map[string]*types.Package{}
	for _, p := range loaded {
		if overlay == nil {
			require.Empty(t, p.Errors)
		}
		byPath[p.PkgPath] = p.Types
	}
	return byPath
}

func record(t *testing.T, current map[string]*types.Package) {
	require.NoError(t, os.RemoveAll("testdata/api"))
	require.NoError(t, os.Mkdir("testdata/api", 0o755))
	for path, p := range current {
		if !isPublic(path) {
			continue
		}
		var data bytes.Buffer
		zip := gzip.NewWriter(&data)
		require.NoError(t, gcexportdata.Write(zip, nil, p)) // with no file set, it names no source file
		require.NoError(t, zip.Close())
		name := strings.ReplaceAll(strings.TrimPrefix(path, module+"/"), "/", "-") + ".gz"
		require.NoError(t, os.WriteFile(filepath.Join("testdata/api", name), data.Bytes(), 0o644))
	}
}

func released(t *testing.T) (all []*types.Package) {
	files, err := os.ReadDir("testdata/api")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join("testdata/api", file.Name()))
		require.NoError(t, err)
		path := module + "/" + strings.ReplaceAll(strings.TrimSuffix(file.Name(), ".gz"), "-", "/")
		zip, err := gzip.NewReader(bytes.NewReader(data))
		require.NoError(t, err)
		p, err := gcexportdata.Read(zip, token.NewFileSet(), map[string]*types.Package{}, path)
		require.NoError(t, err)
		all = append(all, p)
	}
	return all
}

func incompatible(old, current *types.Package) (messages []string) {
	for _, change := range apidiff.Changes(old, current).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

// breaks lists what a program that was written against the release would miss.
func breaks(t *testing.T, current map[string]*types.Package) (messages []string) {
	aliased := map[string]bool{}
	for _, p := range slices.AppendSeq(released(t), maps.Values(current)) {
		noteAliases(aliased, p)
	}
	for _, old := range released(t) {
		if current[old.Path()] == nil {
			messages = append(messages, old.Path()+": removed")
			continue
		}
		found := incompatible(old, current[old.Path()])
		found = append(found, behindAliases(old, current)...)
		for _, message := range found {
			if !isOnlyMoved(message, aliased) {
				messages = append(messages, old.Name()+"."+message)
			}
		}
	}
	return messages
}

// behindAliases compares the types that have moved to another package, which apidiff matches by name alone.
func behindAliases(old *types.Package, current map[string]*types.Package) (messages []string) {
	for _, name := range old.Scope().Names() {
		alias, ok := current[old.Path()].Scope().Lookup(name).(*types.TypeName)
		if !ok || !alias.Exported() || !alias.IsAlias() {
			continue
		}
		moved, ok := types.Unalias(alias.Type()).(*types.Named)
		if !ok || moved.Obj().Pkg().Path() == old.Path() {
			continue
		}
		for _, message := range incompatible(old, current[moved.Obj().Pkg().Path()]) {
			subject := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune("(*).:", r) })[0]
			if subject == name {
				messages = append(messages, message)
			}
		}
	}
	return messages
}

var qualifiedName = regexp.MustCompile(`(` + regexp.QuoteMeta(module) + `[\w/]*)\.(\w+)`)

// noteAliases notes both names of each public alias.
func noteAliases(aliased map[string]bool, p *types.Package) {
	for _, name := range p.Scope().Names() {
		if alias, ok := p.Scope().Lookup(name).Type().(*types.Alias); ok && isPublic(p.Path()) {
			aliased[p.Path()+"."+name], aliased[types.Unalias(alias).String()] = true, true
		}
	}
}

// isOnlyMoved reports whether a change of type is none, as a public alias leads to where the type now lives.
func isOnlyMoved(message string, aliased map[string]bool) bool {
	message = qualifiedName.ReplaceAllStringFunc(message, func(name string) string {
		if aliased[name] {
			return name[strings.LastIndex(name, ".")+1:]
		}
		return name
	})
	_, change, _ := strings.Cut(message, ": changed from ")
	from, to, isChange := strings.Cut(change, " to ")
	return isChange && from == to
}

func TestTheGoAPIKeepsItsPromise(t *testing.T) {
	current := present(t, nil)
	if *Recording {
		record(t, current)
	}
	assert.Empty(t, breaks(t, current))
}

func TestABreakOfTheGoAPIIsCaught(t *testing.T) {
	overlay := map[string][]byte{}
	plant := func(file, old, broken string) {
		path, err := filepath.Abs(filepath.Join(root, file))
		require.NoError(t, err)
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(source), old)
		overlay[path] = bytes.Replace(source, []byte(old), []byte(broken), 1)
	}
	plant("client/signin.go", "func SignIn(game, player string,", "func SignIn(game, player, device string,")
	plant("internal/rules/currency.go", "func (p *Player) Balance(", "func (p *Player) balance(")
	found := strings.Join(breaks(t, present(t, overlay)), "\n")
	assert.Contains(t, found, "client.SignIn: changed")
	assert.Contains(t, found, "projector.(*Player).Balance: removed")
}

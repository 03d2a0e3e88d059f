package game

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/idlewell/idlewell/internal/text/mistake"
	"github.com/idlewell/idlewell/internal/text/sheet"
)

const maxIncludes = 256

// Files lists the game file at path and those that it includes, as far as its mistakes let them be found.
// Some of them may not exist.
func Files(path string) []string {
	source, err := readBounded(os.Open(path))
	if err != nil {
		return []string{path}
	}
	return assemble(path, source).files
}

func readBounded(file *os.File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// assembly is a game file with all that it includes. Its lines count through the files, one after another.
type assembly struct {
	folder string
	// root has no aliases, merge keys or includes. It is nil if the first file cannot be read.
	root *yaml.Node
	// texts has an entry for each of the mistakes' parts.
	texts    [][]byte
	mistakes *mistake.List
	// unreadable holds what is wrong with single files.
	unreadable []error
	files      []string
	// open lists the files that are being read, outermost first.
	open        []string
	lines, size int
}

func assemble(file string, source []byte) *assembly {
	a := &assembly{folder: filepath.Dir(file), mistakes: new(mistake.List), files: []string{file}}
	a.root = a.read(filepath.Base(file), file, source, inGame)
	return a
}

func (a *assembly) hasIncludes() bool { return len(a.files) > 1 || a.mistakes.Err() != nil }

// read returns the keys of a file, whose name is from the game's folder.
func (a *assembly) read(name, shown string, source []byte, at level) *yaml.Node {
	mistakes := &mistake.List{File: shown}
	isIncluded := len(a.open) > 0
	ifEmpty := ifGameIsEmpty
	if isIncluded {
		ifEmpty = ifIncludeIsEmpty
	}
	var root node
	if isTableFile(name) && isIncluded {
		source, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), source) // neither decoder fails
		source = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(source)))
		root = node{Node: sheet.Read(string(source), mistakes), key: "the table", mistakes: mistakes}
	} else if root, _ = readDocument(source, ifEmpty, mistakes); !root.present() {
		a.unreadable = append(a.unreadable, explainUnreadable(source, mistakes))
		return nil
	}
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	f := flattener{assembly: a, name: name, offset: a.lines}
	a.mistakes.Parts = append(a.mistakes.Parts, mistake.Part{File: shown, After: a.lines})
	a.texts, a.lines = append(a.texts, source), a.lines+bytes.Count(source, []byte("\n"))+1
	a.open = append(a.open, name)
	keys := f.mapping(root, at)
	a.open = a.open[:len(a.open)-1]
	a.unreadable = append(a.unreadable, mistakes.Err())
	return keys
}

func isTableFile(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".txt"}, strings.ToLower(path.Ext(name)))
}

// include returns the keys of the file that another names, or nil.
func (a *assembly) include(from, written string, at level) (*yaml.Node, error) {
	written = strings.ReplaceAll(written, `\`, "/")
	name := path.Join(path.Dir(from), written)
	shown := filepath.Join(a.folder, name)
	switch {
	case path.IsAbs(written) || strings.Contains(written, ":") || !filepath.IsLocal(name):
		return nil, errors.New("it is outside the game's folder")
	case slices.Contains(a.open, name):
		return nil, fmt.Errorf("that makes a loop: %s", strings.Join(append(a.open, name), " includes "))
	case len(a.files) > maxIncludes:
		return nil, fmt.Errorf("a game has at most %d includes", maxIncludes)
	case slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, strings.ToLower(path.Ext(name))):
		return nil, errors.New("save the sheet as CSV UTF-8, and include that")
	case isTableFile(name) && at != inSection:
		return nil, errors.New("a table holds items of one kind, so include it under a key such as generators")
	}
	a.files = append(a.files, shown)
	source, err := a.readWithin(name)
	if err != nil {
		return nil, err
	}
	if a.size += len(source); a.size > maxFileSize {
		return nil, errors.New("the included files are above the limit of 512 KiB")
	}
	return a.read(name, shown, source, at), nil
}

// readWithin follows no link out of the game's folder.
func (a *assembly) readWithin(name string) ([]byte, error) {
	folder, err := os.OpenRoot(a.folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }() // it is only read
	info, err := folder.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no %s", filepath.Join(a.folder, name))
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	}
	return readBounded(folder.Open(name))
}

// parse checks the game where its parts are written. What it returns is read from the one file that will be stored.
func (a *assembly) parse(as reading) (*Game, error) {
	if err := errors.Join(errors.Join(a.unreadable...), a.mistakes.Err()); err != nil {
		return nil, err
	}
	root := node{Node: a.root, key: "the file", mistakes: a.mistakes, isStored: as == asStored}
	checked, err := parseRoot(root, bytes.Join(a.texts, []byte("\n")))
	if err != nil {
		return nil, a.explainTyping(err)
	}
	source, err := selfContained(a.root)
	if err != nil {
		return nil, err
	}
	if len(source) > maxFileSize {
		return nil, fmt.Errorf("%s:1:1: with its includes, the game is above the limit of 512 KiB", a.files[0])
	}
	g, err := parse(a.files[0]+", with its includes", source, asStored)
	if err == nil {
		g.Warnings = checked.Warnings
	}
	return g, err
}

func (a *assembly) explainTyping(mistakes error) error {
	for i, part := range a.mistakes.Parts {
		isSuspect := func(line int) bool { return !isTableFile(part.File) && a.mistakes.IsOnLine(part.After+line) }
		err := mistake.ExplainTyping(part.File, a.texts[i], isSuspect, mistake.TypingFault, formulaFault)
		if err != nil {
			return err
		}
	}
	return mistakes
}

// selfContained writes a game as YAML, with each item on a line.
func selfContained(root *yaml.Node) ([]byte, error) {
	const itemDepth = 4
	var style func(n *yaml.Node, depth int) (hasGap bool)
	style = func(n *yaml.Node, depth int) (hasGap bool) {
		for _, child := range n.Content {
			hasGap = style(child, depth+1) || hasGap
		}
		// Within braces, a key with no value would be written with an empty text.
		if n.Kind != yaml.ScalarNode && depth >= itemDepth && !hasGap {
			n.Style = yaml.FlowStyle
		}
		return hasGap || isNull(n) && n.Value == ""
	}
	style(root, 0)
	return yaml.Dump(root, yaml.WithIndent(2), yaml.WithLineWidth(-1))
}

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/examples"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/studio/demo"
	"github.com/idlewell/idlewell/internal/studio/starter"
	"github.com/idlewell/idlewell/internal/system/buildinfo"
	"github.com/idlewell/idlewell/internal/system/ignorefile"
)

const defaultGameFile = "game.yaml"

// gameFile is the argument of a command that reads a game.
type gameFile struct {
	File string `arg:"" name:"game" default:"game.yaml" help:"The game file (default: game.yaml)."`
}

func (f gameFile) load() (*game.Game, error) {
	g, err := game.Load(f.File)
	if errors.Is(err, fs.ErrNotExist) && f.File == defaultGameFile {
		err = fmt.Errorf("there is no %s here; name a game file, or write one with `idlewell init`", f.File)
	}
	return g, err
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("idlewell", buildinfo.Version())
	return err
}

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context) error { return demo.Run(ctx, os.Stdout) }

type initCommand struct {
	gameFile
	From string `placeholder:"EXAMPLE" help:"Start from an example, such as clicker, in place of the starter game."`
}

// source returns the game to write. What an example says of its own folder is no longer so.
func (c initCommand) source() ([]byte, error) {
	if c.From == "" {
		return starter.File, nil
	}
	paths, _ := fs.Glob(examples.Games, "*.yaml") // both patterns are valid
	inFolders, _ := fs.Glob(examples.Games, "*/*.yaml")
	byName := map[string]string{}
	for _, path := range append(paths, inFolders...) {
		byName[strings.TrimSuffix(filepath.Base(path), ".yaml")] = path
	}
	path, ok := byName[strings.TrimSuffix(strings.ToLower(c.From), ".yaml")]
	if !ok {
		names := strings.Join(slices.Sorted(maps.Keys(byName)), ", ")
		return nil, fmt.Errorf("--from: there is no example %.40q; the examples are %s", c.From, names)
	}
	source, err := examples.Games.ReadFile(path)
	source = bytes.TrimPrefix(source, []byte("# yaml-language-server: $schema=../game/game.schema.json\n#\n"))
	return bytes.ReplaceAll(source, []byte("examples/"+path), []byte(filepath.Base(c.File))), err
}

func (c initCommand) Run() error {
	source, err := c.source()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is; name another file", c.File)
	} else if err != nil {
		return err
	}
	_, err = file.Write(source)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := ignoreSecrets(filepath.Dir(c.File)); err != nil {
		return fmt.Errorf("wrote %s, but cannot keep keys and players out of git and images: %w", c.File, err)
	}
	fmt.Printf("Wrote %s. Run it with: idlewell serve %[1]s\n", c.File)
	fmt.Println("The .gitignore and .dockerignore beside it leave out stored players and keys.")
	return nil
}

// ignoreSecrets does for a project's folder what a folder of keys cannot: Docker reads only the file at the top.
func ignoreSecrets(project string) error {
	const comment = "Idlewell's stored players and keys."
	patterns := append([]string{"**/" + defaultData}, auth.Patterns("**/")...)
	return errors.Join(
		ignorefile.Add(filepath.Join(project, ".gitignore"), 0o644, comment, patterns),
		ignorefile.Add(filepath.Join(project, ".dockerignore"), 0o644, comment, patterns),
	)
}

type schemaCommand struct{}

func (schemaCommand) Run() error {
	_, err := fmt.Print(game.Schema)
	return err
}

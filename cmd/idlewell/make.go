package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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

// loadStored reads a copy of a game file that is, or was, on a timeline.
func loadStored(path string) (*game.Game, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return game.ParseStored(path, source)
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("idlewell", buildinfo.Version())
	return err
}

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context) error { return demo.Run(ctx, os.Stdout) }

type initCommand struct{ gameFile }

func (c initCommand) Run() error {
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is; name another file", c.File)
	} else if err != nil {
		return err
	}
	_, err = file.Write(starter.File)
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

type checkCommand struct{ gameFile }

func (c checkCommand) Run() error {
	g, err := c.load()
	if err != nil {
		return err
	}
	for _, warning := range g.Warnings {
		fmt.Fprintln(os.Stderr, warning)
	}
	fmt.Printf("ok: game %s, rules %s\n", g.ID, g.Hash)
	if g.Experiment == nil {
		return nil
	}
	for _, v := range g.Experiment.Variants {
		fmt.Printf("ok: variant %s of %s, share %s, rules %s\n", v.ID, g.Experiment.ID, v.Share, v.Rules.Hash)
	}
	return nil
}

type schemaCommand struct{}

func (schemaCommand) Run() error {
	_, err := fmt.Print(game.Schema)
	return err
}

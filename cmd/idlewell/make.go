package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/buildinfo"
	"github.com/idlewell/idlewell/internal/demo"
	"github.com/idlewell/idlewell/internal/script"
	"github.com/idlewell/idlewell/internal/starter"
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
	fmt.Printf("Wrote %s. Run it with: idlewell serve %[1]s\n", c.File)
	return nil
}

type checkCommand struct{ gameFile }

func (c checkCommand) Run() error {
	g, err := c.load()
	if err != nil {
		return err
	}
	fmt.Printf("ok: game %s, rules %s\n", g.ID, g.Hash)
	return nil
}

type simulateCommand struct {
	Game   string `arg:"" help:"The game file."`
	Script string `arg:"" help:"JSON Lines of requests that each have an \"at\", or - for standard input."`
	JSON   bool   `help:"Print one reply a line, with every digit."`
}

func (c simulateCommand) Run() error {
	source := os.Stdin
	if c.Script != "-" {
		var err error
		if source, err = os.Open(c.Script); err != nil {
			return err
		}
		defer source.Close()
	}
	g, gameErr := game.Load(c.Game)
	steps, misspelt, scriptErr := script.Parse(c.Script, source)
	// With --json, a request that a worker would refuse is a reply and not a failure.
	if gameErr != nil || scriptErr != nil || misspelt != nil && !c.JSON {
		return errors.Join(gameErr, scriptErr, misspelt)
	}
	if misspelt != nil {
		fmt.Fprintln(os.Stderr, misspelt)
	}
	out, simulation := bufio.NewWriter(os.Stdout), script.NewSimulation(g)
	if c.JSON {
		return errors.Join(simulation.PrintJSON(out, steps), out.Flush())
	}
	return errors.Join(simulation.PrintTable(out, steps), out.Flush())
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/display"
)

type testCommand struct {
	Game    string   `arg:"" help:"The game file."`
	Scripts []string `arg:"" name:"script" help:"JSON Lines of requests that each have an \"at\", and may have an \"expect\"."`
	JSON    bool     `help:"Print a line of JSON for each script."`
	simulated
}

func (c testCommand) Run(ctx context.Context) error {
	collectRarely()
	g, err := c.load(c.Game)
	scripts := make([][]script.Step, len(c.Scripts))
	for i, path := range c.Scripts {
		steps, misspelt, scriptErr := readScript(path)
		expects := func(step script.Step) bool { return step.Expect != nil }
		if scriptErr == nil && misspelt == nil && !slices.ContainsFunc(steps, expects) {
			scriptErr = fmt.Errorf(`%s:1:1: no line has an "expect", so this script tests nothing`, path)
		}
		scripts[i], err = steps, errors.Join(err, scriptErr, misspelt)
	}
	if err != nil {
		return err
	}
	failed := 0
	for i, steps := range scripts {
		result, err := c.simulation(g).Test(ctx, c.Scripts[i], steps)
		if err == nil && c.JSON {
			err = printJSON(result)
		} else if err == nil {
			result.Print(os.Stdout)
		}
		if err != nil {
			return err
		}
		failed += min(len(result.Failures), 1)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s failed", failed, display.Count(len(scripts), "script"))
	}
	return nil
}

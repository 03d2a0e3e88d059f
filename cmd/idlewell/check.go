package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/display"
)

type checkCommand struct {
	gameFile
	Strict bool `help:"Fail on a warning too."`
	JSON   bool `xor:"output" help:"Print the mistakes and warnings as JSON, for editors and CI."`
	Print  bool `xor:"output" help:"Print the game as the one file that would be published, with its includes spelt out."`
}

// verdict is what check --json prints.
type verdict struct {
	OK       bool      `json:"ok"`
	Game     string    `json:"game,omitempty"`
	Rules    string    `json:"rules,omitempty"`
	Mistakes []finding `json:"mistakes"`
	Warnings []finding `json:"warnings"`
}

type finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (c checkCommand) Run() error {
	g, err := c.load()
	if err == nil && c.Strict && len(g.Warnings) > 0 {
		err = fmt.Errorf("%s has %s, and --strict allows none", c.File, display.Count(len(g.Warnings), "warning"))
	}
	if c.JSON {
		return errors.Join(err, printJSON(c.verdict(g, err)))
	}
	if g != nil {
		for _, warning := range g.Warnings {
			fmt.Fprintln(os.Stderr, warning)
		}
	}
	if err != nil {
		return err
	}
	if c.Print {
		_, err := os.Stdout.Write(g.Source)
		return err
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

func (c checkCommand) verdict(g *game.Game, err error) verdict {
	v := verdict{OK: err == nil, Mistakes: []finding{}, Warnings: []finding{}}
	if g == nil {
		v.Mistakes = c.findings(strings.Split(err.Error(), "\n"))
		return v
	}
	v.Game, v.Rules, v.Warnings = g.ID, g.Hash, c.findings(g.Warnings)
	return v
}

var positioned = regexp.MustCompile(`^(.*?):(\d+):(\d+): (?:warning: )?(.*)$`)

// findings puts what has no position, such as a file that is missing, at the start of the game file.
func (c checkCommand) findings(lines []string) []finding {
	findings := make([]finding, len(lines))
	for i, text := range lines {
		findings[i] = finding{c.File, 1, 1, text}
		if parts := positioned.FindStringSubmatch(text); parts != nil {
			line, _ := strconv.Atoi(parts[2]) // both are digits
			column, _ := strconv.Atoi(parts[3])
			findings[i] = finding{parts[1], line, column, parts[4]}
		}
	}
	return findings
}

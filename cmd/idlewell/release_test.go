package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"

	"github.com/idlewell/idlewell/internal/testkit/release"
)

const needs = " needs "

// describeCommands lists what a script may rely on, one fact to a line.
func describeCommands(app *kong.Application) (facts []string) {
	for _, command := range app.Leaves(false) {
		facts = append(facts, command.Path())
		for _, flag := range command.Flags {
			name := command.Path() + " --" + flag.Name
			facts = append(facts, describeValue(command, name, flag.Value)...)
			if flag.Short != 0 {
				facts = append(facts, fmt.Sprintf("%s is also -%c", name, flag.Short))
			}
			for _, variable := range flag.Envs {
				facts = append(facts, name+" is also $"+variable)
			}
		}
		for i, argument := range command.Positional {
			name := fmt.Sprintf("%s argument %d, %s,", command.Path(), i+1, argument.Name)
			facts = append(facts, describeValue(command, name, argument)...)
		}
	}
	return facts
}

func describeValue(command *kong.Node, name string, value *kong.Value) []string {
	facts := []string{name + " takes a value"}
	if value.IsBool() {
		facts = []string{name + " is a switch"}
	}
	if value.IsCumulative() {
		facts = append(facts, name+" takes several")
	}
	if value.Default != "" {
		facts = append(facts, name+" defaults to "+value.Default)
	}
	if value.Required {
		facts = append(facts, command.Path()+needs+value.Name)
	}
	for choice := range value.EnumMap() {
		if choice != "" {
			facts = append(facts, name+" may be "+choice)
		}
	}
	return facts
}

// commandBreaks lists what is gone, and what a released command needs that it did not.
func commandBreaks(released, present []string) (breaks []string) {
	for _, fact := range release.Missing(released, present) {
		// A default that is a list may get more entries, as serve does with each role that is added.
		isExtended := func(other string) bool { return strings.HasPrefix(other, fact+",") }
		if !strings.Contains(fact, needs) && !slices.ContainsFunc(present, isExtended) {
			breaks = append(breaks, "no longer so: "+fact)
		}
	}
	for _, fact := range release.Missing(present, released) {
		if command, _, found := strings.Cut(fact, needs); found && slices.Contains(released, command) {
			breaks = append(breaks, "new: "+fact)
		}
	}
	return breaks
}

func TestCommandsAndFlagsKeepTheirPromise(t *testing.T) {
	app := kong.Must(new(commands)).Model
	released := release.Facts(t, "testdata/commands.txt", describeCommands(app))
	assert.Empty(t, commandBreaks(released, describeCommands(app)))

	for _, command := range app.Leaves(false) {
		for _, flag := range command.Flags {
			switch command.Path() + " --" + flag.Name {
			case "serve --allow-skip":
				flag.Name = "skip"
			case "verify --json":
				flag.Required = true
			}
		}
	}
	planted := []string{"no longer so: serve --allow-skip is a switch", "new: verify needs json"}
	assert.Equal(t, planted, commandBreaks(released, describeCommands(app)))
}

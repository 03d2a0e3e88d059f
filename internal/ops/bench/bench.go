// Package bench measures the product beside its baselines. Each line takes the
// two in turn, several times in one run, so that both meet the same machine.
package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/idlewell/idlewell/game"
)

// Options describes a run.
type Options struct {
	// Game is what the players play. Examples has the example games, for the groups that need their own.
	Game     *game.Game
	Examples fs.FS
	// Cluster, unless nil, takes the place of throwaway brokers.
	Cluster *Cluster
	// Program is the idlewell binary, for what runs in a process of its own.
	Program string
	// Crowd is how many clients reconnect at once.
	Crowd int
	// Players lists the populations. The first gets every line, and the others those of actions, returns and imports.
	Players []int
	Rounds  int
	// Round is the least time that each side of a line of actions runs.
	Round time.Duration
	// Only, unless empty, names the groups of lines to run.
	Only []string
}

// group is lines that are measured together.
type group struct {
	name    string
	measure func(r run, ctx context.Context, players int) error
	traits
}

type traits int

const (
	// everyPopulation is for a group that runs for each, and not only for the first.
	everyPopulation traits = 1 << iota
	// anyGame is for one that plays Options.Game, and anyCluster for one that needs no say over the brokers.
	anyGame
	anyCluster
)

var groups = []group{
	{"always", run.syncAlways, everyPopulation | anyGame | anyCluster},
	{"batches", run.batches, anyGame | anyCluster},
	{"http", run.overHTTP, anyGame | anyCluster},
	{"lazy", run.lazySync, everyPopulation | anyGame},
	{"expirations", run.expirations, everyPopulation},
	{"cluster", run.threeNodes, everyPopulation | anyGame},
	{"workers", run.moreWorkers, anyGame},
	{"catchup", run.catchUp, anyGame},
	{"examples", run.examples, 0},
	{"history", run.longHistory, anyGame},
	{"greed", run.greed, 0},
	{"signin", run.signIn, 0},
	{"import", run.imports, everyPopulation},
	{"boards", run.ranks, 0},
}

func groupsWith(needed traits) (names []string) {
	for _, g := range groups {
		if g.traits&needed == needed {
			names = append(names, g.name)
		}
	}
	return names
}

type run struct {
	Options
	workload
	out io.Writer
}

// Run writes a table, a row at a time.
func Run(ctx context.Context, options Options, out io.Writer) error {
	lemonade, err := loadExample(options.Examples, "lemonade")
	if err != nil {
		return err
	}
	usual := run{options, lemonadeWorkload(lemonade), out}
	usual.Game = lemonade
	chosen, needed := usual, traits(0)
	if options.Game.Hash != lemonade.Hash {
		chosen.Game, needed = options.Game, anyGame
		if chosen.workload, err = findWorkload(ctx, options.Game); err != nil {
			return err
		}
	}
	names, err := options.groupNames(needed)
	if err != nil {
		return err
	}
	if options.Cluster != nil {
		if chosen.Game, err = renamed(chosen.Game, "bench-"+strings.ToLower(rand.Text()[:8])); err != nil {
			return err
		}
		fmt.Fprintf(out, "This makes the game %s on the cluster, and removes it again.\n", chosen.Game.ID)
	}
	if !chosen.isLemonade {
		fmt.Fprintf(out, "The players of %s take these actions in turn: %s.\n\n", options.Game.ID, chosen.workload)
	}

	fmt.Fprint(out, "| measure | product | baseline | ratio | spread | target |\n|---|---|---|---|---|---|\n")
	for i, players := range options.Players {
		for _, g := range groups {
			if !slices.Contains(names, g.name) || i > 0 && g.traits&everyPopulation == 0 {
				continue
			}
			r := usual
			if g.traits&anyGame != 0 {
				r = chosen
			}
			if err := g.measure(r, ctx, players); err != nil {
				// An interrupt fails whatever was in flight, and those errors would only mislead.
				return fmt.Errorf("%s: %w", g.name, cmp.Or(ctx.Err(), err))
			}
		}
	}
	return nil
}

// groupNames returns those to run. Unless they are named, they are all that have some traits.
func (o Options) groupNames(needed traits) ([]string, error) {
	possible := groupsWith(0)
	if o.Cluster != nil {
		possible, needed = groupsWith(anyCluster), anyCluster
	}
	for _, name := range o.Only {
		if !slices.Contains(possible, name) {
			return nil, fmt.Errorf("--only takes some of %v, not %q", possible, name)
		}
	}
	if len(o.Only) > 0 {
		return o.Only, nil
	}
	return groupsWith(needed), nil
}

func loadExample(examples fs.FS, name string) (*game.Game, error) {
	source, err := fs.ReadFile(examples, name+".yaml")
	if err != nil {
		return nil, err
	}
	return game.Parse(name+".yaml", source)
}

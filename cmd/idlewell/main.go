// Command idlewell runs and operates idle games on NATS JetStream.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/idlewell/idlewell/eventlog/s3archive"
)

type commands struct {
	Demo     demoCommand     `cmd:"" group:"Make a game" help:"Play an absence on a throwaway server."`
	Init     initCommand     `cmd:"" group:"Make a game" help:"Write a commented starter game, or an example."`
	Check    checkCommand    `cmd:"" group:"Make a game" help:"Report every mistake in a game file, and designs that players can farm."`
	Simulate simulateCommand `cmd:"" group:"Make a game" help:"Play a script through the rules, or let a bot play, with no broker."`
	Test     testCommand     `cmd:"" group:"Make a game" help:"Play scripts, and check what their lines expect."`
	Schema   schemaCommand   `cmd:"" group:"Make a game" help:"Print the JSON Schema of the game file, for editors."`

	Serve serveCommand `cmd:"" group:"Run it" help:"Serve a game, on an embedded NATS server or an existing one."`
	Act   actCommand   `cmd:"" group:"Run it" help:"Send a player's action."`
	Admin adminCommand `cmd:"" group:"Run it" help:"Send a backend action."`
	State stateCommand `cmd:"" group:"Run it" help:"Show a player's state, now or at any past time."`
	Watch watchCommand `cmd:"" group:"Run it" help:"Follow a player's events and ticks."`
	Board boardCommand `cmd:"" group:"Run it" help:"Show one of the game file's leaderboards."`

	analyticsCommands
	Explain explainCommand `cmd:"" group:"Ask the log" help:"List a player's last absence, step by step."`
	Whatif  whatifCommand  `cmd:"" group:"Ask the log" help:"Replay the recorded actions under other rules. Writes nothing."`
	Verify  verifyCommand  `cmd:"" group:"Ask the log" help:"Check that nothing is lost, and every event and snapshot against the rules."`

	Status  statusCommand  `cmd:"" group:"Operate it" help:"Show the streams, workers, partitions and lag."`
	Publish publishCommand `cmd:"" group:"Operate it" help:"Change the rules of a running game."`
	Gift    giftCommand    `cmd:"" group:"Operate it" help:"Send a gift to every player, withdraw one, or list them."`
	Import  importCommand  `cmd:"" group:"Operate it" help:"Create players from a file of JSON Lines or CSV."`
	Rebuild rebuildCommand `cmd:"" group:"Operate it" help:"Make every snapshot again from the log."`
	Export  exportCommand  `cmd:"" group:"Operate it" help:"Print all that is stored about a player."`
	Erase   eraseCommand   `cmd:"" group:"Operate it" help:"Remove a player for good."`
	Keys    keysCommand    `cmd:"" group:"Operate it" help:"Make the keys for sign-in, or rotate them."`
	Token   tokenCommand   `cmd:"" group:"Operate it" help:"Sign a token for a player."`
	Archive archiveCommand `cmd:"" group:"Operate it" help:"Move old records out of the log, to a folder or an S3 bucket."`
	Backup  backupCommand  `cmd:"" group:"Operate it" help:"Copy a running game to a file."`
	Restore restoreCommand `cmd:"" group:"Operate it" help:"Put a backup in place of a game."`
	Repair  repairCommand  `cmd:"" group:"Operate it" help:"Put back what a damaged log has lost."`

	Bench   benchCommand   `cmd:"" help:"Measure the product beside its baselines, on throwaway servers."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

func main() { os.Exit(run(os.Args[1:])) }

// The exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	s3archive.Enable()
	parser := kong.Must(new(commands), kong.Name("idlewell"), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Description("A backend for idle games, event-sourced on NATS JetStream."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(len(args), 1):], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "idlewell: %v (see --help)\n", err)
		return exitUsage
	}
	switch err = command.Run(); {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "interrupted:", err)
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, err)
	return exitFailure
}

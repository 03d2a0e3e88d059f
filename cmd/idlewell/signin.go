package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/serve/auth"
)

const defaultData = "idlewell-data"

// keyFolder is the flag of a command that uses the keys.
type keyFolder struct {
	Keys string `env:"IDLEWELL_KEYS" placeholder:"DIR" help:"The folder of keys (default: keys in the data folder)."`
}

func (f keyFolder) in(data string) auth.Keys {
	return auth.Keys(cmp.Or(f.Keys, filepath.Join(cmp.Or(data, defaultData), "keys")))
}

type keysCommand struct {
	keyFolder
	Rotate bool `help:"Add a key that signs tokens from now on."`

	RotateBackend bool `help:"Add a key for the backend's HTTP requests."`
}

func (c keysCommand) Run() error {
	keys := c.in("")
	if _, err := os.Stat(keys.Seed(auth.Operator)); (c.Rotate || c.RotateBackend) && err != nil {
		return fmt.Errorf("there are no keys to rotate: %w", err)
	}
	if err := keys.Ensure(); err != nil {
		return err
	}
	if c.RotateBackend {
		file, err := keys.RotateBackend()
		if err != nil {
			return err
		}
		fmt.Printf("The new key is in %s. To stop trusting an earlier one, delete its file.\n", file)
	}
	if c.RotateBackend && !c.Rotate {
		return nil
	}
	if !c.Rotate {
		fmt.Printf("The keys are in %s.\n", keys)
		fmt.Println("Git ignores them. docker build does not, unless the .dockerignore of its context names them.")
		return nil
	}
	id, err := keys.Rotate()
	if err == nil {
		fmt.Printf("Key %s signs from now on. To stop trusting an earlier one, delete its two files in %s.\n", id, keys)
	}
	return err
}

type tokenCommand struct {
	Player playerID      `arg:"" help:"The player's id."`
	TTL    time.Duration `name:"ttl" default:"15m" help:"How long it lasts, up to 24h."`
	keyFolder
	remote
}

func (c tokenCommand) Run(ctx context.Context) error {
	if c.TTL < time.Second || c.TTL > auth.MaxLifetime {
		return errors.New("--ttl must be from 1s to 24h")
	}
	keys := c.in("")
	sign := func(game string) error {
		expires := time.Now().Add(c.TTL).Truncate(time.Second)
		token, err := keys.Sign(game, string(c.Player), expires)
		if err != nil {
			return err
		}
		return c.say(map[string]any{"game": game, "player": c.Player, "token": token, "expires": expires.UnixMilli()},
			"%s", token)
	}
	if c.Game != "" {
		return sign(c.Game)
	}
	// Only the server knows which game it has.
	if c.Creds == "" && c.NKey == "" {
		c.NKey = keys.Seed(auth.Operator)
	}
	err := c.withConn(ctx, func(_ context.Context, _ jetstream.JetStream, game string) error {
		c.Game = game
		return nil
	})
	if err != nil {
		return fmt.Errorf("name the game with --game, as the server did not: %w", err)
	}
	return sign(c.Game)
}

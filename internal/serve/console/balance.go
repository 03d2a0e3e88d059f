package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/bots"
)

// A bot shares its process with players, so these bound what it takes.
const (
	mostBalanceDays = 90
	mostBalanceTime = 3 * time.Minute
	mostBots        = 2
	// mostBalanceBody has room for a game file of 512 KiB as a JSON string.
	mostBalanceBody = 4 << 20
)

// balanceRequest names rules by their Source or, with none, by a Revision.
type balanceRequest struct {
	Routine  string `json:"routine"`
	Days     int64  `json:"days"`
	Revision int    `json:"revision"`
	Source   string `json:"source"`
	Name     string `json:"name"`
}

// balance lets a bot play, with no broker.
func (c *Console) balance(ctx context.Context, r *http.Request) (*bots.Progress, error) {
	var asked balanceRequest
	if err := json.NewDecoder(io.LimitReader(r.Body, mostBalanceBody)).Decode(&asked); err != nil {
		return nil, badRequest(fmt.Errorf("the request is not JSON, or is too large: %w", err))
	}
	routine, err := bots.NewRoutine(asked.Routine)
	if err == nil && (asked.Days < 1 || asked.Days > mostBalanceDays) {
		err = fmt.Errorf("the days must be from 1 to %d; `idlewell simulate --bot` plays more", mostBalanceDays)
	}
	if err != nil {
		return nil, badRequest(err)
	}
	g, err := c.rulesToBalance(ctx, asked)
	if err != nil {
		return nil, err
	}
	routine.Days, routine.Start, routine.Seed = asked.Days, bots.DefaultStart(g), 1

	ctx, cancel := context.WithTimeout(ctx, mostBalanceTime)
	defer cancel()
	var progress *bots.Progress
	if err = c.bots.Acquire(ctx, 1); err == nil {
		defer c.bots.Release(1)
		progress, err = bots.Simulate(ctx, bots.InVariant(g, game.Control), routine)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = badRequest(errors.New("the bot took too long; ask for fewer days, or run `idlewell simulate --bot`"))
	}
	return progress, err
}

// rulesToBalance returns a game that nothing else holds.
func (c *Console) rulesToBalance(ctx context.Context, asked balanceRequest) (*game.Game, error) {
	if asked.Revision == 0 {
		g, err := game.Parse(asked.Name, []byte(asked.Source))
		if err != nil {
			return nil, badRequest(err)
		}
		return g, nil
	}
	file, err := c.config.Game.Log.GameFile(ctx, max(asked.Revision, 1))
	if err == nil && file == nil {
		err = badRequest(fmt.Errorf("there is no revision %d", asked.Revision))
	}
	if err != nil {
		return nil, err
	}
	return game.ParseStored(fmt.Sprint("revision ", asked.Revision), file.Source)
}

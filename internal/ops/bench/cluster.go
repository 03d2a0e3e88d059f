package bench

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/jsapi"
)

// Cluster is a studio's own NATS servers.
type Cluster struct {
	Dial   func() (*nats.Conn, error)
	Domain string
	Layout eventlog.Layout
}

// renamed returns the same game under another id, so that a benchmark touches no real player.
func renamed(g *game.Game, id string) (*game.Game, error) {
	key := regexp.MustCompile(`(\bgame["']?\s*:\s*["']?)` + regexp.QuoteMeta(g.ID))
	other, err := game.Parse(g.ID, key.ReplaceAll(g.Source, []byte("${1}"+id)))
	if err != nil || other.ID != id {
		return nil, fmt.Errorf("the benchmark cannot give the game another id; write its id as `game: %s`", g.ID)
	}
	return other, nil
}

// remove deletes the streams and buckets of a benchmark's game and of its relays, whose names all end in its id.
func (c *Cluster) remove(ctx context.Context, game string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	nc, err := c.Dial()
	if err != nil {
		return err
	}
	defer nc.Close()
	js, err := jsapi.New(nc, c.Domain)
	if err != nil {
		return err
	}
	var own []string
	names := js.StreamNames(ctx)
	for name := range names.Name() {
		if strings.HasSuffix(name, "_"+game) {
			own = append(own, name)
		}
	}
	err = names.Err()
	for _, name := range own {
		err = errors.Join(err, js.DeleteStream(ctx, name))
	}
	if err != nil {
		return fmt.Errorf("removing the streams whose names end in %s: %w", game, err)
	}
	return nil
}

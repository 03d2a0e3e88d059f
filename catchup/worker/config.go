package worker

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// Role is a set of the jobs that a process does.
type Role int

// The roles. They combine with |.
const (
	// RoleWorker answers requests and writes the log.
	RoleWorker Role = 1 << iota
	// RoleTimers follows the log, publishes ticks, and has workers log expirations on time.
	RoleTimers
	// RoleBoards follows the log, ranks the players of the game's boards, and pays their prizes.
	RoleBoards
)

const defaultRateLimit = 50

// Config describes a worker. Only Game is required.
type Config struct {
	// Game becomes the rules if the broker holds none for it yet. Otherwise the
	// broker's rules apply, and a difference is a warning.
	Game *game.Game
	// Layout is used if the game is new. A field that is set must agree with a game that exists,
	// but for MaxBytes, which becomes its limit.
	Layout eventlog.Layout
	// Domain is the JetStream domain that holds the game, as behind a leaf node. The default is the server's own.
	Domain string
	// WitnessDir is a folder in which the worker notes each record before it answers.
	// A loss of the very last records is then noticed even if worker and broker die
	// together, and names its players. No two workers of one game may share it. The default is none.
	WitnessDir string
	// Roles defaults to all.
	Roles Role
	// AllowSkip lets the backend move a player's clock forward.
	AllowSkip bool
	// SignIn must be set where players connect to NATS themselves. A request on
	// act is then dropped unless its reply subject is in that player's own inbox.
	SignIn bool
	// LazySync says that the broker is a single server that does not sync each
	// write, so records have no fsync to share. It changes only speed.
	LazySync bool
	// RateLimit is the requests a second that one player may send, with a burst
	// of twice that. The default is 50, and a negative number turns it off.
	// A higher one also raises the budget for the work that a player causes.
	RateLimit float64
	// CacheSize is the most players kept in memory. The default is 100,000.
	CacheSize int
	// Callbacks attaches code to the timers of the game file, by id. A worker
	// that lacks one of another's is given no players while the other runs.
	Callbacks map[string]Callback
	// Actions holds the custom actions, by name. The same holds for a worker that lacks one.
	Actions map[string]Action
	// CallbackTimeout is how long one of either may run. The default is one second.
	CallbackTimeout time.Duration
	// MaxClockSkew is how far the clock may be from the broker's before the
	// worker stops serving. The default is five seconds.
	MaxClockSkew time.Duration
	// Now defaults to time.Now.
	Now func() time.Time
	// Logger defaults to slog.Default().
	Logger *slog.Logger
	// Metrics, if set, is given the worker's Prometheus metrics.
	Metrics prometheus.Registerer
}

func (c Config) withDefaults() (Config, error) {
	if c.Game == nil {
		return c, errors.New("worker: Config.Game is required")
	}
	c.Roles = cmp.Or(c.Roles, RoleWorker|RoleTimers|RoleBoards)
	c.RateLimit = cmp.Or(c.RateLimit, defaultRateLimit)
	c.CacheSize = cmp.Or(c.CacheSize, 100_000)
	c.CallbackTimeout = cmp.Or(c.CallbackTimeout, time.Second)
	c.MaxClockSkew = cmp.Or(c.MaxClockSkew, 5*time.Second)
	c.Logger = cmp.Or(c.Logger, slog.Default()).With("game", c.Game.ID)
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.CacheSize < 0 || c.CallbackTimeout < 0 || c.MaxClockSkew < 0 {
		return c, errors.New("worker: Config.CacheSize, CallbackTimeout and MaxClockSkew must not be negative")
	}
	c.Callbacks, c.Actions = maps.Clone(c.Callbacks), maps.Clone(c.Actions)
	for name, action := range c.Actions {
		if action == nil || ident.Check(name) != nil {
			return c, fmt.Errorf("worker: Config.Actions[%q] must be a function, under a name that is an id", name)
		}
	}
	for id, callback := range c.Callbacks {
		hasTimer := func(content *game.Content) bool {
			_, ok := content.Item(id).(*game.Timer)
			return ok
		}
		inVariant := func(g *game.Game) bool { return slices.ContainsFunc(g.Contents, hasTimer) }
		if callback == nil || !slices.ContainsFunc(c.Game.WithVariants(), inVariant) {
			return c, fmt.Errorf("worker: Config.Callbacks[%q] must be a function for a timer of the game file", id)
		}
	}
	return c, nil
}

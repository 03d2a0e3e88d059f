package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/serve/broker"
	"github.com/idlewell/idlewell/internal/serve/origin"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/serve/services"
)

type serveCommand struct {
	gameFile
	HTTP      string   `name:"http" placeholder:"HOST:PORT" help:"Serve the API, the console, /healthz, /readyz and /metrics here."`
	AllowSkip bool     `help:"Let the backend move a player's clock forward. For testing a game."`
	RateLimit float64  `default:"50" placeholder:"N" help:"Requests a second for each player (default: 50), with a burst of twice that; 0 turns it off."`
	Cache     int      `default:"100000" placeholder:"N" help:"The most players kept in memory (default: 100000)."`
	Roles     []string `default:"worker,timers,boards" enum:"worker,timers,boards,archive" help:"What this process does: any of worker, timers, boards and archive (default: the first three)."`
	Streams   int      `placeholder:"N" help:"Spread a new game over N streams (default: 1)."`
	limitFlag
	Compress  bool   `help:"Have the broker compress the log on its disk, from now on."`
	LogFormat string `default:"text" enum:"text,json" help:"Write logs as text or json."`

	HTTPCert string `name:"http-cert" placeholder:"FILE" and:"https" help:"A certificate, for TLS on --http."`
	HTTPKey  string `name:"http-key" placeholder:"FILE" and:"https" help:"That certificate's key."`

	ArchiveTo        archiveURL `placeholder:"URL" and:"archive" group:"Archive" help:"Add the role archive, which moves old records to a folder or s3://BUCKET/PREFIX."`
	ArchiveOlderThan age        `placeholder:"DURATION" and:"archive" group:"Archive" help:"How long records stay in the log, such as 30d."`

	Data   string `placeholder:"DIR" xor:"data" group:"Embedded server" help:"Where the game is stored (default: idlewell-data)."`
	Listen string `placeholder:"HOST:PORT" xor:"listen" group:"Embedded server" help:"Where clients connect (default: 127.0.0.1:4222)."`
	Sync   string `default:"" enum:"always,lazy," placeholder:"always|lazy" group:"Embedded server" help:"always (default) syncs to disk before it acknowledges; lazy can lose two minutes to a power cut."`
	Watch  bool   `group:"Embedded server" help:"Publish the game file whenever it, or a file that it includes, is saved."`

	WS string `name:"ws" placeholder:"HOST:PORT" xor:"ws" group:"Embedded server" help:"Take WebSocket connections here."`

	Auth      bool     `group:"Sign-in" help:"Let players connect with tokens, and nobody without a key."`
	Guests    bool     `group:"Sign-in" help:"Trade a device's secret for a token, at /guest on --http."`
	Origins   []string `placeholder:"URL" group:"Sign-in" help:"The sites and app shells that may use --ws, --guests and the API, such as https://*.game.example or capacitor://localhost."`
	Services  string   `placeholder:"FILE" group:"Sign-in" help:"The providers that players sign in with, and the stores that they buy from."`
	Proxies   []string `placeholder:"ADDRESS" group:"Sign-in" help:"The proxies in front of --http, such as 10.0.0.0/8, whose X-Forwarded-For is believed."`
	keyFolder `group:"Sign-in"`

	NATS     string `name:"nats" placeholder:"URL" xor:"data,listen,ws" group:"Connection" help:"Join this NATS server, and embed none."`
	Replicas int    `placeholder:"N" group:"Connection" help:"Keep N copies of a new game (default: 1)."`
	credentials
}

func (c *serveCommand) Validate() error {
	switch {
	case c.NATS != "" && c.Sync != "":
		return errors.New("--sync is for the embedded server; with --nats, set sync_interval in the server's config")
	case c.NATS != "" && c.Watch:
		return errors.New("--watch is for the embedded server; with --nats, use `idlewell publish`")
	case c.NATS == "" && c.Replicas > 1:
		return errors.New("--replicas above 1 needs a cluster, named with --nats")
	case c.RateLimit < 0 || math.IsNaN(c.RateLimit) || c.RateLimit > 1e9:
		return errors.New("--rate-limit must be from 0 to 1e9")
	case c.Streams < 0 || c.Replicas < 0 || c.Cache < 1:
		return errors.New("--streams, --replicas and --cache must be above 0")
	case c.Keys != "" && !c.Auth:
		return errors.New("--keys does nothing without --auth, and the server would be open")
	case c.Guests && (!c.Auth || c.HTTP == ""):
		return errors.New("--guests needs --auth and --http")
	case (c.Services != "" || len(c.Proxies) > 0) && c.HTTP == "":
		return errors.New("--services and --proxies need --http")
	case c.HTTPCert != "" && c.HTTP == "":
		return errors.New("--http-cert and --http-key need --http")
	case c.Auth && (c.Creds != "" || c.NKey != ""):
		return errors.New(
			"with --auth the worker connects with operator.nk from --keys, so leave out --creds and --nkey")
	case len(c.Roles) == 0:
		return errors.New("--roles needs at least one of worker, timers, boards and archive")
	case slices.Contains(c.Roles, "archive") && c.ArchiveTo == "":
		return errors.New("the role archive needs --archive-to and --archive-older-than")
	}
	for _, pattern := range c.Origins {
		if err := origin.Check(pattern); err != nil {
			return err
		}
	}
	return nil
}

// loadIfLive returns a game file that fails a check, if it may be one that an earlier release has stored.
func (c *serveCommand) loadIfLive() *game.Game {
	if _, err := os.Stat(cmp.Or(c.Data, defaultData)); err != nil && c.NATS == "" {
		return nil
	}
	g, _ := game.LoadStored(c.File) // the caller has the mistakes
	return g
}

func (c *serveCommand) Run(ctx context.Context) error {
	var watch *fileWatch
	if c.Watch {
		watch = newFileWatch(c.File) // before the file is read, so that no save is missed
	}
	g, mistakes := c.load()
	if mistakes != nil {
		g = c.loadIfLive()
	}
	if g == nil {
		return mistakes
	}
	collectWithHeadroom(ctx)
	options := c.options(g)
	options.Mistakes = mistakes
	if err := errors.Join(c.loadCertificates(&options), c.loadServices(&options), c.readProxies(&options)); err != nil {
		return err
	}
	if c.NATS == "" {
		c.warnOfIgnoredCredentials(options.Worker.Logger)
	}
	s, err := server.Start(ctx, options)
	if err != nil {
		return err
	}
	options.Worker.Logger.Info("serving", "game", g.ID, "nats", s.NATS, "http", s.HTTP, "roles", c.Roles)
	if c.NATS == "" && c.LogFormat == "text" {
		c.suggest(g, s.NATS)
		if s.HTTP != "" {
			fmt.Fprintf(os.Stderr, "Or open the console: %s\n\n", s.HTTP)
		}
	}
	if watch != nil {
		go publishSaves(ctx, watch, s, c.reportSave(options.Worker.Logger))
	}
	select {
	case <-ctx.Done():
		options.Worker.Logger.Info("draining")
		return s.Stop()
	case <-s.Lost:
		return errors.Join(fmt.Errorf("NATS closed the connection for good: %w", s.LostBecause), s.Stop())
	}
}

func (c *serveCommand) loadServices(options *server.Options) error {
	if c.Services == "" {
		return nil
	}
	loaded, err := services.Load(c.Services)
	if err != nil {
		return fmt.Errorf("--services: %w", err)
	}
	if len(loaded.Providers) > 0 && !c.Auth {
		return errors.New("--services names providers, which need --auth")
	}
	options.Services = *loaded
	return nil
}

func (c *serveCommand) readProxies(options *server.Options) error {
	for _, text := range c.Proxies {
		network, err := netip.ParsePrefix(strings.TrimSpace(text))
		if address, addressErr := netip.ParseAddr(strings.TrimSpace(text)); addressErr == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return fmt.Errorf("%q in --proxies is neither an IP address nor a range such as 10.0.0.0/8", text)
		}
		options.Proxies = append(options.Proxies, network)
	}
	return nil
}

// loadCertificates gives --http its own certificate or, failing that, the embedded server's.
func (c *serveCommand) loadCertificates(options *server.Options) (err error) {
	if c.NATS == "" && c.TLSCert != "" {
		if options.TLS, err = loadCertificate(c.TLSCert, c.TLSKey); err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	options.HTTPTLS = options.TLS
	if c.HTTPCert != "" {
		if options.HTTPTLS, err = loadCertificate(c.HTTPCert, c.HTTPKey); err != nil {
			return fmt.Errorf("--http-cert and --http-key: %w", err)
		}
	}
	return nil
}

func loadCertificate(file, keyFile string) (*tls.Config, error) {
	certificate, err := tls.LoadX509KeyPair(file, keyFile)
	if err != nil {
		return nil, err
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, nil
}

// warnOfIgnoredCredentials names the flags that could be taken to guard the embedded server.
// They are no error, as they may come from an environment that is set up for other commands.
func (c *serveCommand) warnOfIgnoredCredentials(logger *slog.Logger) {
	for _, flag := range []struct{ name, variable, value string }{
		{"--creds", "NATS_CREDS", c.Creds},
		{"--nkey", "NATS_NKEY", c.NKey},
		{"--token", "NATS_TOKEN", c.Token},
		{"--tls-ca", "NATS_CA", c.TLSCA},
	} {
		if flag.value != "" {
			logger.Warn("the embedded server ignores this flag, which is for --nats; only --auth guards it",
				"flag", flag.name, "variable", flag.variable)
		}
	}
}

func (c *serveCommand) options(g *game.Game) server.Options {
	var handler slog.Handler = slog.NewTextHandler(os.Stderr, nil)
	if c.LogFormat == "json" {
		handler = slog.NewJSONHandler(os.Stderr, nil)
	}
	options := server.Options{
		Worker: worker.Config{
			Game: g, Domain: c.Domain, AllowSkip: c.AllowSkip,
			Layout:    eventlog.Layout{Streams: c.Streams, Replicas: c.Replicas, MaxBytes: int64(c.MaxBytes)},
			RateLimit: cmp.Or(c.RateLimit, -1), CacheSize: c.Cache, LazySync: c.Sync == "lazy",
			Logger: slog.New(handler),
		},
		Broker: broker.Options{
			Data: cmp.Or(c.Data, defaultData), Listen: cmp.Or(c.Listen, "127.0.0.1:4222"), LazySync: c.Sync == "lazy",
			WebSocket: c.WS, Origins: c.Origins,
		},
		HTTP: c.HTTP, Guests: c.Guests, Compress: c.Compress,
	}
	if c.Auth {
		options.Keys = c.in(c.Data)
	}
	roles := map[string]worker.Role{
		"worker": worker.RoleWorker, "timers": worker.RoleTimers, "boards": worker.RoleBoards,
		"archive": server.RoleArchive,
	}
	for _, role := range c.Roles {
		options.Worker.Roles |= roles[role]
	}
	if c.ArchiveTo != "" {
		options.Archive = &archiver.Options{To: string(c.ArchiveTo), OlderThan: time.Duration(c.ArchiveOlderThan)}
	}
	if c.NATS != "" {
		options.Dial = func(natsOptions ...nats.Option) (*nats.Conn, error) { return c.dial(c.NATS, natsOptions...) }
	}
	return options
}

// suggest prints commands that work on this game.
func (c *serveCommand) suggest(g *game.Game, address string) {
	steps := []string{"act p1 resume"}
	if generators := g.Contents[0].Generators; len(generators) > 0 && generators[0].Mode == game.ModeStart {
		steps = append(steps, "act p1 start "+generators[0].ID)
	}
	for _, boost := range g.Contents[0].Boosts {
		if boost.Cost != nil {
			steps = append(steps, "act p1 buy "+boost.ID)
			break
		}
	}
	steps = append(steps, "act p1 pause")
	if c.AllowSkip {
		steps = append(steps, "admin p1 skip 8h")
	}
	fmt.Fprintln(os.Stderr, "\nTry it from another terminal:")
	// A listener on every address is reached on loopback too.
	address = strings.NewReplacer("//[::]:", "//127.0.0.1:", "//0.0.0.0:", "//127.0.0.1:").Replace(address)
	if c.TLSCert != "" {
		fmt.Fprintf(os.Stderr, "  export NATS_URL=%s   # with the certificate's host name; "+
			"a private certificate needs --tls-ca\n", address)
	} else if address != nats.DefaultURL {
		fmt.Fprintf(os.Stderr, "  export NATS_URL=%s\n", address)
	}
	if c.Auth {
		fmt.Fprintf(os.Stderr, "  export NATS_NKEY=%s\n", c.in(c.Data).Seed(auth.Operator))
	}
	for _, step := range append(steps, "act p1 resume", "state p1") {
		fmt.Fprintf(os.Stderr, "  %s %s\n", os.Args[0], step)
	}
	inbox := ""
	if c.Auth {
		inbox = " --inbox-prefix " + protocol.Subjects(g.ID).Inbox("p1")
	}
	fmt.Fprintf(os.Stderr, "or with any NATS client:\n  nats req%s idlewell.%s.act.p1 '{\"action\":\"resume\"}'\n\n",
		inbox, g.ID)
}

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// credentials are the flags that get a connection accepted, and lead it to JetStream.
type credentials struct {
	Creds   string `env:"NATS_CREDS" placeholder:"FILE" group:"Connection" help:"A NATS credentials file."`
	NKey    string `name:"nkey" env:"NATS_NKEY" placeholder:"FILE" group:"Connection" help:"A NATS key, such as backend.nk from the keys."`
	Token   string `env:"NATS_TOKEN" group:"Connection" help:"A player's token."`
	TLSCA   string `name:"tls-ca" env:"NATS_CA" placeholder:"FILE" group:"Connection" help:"The certificates to trust the server by."`
	TLSCert string `name:"tls-cert" env:"NATS_CERT" placeholder:"FILE" and:"client" group:"Connection" help:"A client certificate or, for the embedded server, its own."`
	TLSKey  string `name:"tls-key" env:"NATS_KEY" placeholder:"FILE" and:"client" group:"Connection" help:"That certificate's key."`
	Domain  string `name:"js-domain" env:"NATS_JS_DOMAIN" placeholder:"NAME" group:"Connection" help:"The JetStream domain that holds the game, as behind a leaf node."`
}

func (c credentials) dial(url string, options ...nats.Option) (*nats.Conn, error) {
	options = append(options, nats.Name("idlewell"), nats.Token(c.Token))
	if c.Creds != "" {
		options = append(options, nats.UserCredentials(c.Creds))
	}
	if c.NKey != "" {
		identity, err := nats.NkeyOptionFromSeed(c.NKey)
		if err != nil {
			return nil, fmt.Errorf("--nkey: %w", err)
		}
		options = append(options, identity)
	}
	if c.TLSCA != "" {
		options = append(options, nats.RootCAs(c.TLSCA))
	}
	if c.TLSCert != "" {
		options = append(options, nats.ClientCert(c.TLSCert, c.TLSKey))
	}
	nc, err := nats.Connect(url, options...)
	if errors.Is(err, nats.ErrAuthorization) {
		err = blameCredentials(err)
	}
	if err != nil {
		// What stands before the last @ may be a password.
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w", url[strings.LastIndex(url, "@")+1:], err)
	}
	return nc, nil
}

func blameCredentials(err error) error {
	return fmt.Errorf("%w; check --nkey, --creds or --token", err)
}

// untilRefused runs do, and cancels it if the server refuses nc a subject. NATS reports that
// apart from the call that caused it, which would wait for an answer that cannot come.
func untilRefused(ctx context.Context, nc *nats.Conn, do func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	usual := nc.ErrorHandler()
	defer nc.SetErrorHandler(usual)
	nc.SetErrorHandler(func(nc *nats.Conn, sub *nats.Subscription, err error) {
		if errors.Is(err, nats.ErrPermissionViolation) {
			cancel(err)
		} else {
			usual(nc, sub, err)
		}
	})
	err := do(ctx)
	cause := context.Cause(ctx)
	if !errors.Is(cause, nats.ErrPermissionViolation) {
		return err
	}
	// If it was only the reply that was refused, the request may have got through.
	if unsettled, ok := errors.AsType[*client.UnsettledError](err); ok && unsettled.ID != "" &&
		!strings.Contains(cause.Error(), "for Publish") {
		return &client.UnsettledError{ID: unsettled.ID, Cause: blameCredentials(cause)}
	}
	return blameCredentials(cause)
}

func listGames(ctx context.Context, js jetstream.JetStream) (games []string, err error) {
	err = untilRefused(ctx, js.Conn(), func(ctx context.Context) error {
		games, err = eventlog.Games(ctx, js)
		return err
	})
	return games, err
}

// remote holds the flags of a command that talks to a running game.
type remote struct {
	NATS string `name:"nats" env:"NATS_URL" placeholder:"URL" group:"Connection" help:"The NATS server (default: nats://127.0.0.1:4222)."`
	credentials
	Analytics bool   `group:"Connection" help:"Read through the workers, as analytics.nk must."`
	Game      string `placeholder:"ID" group:"Connection" help:"The game, if the server has several."`
	JSON      bool   `help:"Print JSON, with every digit."`

	// options is what the command asks of its connection, besides the flags.
	options []nats.Option
}

// followerPing is how often a follower looks for a server that has vanished without closing the connection.
const followerPing = 10 * time.Second

// following is for a command that runs until it is stopped. Its connection never gives up.
func (r remote) following() remote {
	r.options = append(slices.Clip(r.options),
		nats.MaxReconnects(-1),
		// A server that is back refuses every token until a worker is back too.
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(followerPing),
		nats.DisconnectErrHandler(func(nc *nats.Conn, _ error) {
			if !nc.IsClosed() {
				fmt.Fprintln(os.Stderr, "The connection to NATS is lost. Waiting for it.")
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { fmt.Fprintln(os.Stderr, "The connection to NATS is back.") }),
	)
	return r
}

func (r remote) connect() (jetstream.JetStream, error) {
	options := slices.Clip(r.options)
	if r.Analytics {
		options = append(options, nats.CustomInboxPrefix(auth.InboxPrefix))
	}
	nc, err := r.dial(cmp.Or(r.NATS, nats.DefaultURL), options...)
	if err != nil {
		return nil, err
	}
	if r.Analytics { // the workers know the domain
		return jetstream.NewWithAPIPrefix(nc, auth.ReadPrefix+".")
	}
	js, err := jsapi.New(nc, r.Domain)
	if err != nil {
		nc.Close()
	}
	return js, err
}

// asPlayer runs do on a connection whose replies go to the player's own inbox, as sign-in demands. It needs r.Game.
func (r remote) asPlayer(ctx context.Context, id string, do func(context.Context, *client.Player) error) error {
	if err := ident.Check(id); err != nil {
		return err
	}
	nc, err := r.dial(cmp.Or(r.NATS, nats.DefaultURL), nats.CustomInboxPrefix(protocol.Subjects(r.Game).Inbox(id)))
	if err != nil {
		return err
	}
	defer nc.Close()
	player := client.New(nc, r.Game).Player(id)
	return untilRefused(ctx, nc, func(ctx context.Context) error { return do(ctx, player) })
}

// chooseGame returns the game that the flag names, or else the server's only one.
func (r remote) chooseGame(ctx context.Context, js jetstream.JetStream) (string, error) {
	if r.Game != "" {
		return r.Game, ident.Check(r.Game)
	}
	games, err := listGames(ctx, js)
	switch {
	case errors.Is(err, nats.ErrNoResponders) && !r.Analytics:
		return "", r.blameDomain(err)
	case err != nil:
		return "", fmt.Errorf("cannot list the server's games, so name one with --game: %w", err)
	case len(games) == 0:
		return "", errors.New("the server has no game; start one with `idlewell serve`")
	case len(games) > 1:
		return "", fmt.Errorf("the server has several games; choose one with --game: %s", strings.Join(games, ", "))
	default:
		return games[0], nil
	}
}

// withConn runs do with a connection and the id of the game, until the server refuses it a subject.
func (r remote) withConn(
	ctx context.Context, do func(ctx context.Context, js jetstream.JetStream, game string) error,
) error {
	js, err := r.connect()
	if err != nil {
		return err
	}
	defer js.Conn().Close()
	game, err := r.chooseGame(ctx, js)
	if err != nil {
		return err
	}
	err = untilRefused(ctx, js.Conn(), func(ctx context.Context) error { return do(ctx, js, game) })
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, eventlog.ErrNoGame) {
		games, listErr := listGames(ctx, js)
		if listErr == nil && !slices.Contains(games, game) {
			return fmt.Errorf("the server has no game %q%s", game, ident.Suggest(game, slices.Values(games)))
		}
		if errors.Is(listErr, nats.ErrNoResponders) && !r.Analytics {
			return r.blameDomain(err)
		}
	}
	return err
}

func (r remote) blameDomain(err error) error {
	if r.Domain != "" {
		return fmt.Errorf("no JetStream answers in the domain %q: %w", r.Domain, err)
	}
	return fmt.Errorf("the server has no JetStream of its own; name a domain with --js-domain: %w", err)
}

// withLog runs do with the game's log, unless a restore has left it half there.
func (r remote) withLog(ctx context.Context, do func(context.Context, jetstream.JetStream, *eventlog.Log) error) error {
	return r.withAnyLog(ctx, func(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
		status, err := log.Status(ctx, 0)
		if err == nil {
			_, err = eventlog.Epoch(status)
		}
		if err != nil {
			return err
		}
		return do(ctx, js, log)
	})
}

func (r remote) withAnyLog(
	ctx context.Context, do func(context.Context, jetstream.JetStream, *eventlog.Log) error,
) error {
	return r.withConn(ctx, func(ctx context.Context, js jetstream.JetStream, game string) error {
		log, err := eventlog.Open(ctx, js, game)
		if err != nil {
			return err
		}
		return do(ctx, js, log)
	})
}

// show prints a result as JSON, or else for people.
func (r remote) show(result any, forPeople func() error) error {
	if r.JSON {
		return printJSON(result)
	}
	return forPeople()
}

// say prints a result as JSON, or else as a sentence.
func (r remote) say(result any, format string, args ...any) error {
	return r.show(result, func() error {
		_, err := fmt.Printf(format+"\n", args...)
		return err
	})
}

// orGame names the game, unless the flag has.
func (r remote) orGame(id string) remote {
	r.Game = cmp.Or(r.Game, id)
	return r
}

func printJSON(value any) error { return json.NewEncoder(os.Stdout).Encode(value) }

// Command driver plays the Go client as its standard input says, for the scenarios in client/scenarios.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
)

type command struct {
	Key, Command string
	Action       wire.Request
	Call         string
	Purchase     wire.StorePurchase
	wire.Link
}

type answer struct {
	To       string                     `json:"to"`
	Player   string                     `json:"player,omitempty"`
	Pending  int                        `json:"pending"`
	State    map[string]string          `json:"state,omitempty"`
	Estimate map[string]string          `json:"estimate,omitempty"`
	Error    string                     `json:"error,omitempty"`
	Earned   string                     `json:"earned,omitempty"`
	Results  []string                   `json:"results,omitempty"`
	Paid     string                     `json:"paid,omitempty"`
	Both     []string                   `json:"both,omitempty"`
	Data     map[string]json.RawMessage `json:"data,omitempty"`
	Variant  string                     `json:"variant,omitempty"`
	Result   json.RawMessage            `json:"result,omitempty"`
	Grants   []string                   `json:"grants,omitempty"`
	Board    *shownBoard                `json:"board,omitempty"`
}

func main() {
	url, guest, secret, folder := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	account := client.NewAccount(guest, client.Folder(folder))
	var credentials nats.Option
	var game, player string
	if secret == "account" {
		signedIn := must(account.Session(context.Background()))
		credentials, game, player = account.Credentials(signedIn), signedIn.Game, signedIn.Player
	} else {
		credentials, game, player = signInAsGuest(guest, secret)
	}
	nc := must(nats.Connect(url, credentials, nats.MaxReconnects(-1),
		nats.ReconnectWait(200*time.Millisecond), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))
	session := must(client.New(nc, game).Open(context.Background(), player, client.Folder(folder)))
	defer session.Close()

	input := json.NewDecoder(os.Stdin)
	for c := (command{}); input.Decode(&c) == nil; c = (command{}) {
		if c.Command == "account" {
			write(useAccount(account, c))
			continue
		}
		if c.Command == "board" {
			write(readBoard(client.New(nc, game).Player(player), c))
			continue
		}
		if c.Command == "send" {
			go report(c.Key, session.Send(c.Action))
		}
		state := cmp.Or(session.State(), new(wire.State))
		write(answer{
			To: c.Key, Player: player, Pending: len(session.Pending()), Data: state.Data, Variant: state.Variant,
			State: summary(session.State()), Estimate: summary(session.Estimate()),
		})
	}
}

func signInAsGuest(url, secret string) (credentials nats.Option, game, player string) {
	first := must(guestToken(url, secret))
	var claims jwt.RegisteredClaims
	_, _, err := jwt.NewParser().ParseUnverified(first, &claims)
	game, player = must(claims, err).Audience[0], claims.Subject
	return client.SignIn(game, player, func() string {
		if first != "" {
			defer func() { first = "" }()
			return first
		}
		return must(guestToken(url, secret))
	}), game, player
}

func guestToken(url, secret string) (string, error) {
	body := must(json.Marshal(map[string]string{"secret": secret}))
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	var signedIn struct{ Token string }
	err = json.NewDecoder(response.Body).Decode(&signedIn)
	return signedIn.Token, err
}

func report(key string, pending *client.Pending) {
	a := answer{To: key + " settled"}
	reply, err := pending.Wait(context.Background())
	if err != nil {
		a.Error = codeOf(err)
		write(a)
		return
	}
	if report := client.Report(reply); report != nil {
		a.Earned = report.EarnedAway["honey"].String()
		a.Grants = showGrants(report)
	}
	a.Result = client.Result(reply)
	for _, result := range reply.Results {
		a.Results = append(a.Results, "ok")
		if result.Error != nil {
			a.Results[len(a.Results)-1] = codeOf(result.Error)
		}
	}
	write(a)
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return string(refusal.Code)
	}
	return err.Error()
}

func summary(state *wire.State) map[string]string {
	if state == nil {
		return nil
	}
	in := state.Instances["main"]
	shown := map[string]string{"locked": strings.Join(slices.Sorted(maps.Keys(in.Locked)), ",")}
	for id, balance := range in.Balances {
		shown[id] = balance.String()
	}
	for id, generator := range in.Generators {
		shown[id] = generator.Count.String()
	}
	for id, upgrade := range in.Upgrades {
		shown[id] = fmt.Sprint(upgrade.Level)
	}
	return shown
}

// write is safe for concurrent use, as it makes one call to the system.
func write(a answer) { fmt.Printf("%s\n", must(json.Marshal(a))) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/idlewell/idlewell/internal/serve/api"
	"github.com/idlewell/idlewell/internal/serve/auth"
)

// overHTTP has each request bear its player's token, as with --auth.
func (r run) overHTTP(ctx context.Context, players int) error {
	return r.withScene(ctx, 1, true, players, func(s scene) error {
		post, err := s.startAPI()
		if err != nil {
			return err
		}
		viaHTTP := s.product
		viaHTTP.post = post
		_, err = r.compare(line{name: "actions over HTTP, against NATS", unit: "/s", atLeast: 0.5},
			s.rate(ctx, viaHTTP, r.Round), s.rate(ctx, s.product, r.Round))
		return err
	})
}

// startAPI returns a function that posts a player's request on a connection that is kept open.
func (s scene) startAPI() (func(player int, body []byte) ([]byte, error), error) {
	keys, tokens, err := s.signAll()
	if err != nil {
		return nil, err
	}
	nc, err := s.connect()
	if err != nil {
		return nil, err
	}
	handler, err := api.New(api.Config{Conn: nc, Log: s.log, Keys: keys, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	site, transport := httptest.NewServer(handler), &http.Transport{MaxIdleConnsPerHost: clients}
	s.cleanups = append(s.cleanups, site.Close, transport.CloseIdleConnections)
	return func(player int, body []byte) ([]byte, error) {
		request, err := http.NewRequest(http.MethodPost, site.URL+"/v1/act/"+playerID(player), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+tokens[player])
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close() //nolint:errcheck // it has been read
		reply := make([]byte, response.ContentLength)
		_, err = io.ReadFull(response.Body, reply)
		return reply, err
	}, nil
}

// signAll makes keys, and a token for each player.
func (s scene) signAll() (keys auth.Keys, tokens []string, err error) {
	folder, err := os.MkdirTemp("", "idlewell-bench")
	if err != nil {
		return "", nil, err
	}
	s.cleanups = append(s.cleanups, func() { _ = os.RemoveAll(folder) }) // the keys open nothing
	keys, tokens = auth.Keys(folder), make([]string, s.players)
	err = keys.Ensure()
	for player := 0; player < s.players && err == nil; player++ {
		tokens[player], err = keys.Sign(s.game.ID, playerID(player), time.Now().Add(time.Hour))
	}
	return keys, tokens, err
}

func playerID(player int) string { return fmt.Sprint("player-", player) }

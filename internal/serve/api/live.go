package api

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	// streamsPerPlayer is for one process.
	streamsPerPlayer = 8
	// streamBuffer is how many messages may wait for a slow reader. It misses those past that, and sees the gap.
	streamBuffer = 256
	// accessInterval is how often a stream's token and its player's ban are looked at again.
	accessInterval = time.Second
	// keepAlive is below the time after which proxies end a silent response.
	keepAlive    = 15 * time.Second
	writeTimeout = 10 * time.Second
)

// live sends each of a player's live messages as a server-sent event.
func (a *API) live(w http.ResponseWriter, r *http.Request) error {
	player := r.PathValue("player")
	defer a.streams.add(player, -1)
	if a.streams.add(player, 1) > streamsPerPlayer {
		return protocol.Refuse(wire.ErrRateLimited, "a player may have %d streams open", streamsPerPlayer)
	}
	messages := make(chan *nats.Msg, streamBuffer)
	sub, err := a.Conn.ChanSubscribe(a.subjects.Live(player), messages)
	if err != nil {
		return err
	}
	defer sub.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
	// Whoever has the response's header must miss no later event.
	if err := a.Conn.FlushTimeout(replyWait); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back
	a.stream(w, r, messages)
	return nil
}

func (a *API) stream(w http.ResponseWriter, r *http.Request, messages <-chan *nats.Msg) {
	control := http.NewResponseController(w)
	send := func(format string, args ...any) error {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // any real connection takes one
		_, err := fmt.Fprintf(w, format, args...)
		return errors.Join(err, control.Flush())
	}
	access, quiet := time.NewTicker(accessInterval), time.NewTicker(keepAlive)
	defer access.Stop()
	defer quiet.Stop()
	for err := send(": open\n\n"); err == nil; {
		select {
		case msg := <-messages:
			err = send("data: %s\n\n", msg.Data) // a worker's JSON has no line break
		case <-quiet.C:
			err = send(": alive\n\n")
		case <-access.C:
			err = a.authorize(thePlayer, r)
		case <-r.Context().Done():
			return
		}
	}
}

// streamCount counts each player's open streams.
type streamCount struct {
	mu   sync.Mutex
	open map[string]int
}

func (c *streamCount) add(player string, change int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil {
		c.open = map[string]int{}
	}
	count := c.open[player] + change
	c.open[player] = count
	if count == 0 {
		delete(c.open, player)
	}
	return count
}

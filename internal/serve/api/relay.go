package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nuid"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	// replyWait outlasts the time for which a worker tries a request.
	replyWait = 6 * time.Second
	// backendInbox takes a player's place in the subject of a reply that no player may overhear. It is no id.
	backendInbox = "~"
)

var errNoWorker = errors.New("no worker serves this game")

func (a *API) act(w http.ResponseWriter, r *http.Request) error {
	player := r.PathValue("player")
	return a.pass(w, r, a.subjects.Act(player), player)
}

func (a *API) admin(w http.ResponseWriter, r *http.Request) error {
	return a.pass(w, r, a.subjects.Admin(r.PathValue("player")), backendInbox)
}

func (a *API) everyone(w http.ResponseWriter, r *http.Request) error {
	return a.pass(w, r, a.subjects.Admin(protocol.Everyone), backendInbox)
}

// pass sends the body on once, as it is, and answers with the reply as it is.
func (a *API) pass(w http.ResponseWriter, r *http.Request, subject, inbox string) error {
	body, err := readBody(w, r, protocol.MaxRequestSize)
	if err != nil {
		return err
	}
	reply, err := a.relay.request(r.Context(), subject, inbox, body)
	if err != nil {
		return err
	}
	status := http.StatusOK
	var refused struct{ Error *wire.Error }
	if bytes.Contains(reply, []byte(`"error":`)) && json.Unmarshal(reply, &refused) == nil && refused.Error != nil {
		status = statusOf(refused.Error.Code)
	}
	write(w, status, reply)
	return nil
}

// relay makes requests whose replies come to any player's inbox, where workers want a player's to go.
type relay struct {
	nc       *nats.Conn
	subjects protocol.Subjects
	id       string
	sent     atomic.Uint64
	// waiting holds a *call by the last token of its reply's subject.
	waiting sync.Map
}

// call is a request that waits for its reply. Only the subscription touches its parts.
type call struct {
	done      chan []byte
	joined    []byte
	partsLeft int
}

func newRelay(nc *nats.Conn, subjects protocol.Subjects) (*relay, error) {
	r := &relay{nc: nc, subjects: subjects, id: nuid.Next()}
	sub, err := nc.Subscribe(r.replySubject("*", "*"), r.receive)
	if err != nil {
		return nil, err
	}
	return r, errors.Join(sub.SetPendingLimits(-1, -1), nc.Flush())
}

func (r *relay) replySubject(inbox, key string) string {
	return r.subjects.Inbox(inbox) + "." + r.id + "." + key
}

func (r *relay) request(ctx context.Context, subject, inbox string, body []byte) ([]byte, error) {
	key, c := strconv.FormatUint(r.sent.Add(1), 10), &call{done: make(chan []byte, 1)}
	r.waiting.Store(key, c)
	defer r.waiting.Delete(key)
	if err := r.nc.PublishRequest(subject, r.replySubject(inbox, key), body); err != nil {
		return nil, err
	}
	timeout := time.NewTimer(replyWait)
	defer timeout.Stop()
	select {
	case reply := <-c.done:
		if len(reply) == 0 {
			return nil, errNoWorker
		}
		return reply, nil
	case <-timeout.C:
		return nil, nats.ErrTimeout
	case <-ctx.Done():
		return nil, protocol.Refuse(wire.ErrUnavailable, "the caller has gone")
	}
}

func (r *relay) receive(msg *nats.Msg) {
	key := msg.Subject[strings.LastIndexByte(msg.Subject, '.')+1:]
	waiting, isAwaited := r.waiting.Load(key)
	if !isAwaited {
		return
	}
	if c := waiting.(*call); c.add(msg.Data) {
		r.waiting.Delete(key)
		c.done <- c.joined
	}
}

// add takes the next message of a reply, and reports whether that is whole.
func (c *call) add(data []byte) bool {
	const longestHead = 1024
	if c.partsLeft > 0 {
		c.joined, c.partsLeft = append(c.joined, data...), c.partsLeft-1
		return c.partsLeft == 0
	}
	var head struct{ Parts int }
	if len(data) < longestHead && bytes.Contains(data, []byte(`"parts":`)) && json.Unmarshal(data, &head) == nil {
		c.partsLeft = head.Parts
	}
	if c.partsLeft == 0 {
		c.joined = data
	}
	return c.partsLeft == 0
}

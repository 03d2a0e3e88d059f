package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	// The wait for one reply starts short, so that a lost request costs little, and grows.
	firstWait, longestWait   = time.Second, 6 * time.Second
	firstPause, longestPause = 20 * time.Millisecond, time.Second
	// replyLife is how long the reply to one sending is listened for.
	replyLife = 30 * time.Second
)

// lenient spares the search for duplicate names, which no worker writes.
var lenient = jsontext.AllowDuplicateNames(true)

// response is a reply whose state is still text, as it may have only what has changed.
type response struct {
	wire.Reply
	State json.RawMessage `json:"state"`
}

// answer is what came of one sending.
type answer struct {
	sending int
	*response
	err error
}

// isRefused reports whether the server has stored nothing. It remembers no refusal, so another sending of the
// request may yet be accepted.
func (a answer) isRefused() bool {
	isOther := func(r wire.Result) bool { return r.Error == nil }
	return a.Error != nil || a.Results != nil && !slices.ContainsFunc(a.Results, isOther)
}

// failure returns why the request must be sent again, or nil.
func (a answer) failure() error {
	if a.err == nil && (errors.Is(a.refusal(), wire.ErrUnavailable) || errors.Is(a.refusal(), wire.ErrRateLimited)) {
		return a.Error
	}
	return a.err
}

func (r *response) refusal() error {
	if r.Error == nil {
		return nil
	}
	return r.Error
}

// exchange hears the replies to all sendings of one request.
type exchange struct {
	line
	body     []byte
	answers  chan answer
	sendings int
}

// settle sends a request until it is answered, be it with a refusal.
func (l line) settle(ctx context.Context, id string, body []byte) (*response, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e := &exchange{line: l, body: body, answers: make(chan answer)}
	var cause error
	for wait, pause := firstWait, firstPause; ; pause = min(2*pause, longestPause) {
		a := e.ask(ctx, wait)
		err := a.failure()
		switch {
		case err == nil:
			return a.response, nil
		case errors.Is(err, nats.ErrMaxPayload):
			return nil, protocol.Refuse(wire.ErrBadRequest, "the request is above the limit of 16 KiB")
		case errors.Is(err, nats.ErrConnectionClosed) && l.nc.IsClosed(): // a forced reconnect gives that error too
			return nil, &UnsettledError{id, err}
		case errors.Is(err, context.DeadlineExceeded):
			wait = min(2*wait, longestWait)
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		if late := e.await(ctx, pause/2+rand.N(pause/2)); late.failure() == nil {
			return late.response, nil
		}
		if ctx.Err() != nil && !errors.Is(cause, ctx.Err()) {
			cause = fmt.Errorf("%w (%w)", cause, ctx.Err())
		}
		if ctx.Err() != nil {
			return nil, &UnsettledError{id, cause}
		}
	}
}

// ask sends the request again, and returns the answer that counts.
func (e *exchange) ask(ctx context.Context, wait time.Duration) answer {
	// The connection would keep every copy, and send them all at once.
	if e.nc.IsReconnecting() {
		return answer{err: nats.ErrConnectionReconnecting}
	}
	e.sendings++
	go func(a answer) {
		a.response, a.err = e.request(ctx, e.body)
		select {
		case e.answers <- a:
		case <-ctx.Done():
		}
	}(answer{sending: e.sendings})
	return e.await(ctx, wait)
}

// await returns an acceptance of any sending, or any answer to the last. The refusal of an earlier one counts only if
// the last then stays unanswered.
func (e *exchange) await(ctx context.Context, wait time.Duration) answer {
	timer := time.NewTimer(wait)
	defer timer.Stop()
	otherwise := answer{err: context.DeadlineExceeded}
	for {
		select {
		case a := <-e.answers:
			if a.sending == e.sendings || a.err == nil && !a.isRefused() {
				return a
			}
			if a.failure() == nil {
				otherwise = a
				timer.Reset(longestWait)
			}
		case <-e.reconnected:
			return answer{err: nats.ErrDisconnected}
		case <-timer.C:
			return otherwise
		case <-ctx.Done():
			return answer{err: ctx.Err()}
		}
	}
}

func (l line) request(ctx context.Context, body []byte) (*response, error) {
	first, cancel := context.WithTimeout(ctx, replyLife)
	defer cancel()
	msg, err := l.nc.RequestWithContext(first, l.subject, body)
	if err != nil {
		return nil, err
	}
	header := new(response)
	if err := jsonv2.Unmarshal(msg.Data, header, lenient); err != nil || header.Parts == 0 {
		return header, err
	}
	whole, err := l.requestParts(ctx, body)
	if err == nil {
		whole.Duplicate = header.Duplicate
	}
	return whole, err
}

// requestParts repeats a request on an inbox that takes more than one message.
func (l line) requestParts(ctx context.Context, body []byte) (*response, error) {
	sub, err := l.nc.SubscribeSync(l.nc.NewInbox())
	if err != nil {
		return nil, err
	}
	defer sub.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
	if err := errors.Join(sub.SetPendingLimits(-1, -1), l.nc.PublishRequest(l.subject, sub.Subject, body)); err != nil {
		return nil, err
	}
	next := func() ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, longestWait)
		defer cancel()
		msg, err := sub.NextMsgWithContext(ctx)
		if err != nil {
			return nil, err
		}
		return msg.Data, nil
	}
	var header response
	text, err := next()
	if err == nil {
		err = json.Unmarshal(text, &header)
	}
	if err != nil || header.Parts == 0 {
		return &header, err
	}
	text = nil
	for range header.Parts {
		part, err := next()
		if err != nil {
			return nil, err
		}
		text = append(text, part...)
	}
	reply := new(response)
	return reply, json.Unmarshal(text, reply)
}

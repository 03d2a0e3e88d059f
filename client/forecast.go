package client

import (
	"context"
	"strconv"

	"github.com/idlewell/idlewell/client/wire"
)

// Forecast reads when an item will be affordable, a currency full or a goal
// reached, if the player does nothing until then. It changes nothing.
func (l line) Forecast(ctx context.Context, item string, options ...Option) (*wire.Forecast, error) {
	reply, err := l.do(ctx, wire.Request{Action: wire.ReadForecast, Item: item}, options...)
	if err != nil {
		return nil, err
	}
	return reply.Forecast, nil
}

// When has a forecast wait for something other than the default for its kind of item.
func When(when wire.When) Option {
	return func(r *wire.Request) error { r.When = when; return nil }
}

// WithCount has a forecast wait until so many are affordable at once, or an offer be redeemed so many times.
func WithCount(count int64) Option {
	return func(r *wire.Request) error { r.Count = strconv.FormatInt(count, 10); return nil }
}

// WhilePresent has a forecast assume that the player never goes away.
func WhilePresent() Option { return func(r *wire.Request) error { r.Present = true; return nil } }

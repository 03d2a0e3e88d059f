package natstest

import (
	"errors"
	"net"
	"sync/atomic"
)

// Gate is a nats.CustomDialer that keeps its client out while Closed is set.
type Gate struct{ Closed *atomic.Bool }

// Dial connects, unless the gate is closed.
func (g Gate) Dial(network, address string) (net.Conn, error) {
	if g.Closed.Load() {
		return nil, errors.New("the gate is closed")
	}
	return net.Dial(network, address)
}

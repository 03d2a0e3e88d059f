package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/display"
)

// sendToAll sends a request that is about no one player.
func (s sender) sendToAll(ctx context.Context, request wire.Request) (reply *wire.Reply, err error) {
	err = s.withConn(ctx, func(ctx context.Context, js jetstream.JetStream, game string) error {
		ctx, cancel := context.WithTimeout(ctx, s.Timeout)
		defer cancel()
		reply, err = client.New(js.Conn(), game).Everyone().Do(ctx, request)
		return err
	})
	return reply, err
}

type boardCommand struct {
	Board  string  `arg:"" help:"The board's id."`
	Player string  `placeholder:"ID" help:"Also show this player's rank, and those around it."`
	Top    *string `placeholder:"10" help:"How many rows to show from the top, up to 100."`
	Around *string `placeholder:"3" help:"How many to show on each side of the player's, up to 25."`
	Back   *string `placeholder:"N" help:"Show the round that is N before the latest."`
	Group  *string `placeholder:"N" help:"Show this group (default: the player's, or the first)."`
	sender
}

func (c boardCommand) Run(ctx context.Context) error {
	fields := map[string]*string{"top": c.Top, "around": c.Around, "back": c.Back, "group": c.Group}
	request, err := protocol.ParseWords([]string{string(wire.ReadBoard), c.Board}, fields)
	if err != nil {
		return err
	}
	var reply *wire.Reply
	if c.Player == "" {
		reply, err = c.sendToAll(ctx, request)
	} else {
		reply, err = c.send(ctx, c.Player, true, request)
	}
	if err != nil {
		return err
	}
	return c.show(reply.Board, func() error { return display.Board(os.Stdout, reply.Board) })
}

type giftCommand struct {
	Name     string   `arg:"" optional:"" help:"A name that no other gift has had. With none, the gifts are listed."`
	Items    []string `arg:"" optional:"" help:"ITEM=AMOUNT..."`
	For      string   `default:"7d" placeholder:"DURATION" help:"How long it can be had (default: 7d)."`
	Reason   *string  `help:"A note that players get with it."`
	Instance *string  `placeholder:"ID" help:"The content that it is given in (default: the first)."`
	Withdraw bool     `help:"Keep the gift from those who have not had it yet."`
	consent
	sender
}

func (c giftCommand) request() (wire.Request, error) {
	switch {
	case c.Name == "" && !c.Withdraw:
		return wire.Request{Action: wire.ReadGifts}, nil
	case c.Withdraw && (c.Name == "" || len(c.Items) > 0):
		return wire.Request{}, errors.New("--withdraw takes a gift's name, and no items")
	case c.Withdraw:
		return protocol.ParseWords([]string{string(wire.WithdrawGift), c.Name}, nil)
	case len(c.Items) == 0:
		return wire.Request{}, errors.New("a gift needs a name and items, as in `gift sorry gems=50`")
	}
	words := append([]string{string(wire.SendGift), c.Name, c.For}, c.Items...)
	return protocol.ParseWords(words, map[string]*string{"reason": c.Reason, "instance": c.Instance})
}

func (c giftCommand) Run(ctx context.Context) error {
	request, err := c.request()
	if err == nil && request.Action == wire.SendGift {
		err = c.ask(ctx, "Give %s to every player who visits within %s?", request.Items.Short(), c.For)
	}
	if err != nil {
		return err
	}
	reply, err := c.sendToAll(ctx, request)
	if err != nil {
		return err
	}
	return c.show(reply, func() error {
		if reply.Duplicate {
			fmt.Println("A repeat, which changed nothing.")
		}
		return display.Gifts(os.Stdout, reply.Gifts)
	})
}

package client

import (
	"encoding/json"
	"errors"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
)

// rules is the reply to the read of that name, with the part of the game that a session needs.
type rules struct {
	Hash string          `json:"rules"`
	Game json.RawMessage `json:"game"`

	firstContent string
	contents     map[string]content
}

type content struct {
	Offline    struct{ After int64 }
	Currencies map[string]struct{ Max amount.Amount }
	Generators map[string]struct{ Growth amount.Amount }
	Upgrades   map[string]struct {
		Growth   amount.Amount
		MaxLevel int64 `json:"max_level"`
	}
	Boosts map[string]struct{ Cost amount.Map }
	Offers map[string]struct {
		Reward            amount.Map
		Cooldown, Charges int64
		Backend           bool
	}
}

// decode fills in what follows from Game.
func (r *rules) decode() (err error) {
	var game struct{ Contents map[string]content }
	if err := json.Unmarshal(r.Game, &game); err != nil {
		return err
	}
	r.contents = game.Contents
	r.firstContent, err = firstContent(r.Game)
	return err
}

func firstContent(file json.RawMessage) (string, error) {
	var game struct{ Contents json.RawMessage }
	if err := json.Unmarshal(file, &game); err != nil {
		return "", err
	}
	contents, _, _ := protocol.ReadObject(game.Contents)
	if len(contents) == 0 {
		return "", errors.New("the game's rules list no content")
	}
	return contents[0].Key, nil
}

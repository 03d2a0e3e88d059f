package liveops

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Difference is a value of the game file that is added, removed or changed.
type Difference struct {
	Path string `json:"path"`
	// Old is empty if it is added, and New if it is removed.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

func (d Difference) String() string {
	switch {
	case d.Old == "":
		return "+ " + d.Path + ": " + d.New
	case d.New == "":
		return "- " + d.Path
	}
	return "~ " + d.Path + ": " + d.Old + " → " + d.New
}

// Diff compares what two game files mean, so comments and layout do not show.
func Diff(old, current *game.Game) []Difference {
	a, _ := old.MarshalJSON() // each was encoded once, to be hashed
	b, _ := current.MarshalJSON()
	return diff([]Difference{}, "", "", a, b)
}

func diff(found []Difference, path, key string, old, current json.RawMessage) []Difference {
	if bytes.Equal(old, current) {
		return found
	}
	oldMembers, currentMembers := members(old), members(current)
	if oldMembers == nil || currentMembers == nil {
		return append(found, Difference{path, show(key, old), show(key, current)})
	}
	if path != "" {
		path += "."
	}
	before := len(found)
	for _, m := range oldMembers {
		found = diff(found, path+m.Key, m.Key, m.Value, valueOf(currentMembers, m.Key))
	}
	for _, m := range currentMembers {
		if valueOf(oldMembers, m.Key) == nil {
			found = diff(found, path+m.Key, m.Key, nil, m.Value)
		}
	}
	if len(found) == before {
		found = append(found, Difference{path + "*", "one order", "another"})
	}
	return found
}

// members lists an object or an array, and is nil for anything else.
func members(value json.RawMessage) []protocol.Member {
	list := []protocol.Member{}
	var entries []json.RawMessage
	if object, _, fault := protocol.ReadObject(value); fault == nil {
		return append(list, object...)
	} else if json.Unmarshal(value, &entries) != nil {
		return nil
	}
	for i, entry := range entries {
		list = append(list, protocol.Member{Key: strconv.Itoa(i), Value: entry})
	}
	return list
}

func valueOf(list []protocol.Member, key string) json.RawMessage {
	if i := slices.IndexFunc(list, func(m protocol.Member) bool { return m.Key == key }); i >= 0 {
		return list[i].Value
	}
	return nil
}

var durationKeys = []string{"tick", "cycle", "duration", "max_duration", "after", "cap", "cooldown", "every", "warp"}

// show writes a value as a game file would.
func show(key string, value json.RawMessage) string {
	if value == nil {
		return ""
	}
	if list := members(value); list != nil {
		text := ""
		for _, m := range list {
			if text += ", "; value[0] == '{' {
				text += m.Key + ": "
			}
			text += show(m.Key, m.Value)
		}
		return fmt.Sprintf("%c%s%c", value[0], text[min(2, len(text)):], value[len(value)-1])
	}
	text := protocol.Member{Value: value}.Scalar()
	if ms, err := strconv.ParseInt(string(value), 10, 64); err == nil && slices.Contains(durationKeys, key) {
		return duration.Format(ms)
	}
	if a, err := amount.Parse(text); err == nil && len(bytes.TrimRight([]byte(text), "0")) <= 3 && len(text) > 36 {
		return a.Short()
	}
	return text
}

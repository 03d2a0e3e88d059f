package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
)

var saveFields = []string{"last_seen", "items", "earned", "bought", "prestiged", "goals", "data"}

// earliestSeen is 2000-01-01. An earlier time is a mistake, such as seconds for milliseconds, and would pay decades.
const earliestSeen = 946_684_800_000

func readSave(m Member) (*wire.Save, error) {
	members, _, fault := ReadObject(m.Value)
	if fault != nil {
		return nil, errors.New(`must be such as {"items": {"cash": 500}, "last_seen": "2026-12-01T08:00:00Z"}`)
	}
	save, faults := SaveFrom(members)
	if len(faults) > 0 {
		return nil, errors.New(faults[0].Cause)
	}
	return save, nil
}

// SaveFrom makes a player to import of an object's members. A null, or an empty object, counts as absent.
func SaveFrom(members []Member) (save *wire.Save, faults []Fault) {
	save = new(wire.Save)
	for _, m := range members {
		if !slices.Contains(saveFields, m.Key) {
			hint := ident.Suggest(m.Key, slices.Values(saveFields))
			if hint == "" {
				hint = fmt.Sprintf("; the fields are %v", saveFields)
			}
			faults = append(faults, Fault{m.KeyOffset, fmt.Sprintf("unknown field %.70q%s", m.Key, hint), true})
		} else if err := readSaveField(save, m); err != nil {
			faults = append(faults, Fault{Offset: m.ValueOffset, Cause: m.Key + ": " + err.Error()})
		}
	}
	return save, faults
}

func readSaveField(save *wire.Save, m Member) (err error) {
	if string(m.Value) == "null" || m.Value[0] == '{' && len(bytes.TrimSpace(m.Value[1:])) == 1 {
		return nil
	}
	switch m.Key {
	case "last_seen":
		save.LastSeen, err = ParseLastSeen(m.Scalar())
	case "items":
		save.Items, err = readSaved(m)
	case "earned":
		save.Earned, err = readSaved(m)
	case "bought":
		save.Bought, err = readSaved(m)
	case "prestiged":
		save.Prestiged, err = readSaved(m)
	case "goals":
		if json.Unmarshal(m.Value, &save.Goals) != nil {
			return errors.New(`must list ids, such as ["first_million"]`)
		}
	case "data":
		save.Data, err = readData(m)
	}
	return err
}

// ParseLastSeen reads a date, which is in UTC unless it has an offset, or Unix milliseconds.
func ParseLastSeen(text string) (int64, error) {
	at, err := strconv.ParseInt(text, 10, 64)
	if date, isDate := duration.ParseDate(text, time.UTC); err != nil && isDate {
		at, err = date.UnixMilli(), nil
	}
	switch {
	case err != nil:
		return 0, fmt.Errorf("%.40q is no time; write one such as 2026-12-01T08:00:00Z, or Unix milliseconds", text)
	case at < earliestSeen:
		return 0, fmt.Errorf("%s is before the year 2000; a number counts milliseconds, not seconds", text)
	}
	return at, nil
}

func readSaved(m Member) (amount.Map, error) {
	members, _, fault := ReadObject(m.Value)
	if m.Value[0] != '{' {
		return nil, errors.New(`must map ids to amounts, such as {"cash": 500}`)
	}
	if fault != nil {
		return nil, errors.New(fault.Cause)
	}
	amounts := make(amount.Map, len(members))
	for _, entry := range members {
		if string(entry.Value) == "null" {
			continue
		}
		n, err := amount.Parse(strings.TrimSpace(entry.Scalar()))
		if err != nil {
			return nil, fmt.Errorf("%.140s: %w", entry.Key, err)
		}
		amounts[entry.Key] = n
	}
	return amounts, nil
}

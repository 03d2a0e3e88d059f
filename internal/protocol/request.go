package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// The limits of a request.
const (
	MaxRequestSize = 16 << 10
	maxIDLength    = 128
)

var (
	everyRequest = []string{"id", "action", "quiet", "rules", "since"}
	fieldReaders = map[string]func(*wire.Request, Member) error{
		"id":       func(r *wire.Request, m Member) (err error) { r.ID, err = readToken(m); return },
		"action":   func(*wire.Request, Member) error { return nil },
		"instance": func(r *wire.Request, m Member) (err error) { r.Instance, err = readID(m); return },
		"content":  func(r *wire.Request, m Member) (err error) { r.Content, err = readID(m); return },
		"item":     func(r *wire.Request, m Member) (err error) { r.Item, err = readID(m); return },
		"count":    func(r *wire.Request, m Member) (err error) { r.Count, err = readCount(m); return },
		"items":    func(r *wire.Request, m Member) (err error) { r.Items, err = readItems(m); return },
		"duration": func(r *wire.Request, m Member) (err error) { r.Duration, err = readDuration(m); return },
		"receipt":  func(r *wire.Request, m Member) (err error) { r.Receipt, err = readReceipt(m); return },
		"rules":    func(r *wire.Request, m Member) (err error) { r.Rules, err = m.Text(); return },
		"reason":   func(r *wire.Request, m Member) (err error) { r.Reason, err = m.Text(); return },
		"when":     func(r *wire.Request, m Member) (err error) { r.When, err = readWhen(m); return },
		"present":  func(r *wire.Request, m Member) (err error) { r.Present, err = readFlag(m); return },
		"quiet":    func(r *wire.Request, m Member) (err error) { r.Quiet, err = readFlag(m); return },
		"device":   func(r *wire.Request, m Member) (err error) { r.Device, err = readID(m); return },
		"since":    func(r *wire.Request, m Member) (err error) { r.Since, err = readVersion(m); return },
		"atomic":   func(r *wire.Request, m Member) (err error) { r.Atomic, err = readFlag(m); return },
		"actions":  func(*wire.Request, Member) error { return nil }, // see readActions

		"transaction": func(r *wire.Request, m Member) (err error) { r.Transaction, err = readReceipt(m); return },
		"purchase":    func(r *wire.Request, m Member) (err error) { r.Purchase, err = readPurchase(m); return },

		"cost":    func(r *wire.Request, m Member) (err error) { r.Cost, err = readItems(m); return },
		"version": func(r *wire.Request, m Member) error { return readOptional(&r.Version, m, math.MaxInt64) },
		"name":    func(r *wire.Request, m Member) (err error) { r.Name, err = readID(m); return },
		"args":    func(r *wire.Request, m Member) (err error) { r.Args, err = readArgs(m); return },
		"data":    func(r *wire.Request, m Member) (err error) { r.Data, err = readData(m); return },
		"top":     func(r *wire.Request, m Member) error { return readOptional(&r.Top, m, maxTop) },
		"around":  func(r *wire.Request, m Member) error { return readOptional(&r.Around, m, maxAround) },
		"back":    func(r *wire.Request, m Member) (err error) { r.Back, err = readWhole(m, 0, maxPlace); return },
		"group":   func(r *wire.Request, m Member) (err error) { r.Group, err = readWhole(m, 1, maxPlace); return },
		"round":   func(r *wire.Request, m Member) (err error) { r.Round, err = readRound(m); return },
		"prize":   func(r *wire.Request, m Member) (err error) { r.Prize, err = readPrize(m); return },
		"save":    func(r *wire.Request, m Member) (err error) { r.Save, err = readSave(m); return },
	}
)

// ParseRequest reads the body of a request. Beside a refusal it returns as
// much as it could read, so that the reply can carry the id.
func ParseRequest(body []byte) (wire.Request, *wire.Error) {
	if len(body) > MaxRequestSize {
		return wire.Request{}, Refuse(wire.ErrBadRequest, "the request has %d bytes; the limit is 16 KiB", len(body))
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	members, end, fault := ReadObject(body)
	if fault != nil {
		return wire.Request{}, Refuse(wire.ErrBadRequest, "%s", fault.Cause)
	}
	request, faults := RequestFrom(members)
	switch {
	case len(faults) > 0:
		return request, Refuse(wire.ErrBadRequest, "%s", faults[0].Cause)
	case len(bytes.TrimSpace(body[end:])) > 0:
		return request, Refuse(wire.ErrBadRequest, "text follows the request's JSON object")
	}
	return request, nil
}

// RequestFrom makes a request of an object's members. A null counts as absent.
func RequestFrom(members []Member) (request wire.Request, faults []Fault) {
	request, faults = readFields(members)
	if request.Action != wire.Batch || len(faults) > 0 {
		return request, faults
	}
	at := slices.IndexFunc(members, func(m Member) bool { return m.Key == "actions" })
	request.Actions, faults = readActions(members[at], request.ID)
	if len(faults) > 0 {
		return request, faults
	}
	return request, checkBatch(request)
}

func readFields(members []Member) (request wire.Request, faults []Fault) {
	given := make([]Member, 0, 8)
	for _, m := range members {
		read, known := fieldReaders[m.Key]
		if !known {
			cause := fmt.Sprintf("unknown field %.70q%s", m.Key, ident.Suggest(m.Key, maps.Keys(fieldReaders)))
			faults = append(faults, Fault{m.KeyOffset, cause, true})
			continue
		}
		if string(m.Value) == "null" {
			continue
		}
		given = append(given, m)
		if err := read(&request, m); err != nil {
			faults = append(faults, Fault{m.ValueOffset, m.Key + ": " + err.Error(), false})
		}
	}
	find := func(key string) int { return slices.IndexFunc(given, func(m Member) bool { return m.Key == key }) }
	at := find("action")
	if at < 0 {
		return request, append(faults, Fault{Cause: `the request needs an "action"`})
	}
	request.Action = wire.Action(given[at].Scalar())
	described, known := catalogue[request.Action]
	if !known {
		return request, append(faults, Fault{given[at].ValueOffset, unknownAction(request.Action), true})
	}
	for _, m := range given {
		if !described.takes(m.Key) {
			faults = append(faults, Fault{Offset: m.KeyOffset, Cause: misplaced(request.Action, m.Key)})
		}
	}
	for _, key := range described.Required {
		isRefundOfNothing := request.Action == wire.Revoke && request.Purchase != nil
		if find(key) < 0 && !isRefundOfNothing {
			faults = append(faults, Fault{Cause: fmt.Sprintf("%s needs %q", request.Action, key)})
		}
	}
	return request, faults
}

func misplaced(action wire.Action, key string) string {
	if action == wire.Batch {
		return fmt.Sprintf("%q belongs on each action, and not on the batch", key)
	}
	return fmt.Sprintf("%s takes no %q", action, key)
}

func unknownAction(action wire.Action) string {
	var names []string
	for name := range catalogue {
		names = append(names, string(name))
	}
	slices.Sort(names)
	hint := ident.Suggest(string(action), slices.Values(names))
	if hint == "" {
		hint = fmt.Sprintf("; the actions are %v", names)
	}
	return fmt.Sprintf("unknown action %.70q%s", action, hint)
}

func readToken(m Member) (string, error) {
	text, err := m.Text()
	if utf8.RuneCountInString(text) > maxIDLength {
		return "", fmt.Errorf("is longer than %d characters", maxIDLength)
	}
	return text, err
}

// readReceipt refuses an empty receipt, which would look as if it protected the grant.
func readReceipt(m Member) (string, error) {
	text, err := m.Text()
	if err == nil && text == "" {
		return "", errors.New("is empty")
	}
	return text, err
}

func readID(m Member) (string, error) {
	text, err := m.Text()
	if err != nil {
		return "", err
	}
	return text, ident.Check(text)
}

func readFlag(m Member) (flag bool, err error) {
	if json.Unmarshal(m.Value, &flag) != nil {
		return false, errors.New("must be true or false")
	}
	return flag, nil
}

func readVersion(m Member) (int64, error) {
	version, err := strconv.ParseInt(m.Scalar(), 10, 64)
	if err != nil || version < 0 {
		return 0, errors.New("must be the version of a state")
	}
	return version, nil
}

func readWhole(m Member, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(m.Scalar(), 10, 64)
	switch {
	case err == nil && least <= n && n <= most:
		return n, nil
	case most == math.MaxInt64:
		return 0, fmt.Errorf("must be a whole number from %d up", least)
	}
	return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
}

// readOptional reads a number for which 0 is not the same as none.
func readOptional(into **int64, m Member, most int64) error {
	n, err := readWhole(m, 0, most)
	*into = &n
	return err
}

func readWhen(m Member) (wire.When, error) {
	known := []wire.When{wire.WhenAffordable, wire.WhenFull, wire.WhenReached}
	if when := wire.When(m.Scalar()); slices.Contains(known, when) {
		return when, nil
	}
	return "", fmt.Errorf("must be one of %v", known)
}

func readCount(m Member) (string, error) {
	text := m.Scalar()
	if text == wire.CountMax {
		return text, nil
	}
	count, err := amount.Parse(text)
	if err == nil && (count.IsZero() || !count.IsWhole()) {
		err = errors.New(`must be a whole number above 0, or "max"`)
	}
	return count.String(), err
}

func readDuration(m Member) (int64, error) {
	ms, err := duration.ParseWire(m.Scalar())
	if err == nil && ms == 0 {
		err = errors.New("must be above 0")
	}
	return ms, err
}

func readItems(m Member) (amount.Map, error) {
	members, _, fault := ReadObject(m.Value)
	if m.Value[0] != '{' || fault == nil && len(members) == 0 {
		return nil, errors.New(`must map at least one id to an amount, such as {"gems": 5}`)
	}
	if fault != nil {
		return nil, errors.New(fault.Cause)
	}
	items := make(amount.Map, len(members))
	for _, item := range members {
		if err := ident.Check(item.Key); err != nil {
			return nil, err
		}
		a, err := amount.Parse(item.Scalar())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", item.Key, err)
		}
		items[item.Key] = a
	}
	return items, nil
}

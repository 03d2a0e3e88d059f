package script

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// expectation holds what came against a part of it that a script gives.
type expectation struct {
	// kinds holds the kind of each id of the game file, and is "" for one that is no item.
	kinds map[string]string
	// isInList has what is left out match nothing but null, or any entry without it would do.
	isInList   bool
	mismatches []string
}

// decodeExactly keeps the digits of numbers.
func decodeExactly(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // the text has been read or written as JSON before
	return value
}

func (x *expectation) failf(format string, args ...any) {
	x.mismatches = append(x.mismatches, fmt.Sprintf(format, args...))
}

func (x *expectation) mismatch(path, want string, got any) {
	x.failf("%s: expected %s, got %s", path, want, shown(got))
}

func shown(value any) string {
	if value == nil {
		return "nothing"
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	if runes := []rune(string(text)); len(runes) > 300 {
		return string(runes[:300]) + "…"
	}
	return string(text)
}

// match needs the type of what came, as a reply leaves out what is 0 or empty, and a slip of the pen must not pass
// for that. The type is nil for JSON of any shape.
func (x *expectation) match(path string, want, got any, t reflect.Type) {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[json.RawMessage]() {
		t = nil
	}
	switch want := want.(type) {
	case map[string]any:
		if _, isObject := got.(map[string]any); isRange(want) && (isScalar(t) || t == nil && !isObject) {
			x.matchRange(path, want, got, measureOf(path, t))
		} else {
			x.matchObject(path, want, got, t)
		}
	case []any:
		x.matchList(path, want, got, t)
	default:
		if !isSame(want, got, t, measureOf(path, t)) {
			x.mismatch(path, shown(want), got)
		}
	}
}

func isScalar(t reflect.Type) bool {
	composites := []reflect.Kind{reflect.Struct, reflect.Map, reflect.Slice}
	return t != nil && (t == reflect.TypeFor[amount.Amount]() || !slices.Contains(composites, t.Kind()))
}

func isRange(want map[string]any) bool {
	return len(want) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool {
		return key != "min" && key != "max"
	})
}

// measure says how a value may be written. Milliseconds and counts take either.
type measure struct {
	name             string
	amounts, lengths bool
}

func measureOf(path string, t reflect.Type) measure {
	switch {
	case strings.HasPrefix(path, "reached."):
		return measure{"a duration such as 2d", false, true}
	case t != nil && t.Kind() == reflect.Int64:
		return measure{"a number or a duration", true, true}
	}
	return measure{"an amount such as 1e6", true, false}
}

// read gives an amount, which may be negative, or the milliseconds of a duration. It is nil for anything else.
func (m measure) read(value any) *big.Int {
	if value == nil {
		return new(big.Int)
	}
	text, isNegative := strings.CutPrefix(fmt.Sprint(value), "-")
	if ms, err := duration.Parse(text); err == nil && m.lengths {
		return amount.New(ms).Millionths()
	}
	a, err := amount.Parse(text)
	if err != nil {
		err = a.UnmarshalText([]byte(text)) // a price may be above the ceiling
	}
	switch {
	case err != nil || !m.amounts:
		return nil
	case isNegative:
		return new(big.Int).Neg(a.Millionths())
	}
	return a.Millionths()
}

func isSame(want, got any, t reflect.Type, m measure) bool {
	if want == got || got == nil && (want == false || want == "") {
		return true
	}
	if t != nil && !isScalar(t) {
		return false
	}
	wanted, came := m.read(want), m.read(got)
	return wanted != nil && came != nil && wanted.Cmp(came) == 0
}

func (x *expectation) matchRange(path string, want map[string]any, got any, m measure) {
	came, holds := m.read(got), got != nil || !x.isInList
	var bounds []string
	for _, bound := range []struct {
		key, words string
		outside    int
	}{{"min", "at least", -1}, {"max", "at most", 1}} {
		given, isGiven := want[bound.key]
		if !isGiven {
			continue
		}
		limit := m.read(given)
		if limit == nil || given == nil {
			x.failf("%s: %s must be %s, and is %s", path, bound.key, m.name, shown(given))
			return
		}
		holds = holds && came != nil && came.Cmp(limit) != bound.outside
		bounds = append(bounds, fmt.Sprint(bound.words, " ", given))
	}
	if !holds {
		x.mismatch(path, strings.Join(bounds, " and "), got)
	}
}

func (x *expectation) matchObject(path string, want map[string]any, got any, t reflect.Type) {
	object, isObject := got.(map[string]any)
	isMap := t != nil && t.Kind() == reflect.Map
	if !isObject && (got != nil || !isMap) {
		x.mismatch(path, shown(want), got)
		return
	}
	if isMap && len(want) == 0 && len(object) > 0 {
		x.mismatch(path, "none", got)
	}
	fields := fieldsOf(t)
	for _, key := range slices.Sorted(maps.Keys(want)) {
		below := strings.TrimPrefix(path+"."+key, ".")
		_, isThere := object[key]
		switch {
		case isMap && !isThere && x.whyNotIn(path, key) != "":
			x.failf("%s: %s", below, x.whyNotIn(path, key))
		case isMap:
			x.match(below, want[key], object[key], t.Elem())
		case t != nil && fields[key] == nil:
			hint := ident.Suggest(key, maps.Keys(fields))
			x.failf("%s: there is no such field%s", below, hint)
		default:
			x.match(below, want[key], object[key], fields[key])
		}
	}
}

// whyNotIn returns why a map that lacks an id could never have it, or "".
func (x *expectation) whyNotIn(path, id string) string {
	kind, isKnown := x.kinds[id]
	field := path[strings.LastIndex(path, ".")+1:]
	switch {
	case !isKnown:
		return "the game has no such id" + ident.Suggest(id, maps.Keys(x.kinds))
	case strings.HasSuffix(path, "state.balances"):
		return "only shared currencies are here; the others are under state.instances"
	case slices.Contains([]string{"balances", "generators", "upgrades"}, field): // these list all that they can have
		return "it is not among these " + field
	case slices.Contains([]string{"boosts", "timers", "offers", "tables"}, field) && field != kind+"s":
		return "it is not one of the game's " + field
	}
	return ""
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t != nil && t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields[name] = field.Type
		}
	}
	delete(fields, "")
	return fields
}

// matchList looks for each entry in turn, and passes over others between them.
func (x *expectation) matchList(path string, want []any, got any, t reflect.Type) {
	list, isList := got.([]any)
	if got != nil && !isList || t != nil && t.Kind() != reflect.Slice || len(want) == 0 && len(list) > 0 {
		x.mismatch(path, shown(want), got)
		return
	}
	if t != nil {
		t = t.Elem()
	}
	for _, entry := range want {
		var nearest []string
		at := slices.IndexFunc(list, func(candidate any) bool {
			trial := expectation{kinds: x.kinds, isInList: true}
			trial.match(path, entry, candidate, t)
			if nearest == nil || len(trial.mismatches) <= len(nearest) {
				nearest = trial.mismatches
			}
			return trial.mismatches == nil
		})
		if at < 0 && len(list) == 0 {
			x.failf("%s: expected %s, but no entry is left", path, shown(entry))
			return
		}
		if at < 0 {
			x.failf("%s: no entry is %s; the nearest has", path, shown(entry))
			x.mismatches = append(x.mismatches, nearest...)
			return
		}
		list = list[at+1:]
	}
}

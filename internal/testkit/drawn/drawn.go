// Package drawn supports the property tests.
package drawn

import (
	"encoding/json"
	"flag"
	"math/big"
	"os"
	"reflect"

	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/game/amount"
)

// FixSeed makes every run draw the same values. Call it from TestMain. -rapid.seed
// or RAPID_SEED gives another seed, 0 a random one, and a failure prints the seed that repeats it.
func FixSeed() {
	if os.Getenv("RAPID_SEED") == "" {
		_ = flag.Set("rapid.seed", "1")
	}
	_ = flag.Set("rapid.nofailfile", "true")
}

// Value draws every field of a T by reflection, so that one which is added is drawn too.
func Value[T any](t *rapid.T) *T {
	value := new(T)
	fill(t, reflect.ValueOf(value).Elem())
	return value
}

func fill(t *rapid.T, v reflect.Value) {
	if v.Kind() != reflect.Struct && rapid.IntRange(0, 3).Draw(t, "empty") == 0 {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *amount.Amount:
		*target = amount.FromMillionths(new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(t, "amount")),
			rapid.UintRange(0, 99).Draw(t, "shift")))
		return
	case *json.RawMessage:
		*target = json.RawMessage(`{"action":"buy"}`)
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(rapid.StringOfN(rapid.RuneFrom([]rune("ab\"\\\n{},é<\u2028")), 0, 4, -1).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(rapid.Int().Draw(t, "number")))
	case reflect.Uint8:
		v.SetUint(uint64(rapid.Byte().Draw(t, "byte")))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Struct && rapid.IntRange(0, 2).Draw(t, "leaf") == 0 {
			return // or a type that lists its own kind would never end
		}
		for range rapid.IntRange(1, 2).Draw(t, "length") {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(t, v.Index(v.Len()-1))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range rapid.IntRange(0, 3).Draw(t, "size") {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(t, key)
			fill(t, value)
			v.SetMapIndex(key, value)
		}
	default:
		t.Fatalf("cannot draw a %s", v.Type())
	}
}

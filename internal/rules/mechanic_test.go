package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
)

// declared returns the first group of each match in a package's source.
func declared(t *testing.T, folder, pattern string) (names []string) {
	files, err := filepath.Glob(filepath.Join("../..", folder, "*.go"))
	require.NoError(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
	}
	require.NotEmpty(t, names)
	return names
}

func stringsOf[S ~string](values []S) (texts []string) {
	for _, value := range values {
		texts = append(texts, string(value))
	}
	return texts
}

var oneOfEachKind = []game.Item{
	&game.Currency{}, &game.Generator{Mode: game.ModeCollect}, &game.Generator{Mode: game.ModeRepeat},
	&game.Upgrade{}, &game.Boost{}, &game.Timer{},
	&game.Goal{}, &game.Offer{}, &game.Table{},
}

func TestEveryKindOfItemHasAMechanicInTheTable(t *testing.T) {
	var kinds []string
	for _, item := range oneOfEachKind {
		kinds = append(kinds, strings.TrimPrefix(fmt.Sprintf("%T", item), "*game."))
		assert.Contains(t, Mechanics, mechanicOf(item), item.Kind())
	}
	assert.ElementsMatch(t, declared(t, "game", `func \(\w* ?\*(\w+)\) Kind\(\)`), slices.Compact(kinds))
}

func TestEveryMechanicIsInTheTable(t *testing.T) {
	names := []string{"inertItem"}
	for _, m := range Mechanics {
		names = append(names, strings.TrimPrefix(fmt.Sprintf("%T", m), "rules."))
	}
	assert.ElementsMatch(t, declared(t, "internal/rules", `type (\w+) struct\{ inert`), names)
}

func TestEveryActionIsInTheCatalogueAndHasADecider(t *testing.T) {
	assert.ElementsMatch(t, declared(t, "client/wire", `Action = "(\w+)"`), stringsOf(protocol.Actions()))
	for _, action := range protocol.Actions() {
		decides := func(item game.Item) bool { return findDecider(action, item) != nil }
		isDecided := protocol.SenderOf(action) != protocol.Anyone && action != wire.Batch &&
			!protocol.Describe(action).IsForAll
		assert.Equal(t, isDecided, slices.ContainsFunc(oneOfEachKind, decides), action)
	}
}

func TestEveryEventIsInTheCatalogueAndHasAnApplier(t *testing.T) {
	types := stringsOf(protocol.EventTypes())
	assert.ElementsMatch(t, declared(t, "eventlog/event", `Type = "(\w+)"`), types)
	client, err := os.ReadFile("../../client/ts/src/events.ts")
	require.NoError(t, err)
	for _, kind := range protocol.EventTypes() {
		assert.Contains(t, string(client), strconv.Quote(string(kind)), "the TypeScript client's EventType")
		if kind == event.Erased || kind == event.Restored { // these stand for a whole state, which the fold sets
			continue
		}
		inInstance := func(item game.Item) bool { return findApplier(kind, item) != nil }
		onPlayer := func(m Mechanic) bool { return m.playerApplier(kind) != nil }
		assert.NotEqual(t, slices.ContainsFunc(oneOfEachKind, inInstance), slices.ContainsFunc(Mechanics, onPlayer),
			kind)
	}
}

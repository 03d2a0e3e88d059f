package game

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func deferAll(sources ...string) (timeline Timeline) {
	for i, source := range sources {
		timeline = timeline.Defer([]byte(source), fmt.Sprint("hash", i+1), int64(i))
	}
	return timeline
}

func TestADeferredRevisionIsParsedWhenItIsNeeded(t *testing.T) {
	timeline := deferAll("{", fixed)
	assert.Equal(t, "hash1", timeline[0].Game.Hash)
	g := timeline.Game(2)
	assert.Equal(t, []string{"fixed", "hash2", fixed}, []string{g.ID, g.Hash, string(g.Source)})
	assert.Zero(t, testing.AllocsPerRun(10, func() { timeline.Game(2) }), "it is parsed once")

	_, err := timeline.Load(1)
	assert.ErrorContains(t, err, "revision 1 of the rules")
	assert.PanicsWithError(t, err.Error(), func() { timeline.Game(1) })
	assert.Nil(t, timeline.Game(3))
}

func TestOnlyTheNewestRevisionsAndThoseInUseStayParsed(t *testing.T) {
	timeline := deferAll(fixed, fixed, fixed, fixed, fixed, fixed)
	timeline.kept().limit = 2 * len(fixed)
	inUse := timeline.Game(1)
	for _, n := range []int{2, 3, 4, 5, 6, 2, 3} {
		timeline.Game(n)
	}
	runtime.GC()
	var parsed []int
	for i, revision := range timeline {
		if revision.Game.deferred.parsed.Value() != nil {
			parsed = append(parsed, i+1)
		}
	}
	assert.Equal(t, []int{1, 5, 6}, parsed)
	assert.Same(t, inUse, timeline.Game(1))
}

func TestAdmitsParsesOnlyRevisionsThatMayTellSomethingNew(t *testing.T) {
	// To parse the one in the middle is to fail.
	timeline := deferAll(fixed, fixed+"{", fixed)
	for name, source := range map[string]string{
		"a new price":   edited("3.738", "4"),
		"a new item":    edited("upgrades:\n", "upgrades:\n      sign: {}\n"),
		"a new content": fixed + "  side: {currencies: {cash: {}, stand: {}}}\n",
	} {
		assert.NoError(t, timeline.Admits(mustParse(t, source)), name)
	}
}

func TestAdmitsFindsAnIDHoweverItWasSpelt(t *testing.T) {
	const empty = "{game: g, contents: {main: {}}}"
	plain := "{game: g, contents: {main: {currencies: {old: {}}}}}"
	for name, source := range map[string]string{
		"plain":   plain,
		"escaped": strings.Replace(plain, "old", `"\x6fld"`, 1),
		"UTF-16":  "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
	} {
		err := deferAll(empty, source, empty).Admits(mustParse(t, strings.Replace(plain, "currencies", "upgrades", 1)))
		assert.ErrorContains(t, err, "from currency to upgrade", name)
	}
}

// drawKinds draws a file in which each of a few ids is shared, or else of any kind or none in each content.
func drawKinds(t *rapid.T) string {
	sections := map[string][]string{}
	for _, id := range []string{"a", "b"} {
		if rapid.IntRange(0, 5).Draw(t, "shared") == 0 {
			sections["shared"] = append(sections["shared"], id+": {}")
			continue
		}
		for _, content := range []string{"main", "side"} {
			kind := rapid.SampledFrom([]string{"none", "none", "none", "currencies", "upgrades"}).Draw(t, "kind")
			sections[content+kind] = append(sections[content+kind], id+": {}")
		}
	}
	list := func(section string) string { return "{" + strings.Join(sections[section], ", ") + "}" }
	content := func(id string) string {
		return fmt.Sprintf("%s: {currencies: %s, upgrades: %s}", id, list(id+"currencies"), list(id+"upgrades"))
	}
	contents := content("main")
	if rapid.Bool().Draw(t, "side") {
		contents += ", " + content("side")
	}
	return fmt.Sprintf("{game: g, currencies: %s, contents: {%s}}", list("shared"), contents)
}

func TestDeferredRevisionsAdmitWhatParsedOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var parsed, deferred Timeline
		for range 12 {
			g, err := Parse("g", []byte(drawKinds(t)))
			require.NoError(t, err)
			want, got := parsed.Admits(g), deferred.Admits(g)
			require.Equal(t, want == nil, got == nil, "%s: %v against %v", g.Source, want, got)
			if want == nil {
				parsed = append(parsed, Revision{Game: g})
				deferred = deferred.Defer(g.Source, g.Hash, 0)
			}
		}
	})
}

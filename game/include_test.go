package game

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// folderOf writes files, each a name and then its text, and makes their folder the working one.
func folderOf(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		require.NoError(t, os.MkdirAll(filepath.Dir(pair[0]), 0o700))
		require.NoError(t, os.WriteFile(pair[0], []byte(pair[1]), 0o600))
	}
}

const (
	withTable = `game: g
contents:
  main:
    currencies: {cash: {}}
    generators:
      include: shops.csv
      stand: {start: 1}
`
	spelledOut = `game: g
contents:
  main:
    currencies: {cash: {}}
    generators:
      stand: {name: "Café, small", start: 1, cost: {cash: 3.738}, growth: 1.07, cycle: 1s, pays: {cash: 1}, keep: true}
      mill:
        name: "1,000"
        cost: {cash: 1200000}
        cycle: 1m
        pays: {cash: 1500}
        tags: [big, slow]
        milestones: [{at: 25, effects: [{speed: 2}]}]
`
	cleanTable = `id,name,cost.cash,growth,cycle,pays.cash,keep,tags,milestones.at,milestones.effects.speed
stand,"Café, small",3.738,1.07,1s,1,true,,,
mill,"1,000",1200000,,1m,1500,,big slow,25,2
`
)

func TestATableMeansTheSameHoweverItIsSaved(t *testing.T) {
	want, err := Parse("g", []byte(spelledOut))
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanTable)
	require.NoError(t, err)
	for name, table := range map[string]string{
		"clean":  cleanTable,
		"Excel":  "\uFEFF" + strings.ReplaceAll(cleanTable, "\n", "\r\n") + ",,,,,,,,,\r\n",
		"UTF-16": utf16,
		"formatted": `Shops of the game
,,
ID,Name,Cost.cash,Growth,Cycle,Pays.cash,Keep,Tags,Milestones,# notes,
stand,"Café, small",3.738,1.07,1s,1,TRUE,,,"cheap,
and quick",
# mill,,5
mill,"1,000",1.20E+06,,1m,"1,500",,"big, slow","[{at: 25, effects: [{speed: 2}]}]",,`,
		"German": `id;name;cost.cash;growth;cycle;pays.cash;keep;tags;milestones.1.at;milestones.1.effects.1.speed
stand;Café, small;3,738;1,07;1s;1;true;;;
mill;1,000;1.200.000;;1m;1.500;;big slow;25;2`,
	} {
		folderOf(t, "game.yaml", withTable, "shops.csv", table)
		g, err := Load("game.yaml")
		require.NoError(t, err, name)
		assert.Equal(t, want.Hash, g.Hash, name)
	}
}

func TestWhatIsPublishedStandsAlone(t *testing.T) {
	games := shippedGames(t)
	sources := make([]string, len(games))
	for i, file := range games {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		sources[i] = string(source)
	}
	sources = append(sources, `{game: g, meta: {include: a.csv, "1": "1", n: null, t: "a, b: c", f: 1.50},
		contents: {main: {currencies: {include: {}, gap: }, tables: {t: [{reward: {include: 1}}]}}}}`)
	for _, source := range sources {
		want, err := Parse("g", []byte(source))
		require.NoError(t, err)
		folderOf(t, "game.yaml", "include: parts/a.yaml", "parts/a.yaml", `include: ..\b.yaml`, "b.yaml", source)
		g, err := Load("game.yaml")
		require.NoError(t, err)
		stored, err := ParseStored("stored", g.Source)
		require.NoError(t, err)
		assert.Equal(t, []string{want.Hash, want.Hash}, []string{g.Hash, stored.Hash})
		assert.Equal(t, []string{"game.yaml", filepath.Join("parts", "a.yaml"), "b.yaml"}, Files("game.yaml"))
	}
}

func TestAnIncludedContentDoesNotBecomeTheDefault(t *testing.T) {
	folderOf(t, "game.yaml", "include: e.yaml\ngame: g\ncontents: {home: {}}", "e.yaml", "contents: {event: {}}")
	g, err := Load("game.yaml")
	require.NoError(t, err)
	assert.Equal(t, []string{"home", "event"}, []string{g.Contents[0].ID, g.Contents[1].ID})
}

func TestMistakesNameTheirOwnFile(t *testing.T) {
	const header = "id,name,cycle,pays.cash\n"
	for _, c := range []struct{ table, want string }{
		{header + "stand,Café,5,1", `shops.csv:2:12: cycle: "5" needs a unit`},
		{"id,cylce,pays.cash\nstand,1s,1\nmill,1s,1", `shops.csv:1:4: unknown key "cylce"; did you mean "cycle"?`},
		{header + "stand,,1s,1\nstand,,1s,1", `shops.csv:3:1: duplicate key "stand", first given at line 2`},
		{header + `stand,,1s,"1,500"`, "shops.csv:2:11: 1,500 may mean 1500 or 1.500"},
		{"id;cycle;pays.cash\nstand;1s;1.500", "shops.csv:2:10: 1.500 may mean 1.500 or 1500"},
		{header + "stand,,1s,1,500", "shops.csv:2:13: this cell's column has no name"},
		{header + "stand,1s", "shops.csv:2:1: the line has 2 cells, and the header 4"},
		{header + ",,1s,1", "shops.csv:2:1: the line has no id"},
		{header + "stand,Caf\xe9,1s,1", "shops.csv:2:7: the text is not UTF-8"},
		{header + "stand,,1s,1\nTotal,,,1", "shops.csv:3:1: this looks like a row of totals"},
		{"id,cycle,pays\nstand,1s,1\nmill,1s,2", "shops.csv:1:10: this header must also say of what, as in pays.coins"},
		{header + "stand,,1s,1\n#REF!,,1s,1", "shops.csv:3:1: "},
		{"name,id,cycle,pays.cash\n#1 stand,stand,5,1", `shops.csv:2:16: cycle: "5" needs a unit`},
		{"name,cycle\nA,1s", `shops.csv:1:1: a table needs a line that names its columns`},
		{"id,pays,pays.cash\nstand,,1", `shops.csv:1:9: the columns "pays" and "pays.cash" set the same key`},
		{"id,start,cycle,pays.cash\nstand,2,1s,1", `shops.csv:2:7: "start" is also given at game.yaml:7`},
		{"id,cycle,pays.cash,when\nstand,1s,1,=1 + nope", `shops.csv:2:17: `},
	} {
		folderOf(t, "game.yaml", withTable, "shops.csv", c.table)
		_, err := Load("game.yaml")
		require.Error(t, err, c.table)
		assert.True(t, strings.HasPrefix(err.Error(), c.want), "%q: %v", c.table, err)
		assert.NotContains(t, err.Error(), "\n", c.table)
	}
}

func TestWarningsNameTheirOwnFile(t *testing.T) {
	folderOf(t, "game.yaml", "game: g\ncurrencies: {gems: {}}\ncontents: {main: {offers: {include: o.yaml}}}",
		"o.yaml", "\nfree: {reward: {gems: 1}}")
	g, err := Load("game.yaml")
	require.NoError(t, err)
	require.Len(t, g.Warnings, 1)
	assert.Contains(t, g.Warnings[0], "o.yaml:2:1: warning: ")
}

func TestAnIncludeStaysInTheFolderAndEnds(t *testing.T) {
	for include, want := range map[string]string{
		"../secret.yaml": "it is outside the game's folder",
		"/etc/hostname":  "it is outside the game's folder",
		"link.yaml":      "path escapes from parent",
		"loop.yaml":      "that makes a loop: game.yaml includes loop.yaml includes game.yaml",
		"none.yaml":      "there is no ",
		"big.yaml":       "above the limit of 512 KiB",
		"many.yaml":      "at most 256 includes",
		"sub":            "it is not a plain file",
		"a.csv":          "a table holds items of one kind",
		"a.xlsx":         "save the sheet as CSV",
		"tab.yaml":       "tab.yaml:2:1: this line is indented with a tab",
	} {
		folderOf(t, "secret.yaml", "game: s", "g/game.yaml", "include: "+include, "g/loop.yaml", "include: game.yaml",
			"g/big.yaml", strings.Repeat("#\n", maxFileSize), "g/sub/a.yaml", "{}", "g/tab.yaml", "contents:\n\tmain:",
			"g/many.yaml", "include: ["+strings.Repeat("sub/a.yaml, ", 300)+"]")
		require.NoError(t, os.Symlink("../secret.yaml", "g/link.yaml"))
		_, err := Load("g/game.yaml")
		assert.ErrorContains(t, err, want, include)
	}
}

func TestAnEmptyIncludeSaysWhatToWrite(t *testing.T) {
	const including = "game: g\ninclude: later.yaml\ncontents: {main: {currencies: {cash: {}}}}"
	folderOf(t, "game.yaml", including, "later.yaml", "# nothing yet\n")
	_, err := Load("game.yaml")
	assert.EqualError(t, err, "later.yaml:1:1: the file is empty; write {} in it to include nothing")

	folderOf(t, "game.yaml", including, "later.yaml", "# nothing yet\n{}")
	_, err = Load("game.yaml")
	assert.NoError(t, err)
}

func TestATextWithNoFolderCannotInclude(t *testing.T) {
	for _, source := range []string{withTable, "{game: g, include: a.yaml, contents: {main: {}}}"} {
		_, err := Parse("g", []byte(source))
		assert.ErrorContains(t, err, "include works only in a file on disk")
	}
}

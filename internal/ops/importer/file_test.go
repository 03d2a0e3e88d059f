package importer

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
)

const source = `{game: g, data: {name: {}}, currencies: {gems: {}}, contents: {
  main: {currencies: {cash: {}}, generators: {stand: {cycle: 1s, pays: {cash: 1}}}, upgrades: {sign: {}}},
  moon: {currencies: {rock: {}}}}}`

func fileOf(t *testing.T, name, text string) File {
	g, err := game.Parse("game.yaml", []byte(source))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return File{Name: name, path: path, rules: g, now: 1_800_000_000_000, idsAtOnce: 3}
}

func TestEachWayToSaveAFileGivesTheSamePlayer(t *testing.T) {
	const line = `{"player": "007", "items": {"cash": 1.5e3, "moon.rock": "2"}, "earned": {"cash": 2000}, ` +
		`"data": {"name": "Zoë"}, "last_seen": "2026-12-01T09:00:00+01:00"}`
	const table = "player,cash,moon.rock,stand,earned.cash,data.name,last_seen\n" +
		"007,1.5E+03,2,,2000,Zoë,2026-12-01 08:00\n"
	header, rows, _ := strings.Cut(table, "\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(table)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain.jsonl":    line,
		"windows.jsonl":  "\uFEFF" + line + "\r\n\r\n",
		"postgres.csv":   strings.Replace(table, "08:00", "09:00:00.000+01", 1),
		"strftime.csv":   strings.Replace(table, "08:00", "09:30:00+0130", 1),
		"capitals.csv":   strings.ToUpper(header) + "\n" + rows,
		"plain.csv":      table,
		"excel.CSV":      "\uFEFF" + strings.ReplaceAll(table, "\n", ",,\r\n") + ",,,\r\n",
		"semicolons.csv": strings.ReplaceAll(table, ",", ";"),
		"spaced.csv":     strings.ReplaceAll(table, ",", " , "),
		"tabs.tsv":       strings.ReplaceAll(table, ",", "\t"),
		"utf16.csv":      utf16,
	} {
		f, read := fileOf(t, name, text), map[string]*wire.Save{}
		var mistakes strings.Builder
		_, err := f.Check(t.Context(), &mistakes, nil)
		require.NoError(t, err, mistakes.String())
		require.NoError(t, f.each(func(r *row) bool { read[r.player] = r.save; return true }))
		got, err := json.Marshal(read)
		require.NoError(t, err)
		assert.JSONEq(t, `{"007": {"last_seen": 1796112000000, "items": {"cash": "1500", "moon.rock": "2"},
			"earned": {"cash": "2000"}, "data": {"name": "Zoë"}}}`, string(got), name)
	}
}

func TestEachMistakeIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.jsonl", "\n" + `{"items": {"cash": 1}}`, `2:1: the line needs a "player"`},
		{"a.jsonl", `{"player": "a b"}`, "1:1: player: "},
		{"a.jsonl", `{"player": "a", "item": {}}`, `1:17: unknown field "item"; did you mean "items"`},
		{"a.jsonl", `{"player": "a", "items": {"stand": 1.5}}`, "whole"},
		{"a.jsonl", `{"player": "a", "items": {"sign": 2}}`, "goes up to 1"},
		{"a.jsonl", `{"player": "a", "last_seen": "2030-01-01"}`, "in the future"},
		{"a.jsonl", `{"player": "a", "items": {"gems": 5, "moon.gems": 7}}`, "gems is given twice"},
		{"a.jsonl", `{"player": "a"}` + "\nb", `2:1: expected a JSON object such as {"player"`},
		{"a.jsonl", `{"player": "a"},`, "no comma after it"},
		{"a.jsonl", "[\n" + `{"player": "a"}` + "\n]", "no list around them"},
		{"a.jsonl", `{"player": "a"}` + "\n" + strings.Repeat(" ", maxLine), "2:1: the line is above the limit"},
		{"a.csv", "player,cash\ra,1\r", "1:1: the lines end in CR alone"},
		{"a.csv", "player,cash\na,1\nTotal,1\n", "3:1: this looks like a row of totals"},
		{"a.csv", "a,1\n", "1:1: the first line must name the columns"},
		{"a.csv", "player,csah\n", `1:8: the column "csah"`},
		{"a.csv", "player,cash,items.cash\n", "given twice"},
		{"a.csv", "player,cash\na,1,000\n", "2:1: the line has 3 cells"},
		{"a.csv", "player;cash\na;1,5\n", "2:3: cash: "},
		{"a.csv", "player,data.name\na,Zo\xeb\n", "2:3: the text is not UTF-8"},
		{"a.csv", "player,cash\na,\"1\n" + strings.Repeat("b,2\n", maxLine), "a quote is never closed"},
		{"a.csv", "player\na\nb\na\n", `4:1: player "a" is on line 2 too`},
		{"a.csv", "player\na\nb\na\nc\nd\ne\nf\n", `4:1: player "a" is on line 2 too`},
		{"a.csv", "player\na\nb\nc\nd\ne\nf\nb\n", `8:1: player "b" is on line 3 too`},
	} {
		var mistakes strings.Builder
		_, err := fileOf(t, c.name, c.text).Check(t.Context(), &mistakes, nil)
		assert.ErrorContains(t, err, "1 mistake; nothing was imported", c.want)
		assert.Contains(t, mistakes.String(), c.want)
	}
}

package history_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/history"
)

func TestEndingAnExperimentCountsWhoOwnsItsItems(t *testing.T) {
	tried := parse(t, "contents:", `experiment:
  id: x
  variants: {pumps: {share: 0, override: {contents: {main: {upgrades: {pump: {}}}}}}}
contents:`)
	f := fixtureOf(t, game.Revision{Game: tried})
	f.play("owner", `{"at": 0, "action": "pin", "name": "pumps"}
{"at": 0, "action": "grant", "items": {"pump": 1}}`, nil)
	f.play("other", `{"at": 0, "action": "resume"}`, nil)

	removals, err := f.Removals(t.Context(), tried, tried, 0)
	require.NoError(t, err)
	assert.Empty(t, removals)
	removals, err = f.Removals(t.Context(), tried, parse(t, "", ""), 0)
	require.NoError(t, err)
	assert.Equal(t, []history.Removal{{Content: "main", Item: "pump", Owners: 1}}, removals)
	assert.Empty(t, f.differences())
}

func TestWhatIfFollowsARenamedItemIntoAnImport(t *testing.T) {
	f := fixtureOf(t, game.Revision{Game: parse(t, "", "")})
	f.play("p", `{"at": 0, "action": "import", "save": {"items": {"well": 5}}}
{"at": "5s", "action": "resume"}`, nil)
	renamed, err := f.WhatIf(t.Context(), parse(t, "{well: {", "{spring: {was: well, "), 0)
	require.NoError(t, err)
	assert.Empty(t, renamed.Refused)
	assert.Zero(t, renamed.Affected)
}

package report_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/analytics/report"
	"github.com/idlewell/idlewell/internal/text/duration"
)

const (
	newYear = 1767225600000 // 2026-01-01
	minute  = duration.Minute
	day     = duration.Day
)

const rules = `{game: g, currencies: {gems: {}}, contents: {main: {offline: {after: 5m}, currencies: {cash: {}},
  generators: {stand: {cycle: 1s, pays: {cash: 1}}}, boosts: {ad: {duration: 1h, effects: [{payout: 2}]}}}}}`

func back(from int64, cash int) string {
	return fmt.Sprintf(`"type":"resumed","report":{"from":%d,"away_since":1,"earned":{"cash":"%d"}}`,
		newYear+from, cash)
}

func made(cash int) string { return fmt.Sprintf(`,"produced":{"main":{"cash":"%d"}}`, cash) }

const install = `"type":"installed","content":"main","gained":{"cash":"5","gems":"2"}`

// Ada's sessions take 4, 2 and 0 minutes. Bob's app is killed after 3, and his second
// takes 1. Cy's takes 0, as her pause comes too late to count, and her next is not over.
var history = []struct {
	player string
	at     int64
	acts   bool
	event  string
}{
	{"ada", 0, false, install},
	{"ada", 0, true, `"type":"resumed"`},
	{"ada", 1 * minute, true, `"type":"bought","item":"stand","count":"1","spent":{"cash":"4"}` + made(10)},
	{"ada", 2 * minute, true, `"type":"bought","item":"ad","count":"1","spent":{"gems":"1"}`},
	{"ada", 4 * minute, true, `"type":"paused"` + made(10)},
	{"ada", 62 * minute, false, `"type":"boost_expired","item":"ad","count":"1"` + made(30)},
	{"ada", day, true, back(4*minute, 100) + made(70)},
	{"ada", day + 2*minute, true, `"type":"paused"`},
	{"ada", 7 * day, true, back(day+2*minute, 200) + made(200)},

	{"bob", day, false, install},
	{"bob", day, true, `"type":"resumed"`},
	{"bob", day + 3*minute, true, `"type":"bought","item":"stand","count":"2","spent":{"cash":"9"}` + made(80)},
	{"bob", 2 * day, false, `"type":"granted","gained":{"gems":"50"},"items":{"ad":"2"}`},
	{"bob", 3 * day, true, back(day+3*minute, 0)},
	{"bob", 3*day + minute, true, `"type":"paused"`},
	{"bob", 4 * day, false, `"type":"taxed","lost":{"cash":"7"}` + made(1000)},

	{"cy", 2 * day, false, install},
	{"cy", 2 * day, true, `"type":"resumed"`},
	{"cy", 2*day + 60*minute, true, `"type":"paused"`},
	{"cy", 9 * day, true, back(2*day, 0)},
}

func feed(t *testing.T, a *report.Accumulator, without string) {
	versions := map[string]int64{}
	for _, h := range history {
		versions[h.player]++
		e := event.Event{Version: versions[h.player], At: newYear + h.at, Instance: "main"}
		require.NoError(t, json.Unmarshal([]byte("{"+h.event+"}"), &e))
		if h.player != without {
			a.Add(&eventlog.Entry{Record: eventlog.Record{
				Player: h.player, Request: []byte("{}"), Backend: !h.acts, Events: []event.Event{e},
			}})
		}
	}
}

func result(t *testing.T, a *report.Accumulator) *report.Result {
	g, err := game.Parse("rules", []byte(rules))
	require.NoError(t, err)
	r, err := a.Result(game.Timeline{{Game: g}})
	require.NoError(t, err)
	return r
}

func TestFigures(t *testing.T) {
	a := report.New(0, 0)
	feed(t, a, "")
	feed(t, a, "") // a repeat changes nothing
	got, err := json.Marshal(result(t, a))
	require.NoError(t, err)
	// Absences: 1d−4m, 2d−3m, 6d−2m and 7d. Of the 400 cash earned by an action, 300 came from absences.
	assert.JSONEq(t, `{"players": 3, "events": 20,
	"days": [{"date":"2026-01-01","players":1,"new":1}, {"date":"2026-01-02","players":2,"new":1},
	{"date":"2026-01-03","players":1,"new":1},
	         {"date":"2026-01-04","players":1,"new":0}, {"date":"2026-01-08","players":1,"new":0},
	         {"date":"2026-01-10","players":1,"new":0}],
	"retention": [{"day":1,"cohort":3,"returned":1}, {"day":7,"cohort":2,"returned":1},
	{"day":30,"cohort":0,"returned":0}],
	"sessions": {"count":6,"median":60000,"p90":240000,"max":240000},
	"absences": {"count":4,"median":172620000,"p90":604800000,"max":604800000},
	"currencies": [
	  {"id":"gems","sources":[{"cause":"granted","amount":"50"},{"cause":"installed","amount":"6"}],
	   "sinks":[{"cause":"bought ad","amount":"1"}]},
	  {"content":"main","id":"cash","away_share":0.75,
	   "sources":[{"cause":"produced","amount":"1400"},{"cause":"installed","amount":"15"}],
	   "sinks":[{"cause":"bought stand","amount":"13"},{"cause":"taxed","amount":"7"}]}],
	"boosts": [{"content":"main","id":"ad","players":2,"bought":"1","given":"2"}],
	"funnel": [{"content":"main","id":"","kind":"content","count":3,"median":0,"p90":0,"max":0},
	  {"content":"main","id":"stand","kind":"generator","count":2,"median":60000,"p90":180000,"max":180000},
	  {"content":"main","id":"ad","kind":"boost","count":2,"median":120000,"p90":86400000,"max":86400000}],
	"first_purchases": [{"content":"main","id":"stand","count":2,"median":60000,"p90":180000,"max":180000},
	                    {"content":"main","id":"ad","count":1,"median":120000,"p90":120000,"max":120000}]}`,
		string(got))
}

func TestWindow(t *testing.T) {
	a := report.New(newYear+day, newYear+3*day)
	feed(t, a, "")
	r := result(t, a)
	assert.Equal(t, []report.Day{{"2026-01-02", 2, 1}, {"2026-01-03", 1, 1}}, r.Days)
	assert.Equal(t, report.Retention{Day: 1, Cohort: 1}, r.Retention[0])
	assert.Equal(t, report.Lengths{Count: 3, Median: 2 * minute, P90: 3 * minute, Max: 3 * minute}, r.Sessions)
	assert.Equal(t, day-4*minute, r.Absences.Max)
	assert.Equal(t, "150", r.Currencies[1].Sources[0].Amount.String())
}

func TestErasedPlayerLeavesNoTrace(t *testing.T) {
	erased, never := report.New(0, 0), report.New(0, 0)
	feed(t, erased, "")
	erased.Add(&eventlog.Entry{Record: eventlog.Record{
		Player: "cy", Events: []event.Event{{Type: event.Erased, Version: 5, At: newYear + 40*day}},
	}})
	feed(t, never, "cy")
	assert.Equal(t, result(t, never), result(t, erased))
}

func TestStartValuesAreNotCreditedToASkip(t *testing.T) {
	a := report.New(0, 0)
	first := event.Event{Type: event.Skipped, Version: 1, At: newYear, Gained: amount.Map{"gems": amount.New(2)}}
	a.Add(&eventlog.Entry{Record: eventlog.Record{Player: "ada", Events: []event.Event{first}}})
	assert.Equal(t, "installed", result(t, a).Currencies[0].Sources[0].Cause)
}

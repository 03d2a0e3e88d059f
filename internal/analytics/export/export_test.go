package export

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

const (
	large  = "12345678901234567890.000001"
	reason = "=cmd, \"x\"\n'y'"
)

type fixture struct {
	*testing.T
	js  jetstream.JetStream
	log *eventlog.Log
}

// setup stores two events each of four players, in two streams.
func setup(t *testing.T) fixture {
	js := natstest.Start(t, 1).JetStream(t)
	log, err := eventlog.Create(t.Context(), js, "g", eventlog.Layout{Streams: 2})
	require.NoError(t, err)
	f := fixture{t, js, log}
	f.store("-1", "007", "a", "b")
	return f
}

func (f fixture) store(players ...string) {
	n := amount.MustParse(large)
	for _, player := range players {
		_, err := f.log.Append(f.Context(), &eventlog.Record{Player: player, Events: []event.Event{
			{Type: event.Installed, Version: 1, At: 1000},
			{Type: event.Bought, Version: 2, At: 2001, Count: n, Spent: amount.Map{"cash": n}, Reason: reason},
		}}, 0)
		require.NoError(f, err)
	}
}

func (f fixture) run(ctx context.Context, options Options, out io.Writer) error {
	x, err := Prepare(ctx, f.js, f.log, options)
	if err != nil {
		return err
	}
	return x.Run(ctx, out)
}

func (f fixture) lines(options Options) []string {
	var out bytes.Buffer
	require.NoError(f, f.run(f.Context(), options, &out))
	return slices.AppendSeq([]string{}, strings.Lines(out.String()))
}

func TestEveryCursorResumes(t *testing.T) {
	f := setup(t)
	all := f.lines(Options{})
	require.Len(t, all, 8)
	for i, text := range all {
		var l struct{ Cursor string }
		require.NoError(t, json.Unmarshal([]byte(text), &l))
		assert.Equal(t, all[i+1:], f.lines(Options{After: l.Cursor}))
	}
	for _, bad := range []string{"c", "c1", "c1_1_1", "1_1", "c0.1_0", "c1.x_1", "c-1_1", "c99_0"} {
		assert.Error(t, f.run(t.Context(), Options{After: bad}, io.Discard), bad)
	}
}

func TestDurableMovesOnlyPastWhatWasWritten(t *testing.T) {
	f, options := setup(t), Options{Durable: "d"}
	reader, broken := io.Pipe()
	require.NoError(t, reader.Close())
	require.ErrorIs(t, f.run(t.Context(), options, broken), io.ErrClosedPipe)
	assert.Len(t, f.lines(options), 8)
	f.store("c")
	assert.Len(t, f.lines(options), 2)
	assert.Empty(t, f.lines(options))
}

func TestFollow(t *testing.T) {
	f := setup(t)
	ctx, cancel := context.WithTimeout(t.Context(), natstest.Patience)
	defer cancel()
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(f.run(ctx, Options{Follow: true, Durable: "d"}, writer)) }()
	lines := json.NewDecoder(reader)
	var l line
	for i := range 10 {
		if i == 8 {
			f.store("late")
		}
		require.NoError(t, lines.Decode(&l))
	}
	assert.Equal(t, "late", l.Player)
	cancel()
	require.ErrorIs(t, lines.Decode(&l), context.Canceled)
	assert.Empty(t, f.lines(Options{Durable: "d"}))
}

func TestUnreadableRecordIsReported(t *testing.T) {
	f := setup(t)
	ack, err := f.js.Publish(t.Context(), "idlewell.g.log.0.x", []byte("{"))
	require.NoError(t, err)
	f.store("c", "d")
	var reported []error
	assert.Len(t, f.lines(Options{Unreadable: func(err error) { reported = append(reported, err) }}), 12)
	require.Len(t, reported, 1)
	assert.ErrorContains(t, reported[0], fmt.Sprintf("sequence %d of stream %s", ack.Sequence, ack.Stream))
}

func TestEveryFieldHasAColumn(t *testing.T) {
	for field := range reflect.TypeFor[event.Event]().Fields() {
		_, found := reflect.TypeFor[row]().FieldByName(field.Name)
		// The columns are those of the release, so that a file of its can be continued.
		isOnlyInJSON := slices.Contains([]string{
			"Marks", "Steps", "Earned", "Drawn", "By", "Consumed", "Device", "Elsewhere", "Transaction", "Purchase",
			"Name", "Experiment", "Variant", "Data", "Call", "Standing", "Prize", "Import",
		}, field.Name)
		assert.Equal(t, !isOnlyInJSON, found, field.Name)
	}
}

func TestTextStaysText(t *testing.T) {
	for _, cell := range []string{"=1", "+1", "-1", "@a", "\t=1", " =1", "'a", "007", "1e5", large, "TRUE", "mar-1"} {
		assert.Equal(t, "'"+cell, asText(cell))
	}
	for _, cell := range []string{"", "ada", "market", "été"} {
		assert.Equal(t, cell, asText(cell))
	}
}

func TestDuckDBReadsTheFiles(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("duckdb is not on the PATH")
	}
	f := setup(t)
	for format, mark := range map[Format]string{Parquet: "", CSV: "'"} {
		path := filepath.Join(t.TempDir(), "events."+string(format))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(f.lines(Options{Format: format}), "")), 0o600))
		query := `select player, epoch_ms("at") as ms, count, spent->>'cash' as cash, reason from '` + path +
			`' where player like '%-1' order by version`
		got, err := exec.CommandContext(t.Context(), "duckdb", "-json", "-c", query).CombinedOutput()
		require.NoError(t, err, string(got))
		assert.JSONEq(t, fmt.Sprintf(`[{"player":%[1]q,"ms":1000,"count":null,"cash":null,"reason":null},
			{"player":%[1]q,"ms":2001,"count":%q,"cash":%q,"reason":%q}]`, mark+"-1", mark+large, large, mark+reason),
			string(got), format)
	}
}

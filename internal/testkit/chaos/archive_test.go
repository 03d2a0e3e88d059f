package chaos

import (
	"errors"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/testkit/plant"
)

// checkLog requires that verify passes, and that no loss is reported, as no fault here causes one.
func (c *cluster) checkLog(v *verdict, log *eventlog.Log) {
	var found *history.Verdict
	var err error
	// A follower may still be catching up.
	_ = natstest.Await("verify", func() bool {
		var past *history.History
		if past, err = history.Open(c.t.Context(), log); err == nil {
			found, err = past.Verify(c.t.Context())
		}
		return isOfArchive(err) || err == nil && len(found.Differences) == 0
	})
	if err != nil {
		v.fail("archive", "%v", err)
		return
	}
	for _, difference := range found.Differences {
		v.fail("verify", "%s: %s", log.Game(), difference)
	}
}

// countTrimmed adds up how many messages have left a game's streams.
func (c *cluster) countTrimmed(log *eventlog.Log) (count int) {
	for index := range log.Layout().Streams {
		natstest.Eventually(c.t, "the mark", func() bool {
			mark, err := archive.Of(log, index).Mark(c.t.Context())
			count += int(mark.Removed)
			return err == nil
		})
	}
	return count
}

func isOfArchive(err error) bool {
	_, is := errors.AsType[*archive.Error](err)
	return is
}

// The planted file reaches the disk a while after Add has returned, and so after the trim.
func TestTheCheckerCatchesATrimBeforeItsCopy(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs seven processes")
	}
	const sound = "	if err := a.store.Create(ctx, a.path(name), data); err != nil {"
	const planted = `	go func() {
		late, cancel := context.WithTimeout(context.Background(), 1500_000_000)
		defer cancel()
		<-late.Done()
		a.store.Create(ctx, a.path(name), data)
	}()
	return name.String(), len(data), nil
`
	overlay := plant.Overlay(t, "../../store/archive/write.go", sound, planted+sound)
	run := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-run", "TestArchiversAreKilled$")
	output, err := run.Output()
	require.Error(t, err)
	assert.Regexp(t, `"archive".*the records up to .* are in the archive at .*, but it (lacks|has nothing)`,
		string(output))
}

// TestChaos kills an archiver now and then. This kills both, just after their first trim.
func TestArchiversAreKilled(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs seven processes")
	}
	v := run(startCluster(t, false, "lemonade"), 1, natstest.Patience, func(c *cluster) {
		stream := archive.Of(c.log, 0)
		var seen archive.Mark
		natstest.Eventually(t, "a file", func() bool {
			seen, _ = stream.Mark(t.Context()) // it is asked again
			return seen.Head != ""
		})
		for _, p := range c.workers {
			if p.Archive != "" {
				p.end(syscall.SIGKILL)
				p.revive()
			}
		}
	})
	assert.Empty(t, v.violations["archive"], `"archive" %s`, v.violations["archive"])
	assert.Empty(t, v.violations)
}

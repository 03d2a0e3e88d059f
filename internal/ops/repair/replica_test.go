package repair_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/ops/repair"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestANodeThatIsEmptiedNeedsNoStreamWrittenAgain(t *testing.T) {
	cluster := natstest.Start(t, 3, natstest.FixedPort(t))
	s := newSite(t, "g")
	s.replicas = 3
	s.connect(cluster.ConnectTo(t, 2))
	s.create()
	require.NoError(t, s.serve())
	s.play(rand.New(rand.NewPCG(1, 1)), 8, 70)

	cluster.StopNode(0)
	require.NoError(t, os.Remove(filepath.Join(streamFolder(cluster.Store(0), s.logStream()), "msgs", "2.blk")))
	cluster.StartNode(t, 0)
	s.retry("the damage to show", func(context.Context) error {
		if len(s.plan(repair.Sources{}).Rewritten) == 0 {
			return errors.New("the replicas agree")
		}
		return nil
	})
	for range 10 { // a replay's consumer is on any of the three
		assert.True(t, s.hasEveryRecord())
	}

	cluster.StopNode(0)
	require.NoError(t, os.RemoveAll(cluster.Store(0)))
	cluster.StartNode(t, 0)
	s.retry("a repair of the report alone", func(ctx context.Context) error {
		plan := s.plan(repair.Sources{})
		if len(plan.Rewritten) > 0 || len(damage.Replicas(s.info(s.logStream()))) < 3 {
			return errors.New("the node has not caught up")
		}
		_, err := plan.Apply(ctx, repair.Options{Keep: filepath.Join(t.TempDir(), "kept.gz")})
		return err
	})
	s.requireAllIsBack()
}

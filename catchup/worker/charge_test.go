package worker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestCostlyReadsUseUpOnlyTheirPlayersBudgetForReads(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 1), "g")
	var upgrades strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&upgrades, "      u%d: {cost: {cash: 1e%d}, effects: [{target: well, payout: 2}]}\n", n, n/10+1)
	}
	w.game = w.edited("    boosts:\n", "    upgrades:\n"+upgrades.String()+"    boosts:\n")
	w.start(worker.RoleWorker, func(c *worker.Config) { c.RateLimit = 0 })

	var refusal *wire.Error
	natstest.Eventually(t, "a refusal", func() bool {
		refusal = w.raw("act.p", `{"action":"rules"}`).Error
		return refusal != nil
	})
	require.Equal(t, wire.ErrRateLimited, refusal.Code)
	assert.Contains(t, refusal.Message, "too much work")
	assert.Nil(t, w.raw("act.p", `{"action":"resume","quiet":true}`).Error)
	assert.Nil(t, w.raw("act.q", `{"action":"rules"}`).Error)
	assert.Nil(t, w.raw("admin.p", `{"action":"rules"}`).Error)
}

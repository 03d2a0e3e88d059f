package api_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/analytics/report"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/testkit/outside"
)

func (s *site) appleSays(kind, signed string) answer {
	return s.call("POST /v1/stores/apple", "", s.Apple.Notification(kind, signed))
}

func (s *site) googleVoids(token string, refundType int) answer {
	return s.call("POST /v1/stores/google", s.Google.PushToken(), outside.Voided(outside.App, token, refundType))
}

func (s *site) hasNoAds(player string) bool {
	return s.ok(s.admin(player, `{"action":"state"}`)).State.Instances["main"].Upgrades["no-ads"].Level > 0
}

func TestAnAppleRefundIsRevokedOnce(t *testing.T) {
	s := start(t)
	signed := s.Apple.Transaction("1", "pack.ios")
	s.ok(s.handIn("ada", apple(signed)))
	s.ok(s.handIn("ada", apple(s.Apple.Transaction("2", "pack.ios"))))
	s.ok(s.appleSays("CONSUMPTION_REQUEST", signed))
	s.refused(s.appleSays("REFUND", s.Apple.Transaction("1", "pack.ios", claims{"bundleId": "com.example.other"})),
		422, wire.ErrInvalidPurchase)
	s.ok(s.appleSays("REFUND", s.Apple.Transaction("1", "pack.ios", claims{"environment": "Sandbox"})))
	assert.Equal(t, "200", s.gems("ada"))
	for range 2 {
		s.ok(s.appleSays("REFUND", s.Apple.Transaction("1", "pack.ios", claims{"revocationDate": 1})))
	}
	s.ok(s.handIn("ada", apple(signed)))
	assert.Equal(t, "100", s.gems("ada"))
}

func TestAPurchaseThatWasRefundedFirstIsNeverPaid(t *testing.T) {
	s := start(t)
	signed := s.Apple.Transaction("1", "pack.ios")
	s.ok(s.appleSays("REFUND", signed))
	s.refused(s.handIn("ada", apple(signed)), 409, wire.ErrAlreadyClaimed)
}

func TestAGoogleRefundIsRevokedOnceInPartsAndInFull(t *testing.T) {
	s := start(t)
	token := s.Google.Buy("pack.android", claims{"quantity": 3, "refundableQuantity": 3})
	s.ok(s.handIn("ada", googlePack(token)))
	s.ok(s.admin("ada", grant(1000, "")))

	for why, bearer := range map[string]string{
		"another account's": s.Google.PushToken(claims{"email": "other@game.example"}),
		"not verified":      s.Google.PushToken(claims{"email_verified": false}),
		"another audience":  s.Google.PushToken(claims{"aud": "https://other.example"}),
		"expired":           s.Google.PushToken(claims{"exp": 1}),
	} {
		s.refused(s.call("POST /v1/stores/google", bearer, outside.Voided(outside.App, token, 1)),
			401, wire.ErrUnauthorized, why)
	}
	s.ok(s.call("POST /v1/stores/google", s.Google.PushToken(), outside.Voided("com.example.other", token, 1)))
	assert.Equal(t, "1300", s.gems("ada"))

	s.Google.Change(token, claims{"refundableQuantity": 2})
	s.Outage.Store(http.StatusServiceUnavailable)
	s.refused(s.googleVoids(token, 2), 503, wire.ErrUnavailable, "Pub/Sub sends it again")
	s.Outage.Store(0)
	for range 2 {
		s.ok(s.googleVoids(token, 2))
	}
	assert.Equal(t, "1200", s.gems("ada"))
	for range 2 {
		s.ok(s.googleVoids(token, 1))
	}
	assert.Equal(t, "1000", s.gems("ada"))
}

func TestANonConsumableIsRestored(t *testing.T) {
	s := start(t)
	signed := func(id string) string {
		return s.Apple.Transaction(id, "premium", claims{"type": "Non-Consumable", "originalTransactionId": "1"})
	}
	restore := func(player string) answer {
		return s.handIn(player, wire.StorePurchase{Store: "apple", Token: signed("2"), Restore: true})
	}
	s.ok(s.handIn("ada", apple(signed("1"))))
	assert.True(t, s.ok(restore("ada")).Duplicate)
	s.refused(s.handIn("bo", apple(signed("2"))), 409, wire.ErrAlreadyClaimed)

	for _, holder := range []string{"bo", "bo", "ada", "bo"} {
		s.ok(restore(holder))
		assert.Equal(t, []bool{holder == "ada", holder == "bo"}, []bool{s.hasNoAds("ada"), s.hasNoAds("bo")})
		assert.Equal(t, []string{"10", "0"}, []string{s.gems("ada"), s.gems("bo")}, "only what lasts moves")
	}

	assert.True(t, s.ok(s.handIn("bo", apple(signed("2")))).Duplicate)
	s.refused(s.handIn("ada", apple(signed("2"))), 409, wire.ErrAlreadyClaimed)

	s.ok(s.appleSays("REFUND", signed("1")))
	assert.False(t, s.hasNoAds("bo"))
	assert.Equal(t, "0", s.gems("ada"))
	s.refused(restore("cy"), 422, wire.ErrInvalidPurchase)

	pack := wire.StorePurchase{Store: "apple", Token: s.Apple.Transaction("3", "pack.ios"), Restore: true}
	s.ok(s.handIn("ada", pack))
	s.refused(s.handIn("bo", pack), 409, wire.ErrAlreadyClaimed, "a consumable does not move")
}

// archiveOutOfReach archives every record, where no reader can find it.
func (s *site) archiveOutOfReach(folder string) {
	s.Setenv("IDLEWELL_ARCHIVE", filepath.Join(folder, "nowhere"))
	_, err := archiver.Run(s.Context(), s.game.Log, archiver.Options{To: folder})
	require.NoError(s, err)
}

// Whatever is bought, restored and refunded, in any order, a player has an upgrade just while a purchase of theirs has.
func TestAnUpgradeLastsWhileAnyPurchasePromisesIt(t *testing.T) {
	s := start(t)
	archive := t.TempDir()
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		players := []string{fmt.Sprint("ada", seed), fmt.Sprint("bo", seed)}
		for _, player := range players {
			s.ok(s.act(player, tap))
		}
		holders, refunded := map[string]string{}, map[string]bool{}
		for step := range 14 {
			n := random.IntN(3)
			id, player := fmt.Sprint(seed, "-", n), players[random.IntN(2)]
			product := []string{"premium", "premium", "bundle"}[n]
			signed := s.Apple.Transaction(id, product, claims{"type": "Non-Consumable"})
			if random.IntN(6) == 0 {
				s.ok(s.appleSays("REFUND", signed))
				refunded[id] = true
				delete(holders, id)
			} else if !refunded[id] {
				s.ok(s.handIn(player, wire.StorePurchase{Store: "apple", Token: signed, Restore: true}))
				holders[id] = player
			}
			for _, player := range players {
				isHolder := slices.Contains(slices.Collect(maps.Values(holders)), player)
				require.Equal(t, isHolder, s.hasNoAds(player), "seed %d, step %d, %s", seed, step, player)
			}
			if step == int(seed) { // the purchases so far are then known only from checkpoints
				s.archiveOutOfReach(archive)
			}
		}
	}
}

func TestARestoreThatWasCutShortIsFinishedByTheNext(t *testing.T) {
	s := start(t)
	purchase := apple(s.Apple.Transaction("1", "premium", claims{"type": "Non-Consumable"}))
	s.ok(s.handIn("ada", purchase))
	_, err := registry.Of(s.game.Log).Move(t.Context(), "apple:Production:1", "bo")
	require.NoError(t, err)
	purchase.Restore = true
	s.ok(s.handIn("cy", purchase))
	assert.Equal(t, []bool{false, false, true}, []bool{s.hasNoAds("ada"), s.hasNoAds("bo"), s.hasNoAds("cy")})

	for move := 3; move <= registry.MaxRestores; move++ {
		s.ok(s.handIn(fmt.Sprint("p", move), purchase))
	}
	s.refused(s.handIn("ada", purchase), 409, wire.ErrAtLimit)
}

func TestARefundLeavesAnUpgradeThatThePlayerHadAnyway(t *testing.T) {
	s := start(t)
	s.ok(s.admin("ada", `{"id":"gift","action":"grant","items":{"no-ads":1}}`))
	signed := s.Apple.Transaction("1", "premium", claims{"type": "Non-Consumable"})
	s.ok(s.handIn("ada", apple(signed)))
	s.ok(s.appleSays("REFUND", signed))
	assert.True(t, s.hasNoAds("ada"))
	assert.Equal(t, "0", s.gems("ada"))
}

func TestAPurchaseIsRestoredAfterItsPlayerIsErased(t *testing.T) {
	s := start(t)
	purchase := wire.StorePurchase{Store: "google", Product: "premium", Token: s.Google.Buy("premium"), Restore: true}
	s.ok(s.handIn("ada", purchase))
	require.NoError(t, s.game.Erase(t.Context(), "ada"))
	s.ok(s.handIn("bo", purchase))
	assert.True(t, s.hasNoAds("bo"))
}

func TestTheReportHasRevenueAndPayers(t *testing.T) {
	s := start(t, func(o *server.Options) { o.Services.Apple.Sandbox = true })
	refunded, token := s.Apple.Transaction("1", "pack.ios"), s.Google.Buy("pack.android", claims{"quantity": 3})
	s.ok(s.handIn("ada", apple(refunded)))
	s.ok(s.handIn("ada", googlePack(token)))
	s.ok(s.handIn("bo", apple(s.Apple.Transaction("2", "pack.ios"))))
	s.ok(s.handIn("tester", apple(s.Apple.Transaction("3", "pack.ios", claims{"environment": "Sandbox"}))))
	s.ok(s.watchAd("viewer", "1"))
	s.ok(s.admin("bo", grant(5, `,"purchase":{"store":"steam","product":"gems","price":2,"currency":"USD"}`)))
	s.ok(s.appleSays("REFUND", refunded))
	s.Google.Change(token, claims{"refundableQuantity": 2})
	s.ok(s.googleVoids(token, 2))

	var file bytes.Buffer
	_, err := backup.Write(t.Context(), s.game.Log, &file, nil)
	require.NoError(t, err)
	sums := report.New(0, math.MaxInt64)
	_, _, err = backup.Read(&file, func(r *eventlog.Record) { sums.Add(&eventlog.Entry{Record: *r}) })
	require.NoError(t, err)
	result, err := sums.Result(game.Timeline{{Game: s.options.Worker.Game}})
	require.NoError(t, err)
	var printed strings.Builder
	require.NoError(t, result.Print(&printed))
	text := strings.Join(strings.Fields(printed.String()), " ")
	assert.Contains(t, text, `Payers: 2. PRODUCT PAYERS SOLD REFUNDED GROSS REFUNDS `+
		`google "pack.android" 1 3 1 5.97 EUR 1.99 EUR apple "pack.ios" 2 2 1 9.98 USD 4.99 USD `+
		`steam "gems" 1 1 0 2 USD`)
}

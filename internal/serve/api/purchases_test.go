package api_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/serve/server"
	"github.com/idlewell/idlewell/internal/serve/services"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/testkit/outside"
)

func (s *site) handIn(player string, purchase wire.StorePurchase) answer {
	return s.call("POST /v1/purchase/"+player, s.token(player), purchase)
}

func apple(signed string) wire.StorePurchase {
	return wire.StorePurchase{Store: "apple", Token: signed}
}

func googlePack(token string) wire.StorePurchase {
	return wire.StorePurchase{Store: "google", Product: "pack.android", Token: token}
}

func purchaseIn(a answer) event.Purchase { return *a.Events[len(a.Events)-1].Purchase }

func price(t *testing.T, text string) amount.Amount {
	parsed, err := amount.Parse(text)
	require.NoError(t, err)
	return parsed
}

func TestAnAppleTransactionPaysOnePlayerOnce(t *testing.T) {
	s := start(t)
	three := claims{"quantity": 3, "price": 14970}
	paid := s.ok(s.handIn("ada", apple(s.Apple.Transaction("1", "pack.ios", three))))
	assert.Equal(t, event.Purchase{
		Store: "apple", Product: "pack.ios", Order: "1", Quantity: 3, Price: price(t, "14.97"), Currency: "USD",
	}, purchaseIn(paid))
	// The App Store signs anew whenever it is asked.
	assert.True(t, s.ok(s.handIn("ada", apple(s.Apple.Transaction("1", "pack.ios", three)))).Duplicate)
	s.refused(s.handIn("bo", apple(s.Apple.Transaction("1", "pack.ios", three))), 409, wire.ErrAlreadyClaimed)
	assert.Equal(t, "300", s.gems("ada"), "what is paid for is given above the max")
	assert.Equal(t, "none", s.gems("bo"))
}

func TestAnAppleTransactionIsChecked(t *testing.T) {
	s := start(t)
	with := func(change claims) string { return s.Apple.Transaction("1", "pack.ios", change) }
	good, other := strings.Split(with(nil), "."), strings.Split(with(claims{"quantity": 9}), ".")
	for why, signed := range map[string]string{
		"another app": with(claims{"bundleId": "com.example.other"}),
		"the sandbox": with(claims{"environment": "Sandbox"}), "Xcode": with(claims{"environment": "Xcode"}),
		"refunded":       with(claims{"revocationDate": 1}),
		"a subscription": with(claims{"type": "Auto-Renewable Subscription"}),
		"none of it":     with(claims{"quantity": 0}), "too many": with(claims{"quantity": 1 << 40}),
		"from the future":     with(claims{"signedDate": time.Now().AddDate(0, 0, 1).UnixMilli()}),
		"altered":             good[0] + "." + other[1] + "." + good[2],
		"another root":        outside.NewApple().Transaction("1", "pack.ios"),
		"only shows the root": s.Apple.Impostor().Transaction("1", "pack.ios"),
		"a developer's":       s.Apple.Developer().Transaction("1", "pack.ios"),
		"another key":         s.Apple.WithStolenChain().Transaction("1", "pack.ios"),
		"an expired chain":    s.Apple.Lapsed().Transaction("1", "pack.ios"),
		"a notification":      s.Apple.Notification("TEST", with(nil))["signedPayload"].(string),
		"garbage":             "MIIT4gYJKoZIhvcNAQcCoIIT0zCC",
	} {
		s.refused(s.handIn("ada", apple(signed)), 422, wire.ErrInvalidPurchase, why)
	}
	s.refused(s.handIn("ada", apple(s.Apple.Transaction("1", "pack.android"))), 404, wire.ErrUnknownItem)
	s.refused(s.handIn("ada", wire.StorePurchase{Store: "apple", Token: with(nil), Product: "premium"}),
		422, wire.ErrInvalidPurchase)
	s.refused(s.act("ada", `{"action":"redeem","item":"pack"}`), 409, wire.ErrNotForSale)
	assert.Equal(t, "none", s.gems("ada"))

	inTime := claims{"signedDate": time.Now().AddDate(0, -1, 0).UnixMilli()}
	s.ok(s.handIn("bo", apple(s.Apple.Lapsed().Transaction("1", "pack.ios", inTime))))
}

func TestTheSandboxIsPaidWhereItIsAllowed(t *testing.T) {
	s := start(t, func(o *server.Options) { o.Services.Apple.Sandbox, o.Services.Google.Sandbox = true, true })
	for _, purchase := range []wire.StorePurchase{
		apple(s.Apple.Transaction("1", "pack.ios", claims{"environment": "Sandbox"})),
		googlePack(s.Google.Buy("pack.android", claims{"purchaseType": 0})),
	} {
		assert.True(t, purchaseIn(s.ok(s.handIn("ada", purchase))).Sandbox)
	}
	s.ok(s.handIn("bo", apple(s.Apple.Transaction("1", "pack.ios"))))
}

func TestAGooglePurchaseIsConsumedOnlyOnceItIsPaid(t *testing.T) {
	s := start(t)
	token := s.Google.Buy("pack.android")
	gemsAtConsume := make(chan string, 1)
	s.Google.BeforeSettling(func() bool {
		gemsAtConsume <- s.gems("ada")
		return false
	})
	s.refused(s.handIn("ada", googlePack(token)), 503, wire.ErrUnavailable, "the app must hand it in again")
	assert.Equal(t, "100", <-gemsAtConsume)

	s.Google.BeforeSettling(nil)
	s.refused(s.handIn("bo", googlePack(token)), 409, wire.ErrAlreadyClaimed)
	assert.Equal(t, 1, s.Google.Purchase(token)["consumptionState"], "or it would be refunded")
	for range 2 {
		paid := s.ok(s.handIn("ada", googlePack(token)))
		assert.True(t, paid.Duplicate)
		assert.Equal(t, "5.97 EUR", purchaseIn(paid).Price.String()+" "+purchaseIn(paid).Currency)
		assert.NotContains(t, string(paid.body), token)
	}
	assert.Equal(t, "100", s.gems("ada"))

	lasting := s.Google.Buy("premium")
	s.ok(s.handIn("ada", wire.StorePurchase{Store: "google", Product: "premium", Token: lasting}))
	assert.Subset(t, s.Google.Purchase(lasting), claims{"consumptionState": 0, "acknowledgementState": 1})
}

func TestAGooglePurchaseIsChecked(t *testing.T) {
	s := start(t)
	for why, token := range map[string]string{
		"unknown": "made-up", "a path": "../../orders/1", "another product": s.Google.Buy("premium"),
		"consumed elsewhere": s.Google.Buy("pack.android", claims{"consumptionState": 1}),
		"cancelled":          s.Google.Buy("pack.android", claims{"purchaseState": 1}),
		"a tester's":         s.Google.Buy("pack.android", claims{"purchaseType": 0}),
		"refunded":           s.Google.Buy("pack.android", claims{"quantity": 2, "refundableQuantity": 0}),
	} {
		s.refused(s.handIn("ada", googlePack(token)), 422, wire.ErrInvalidPurchase, why)
	}
	pending := s.Google.Buy("pack.android", claims{"purchaseState": 2, "quantity": 2})
	s.refused(s.handIn("ada", googlePack(pending)), 409, wire.ErrPendingPurchase)
	assert.Equal(t, "none", s.gems("ada"))
	s.Google.Change(pending, claims{"purchaseState": 0})
	s.ok(s.handIn("ada", googlePack(pending)))
	assert.Equal(t, "200", s.gems("ada"))
}

func TestAStoreThatIsDownOrSetUpWronglyRefusesNothing(t *testing.T) {
	s := start(t)
	s.Outage.Store(http.StatusBadRequest) // of the token endpoint
	s.refused(s.handIn("ada", googlePack(s.Google.Buy("pack.android"))), 503, wire.ErrUnavailable)
	s.Outage.Store(0)
	s.ok(s.handIn("ada", googlePack(s.Google.Buy("pack.android"))))
	token := s.Google.Buy("pack.android")
	for _, status := range []int32{401, 403, 429, 500, 503} {
		s.Outage.Store(status)
		s.refused(s.handIn("ada", googlePack(token)), 503, wire.ErrUnavailable, status)
	}
	s.refused(s.watchAd("ada", "1"), 503, wire.ErrUnavailable)
	s.Close()
	s.refused(s.handIn("ada", googlePack(token)), 503, wire.ErrUnavailable)

	for why, mistake := range map[string]func(*server.Options){
		"another package": func(o *server.Options) { o.Services.Google.Package = "com.example.typo" },
		"no stores":       func(o *server.Options) { o.Services = services.Services{} },
	} {
		s := start(t, mistake)
		s.refused(s.handIn("ada", googlePack(s.Google.Buy("pack.android"))), 503, wire.ErrUnavailable, why)
	}
}

func (s *site) watchAd(player, transaction string) answer {
	return s.call("GET /v1/stores/admob?"+s.AdMob.Callback(player, "777", transaction, "level 3, é"), "", nil)
}

func TestAnAdIsAwardedOnceForEachTransaction(t *testing.T) {
	s := start(t)
	for _, transaction := range []string{"1", "1", "2"} {
		s.ok(s.watchAd("ada", transaction))
	}
	// AdMob would send these again after any other status.
	s.refused(s.watchAd("ada", "3"), 200, wire.ErrAtLimit)
	s.refused(s.watchAd("bo", "1"), 200, wire.ErrAlreadyClaimed)
	s.refused(s.watchAd("", "4"), 200, wire.ErrBadRequest)
	callback := func(query string) answer { return s.call("GET /v1/stores/admob?"+query, "", nil) }
	s.refused(callback(s.AdMob.Callback("bo", "888", "5", "")), 200, wire.ErrUnknownItem, "another app's")

	for why, query := range map[string]string{
		"altered":  strings.Replace(s.AdMob.Callback("cy", "777", "6", ""), "user_id=cy", "user_id=bo", 1),
		"added to": s.AdMob.Callback("cy", "777", "6", "") + "&user_id=bo",
		"smuggled": s.AdMob.Callback("bo", "888", "6", "&ad_unit=777"),
	} {
		s.refused(callback(query), 422, wire.ErrInvalidPurchase, why)
	}
	assert.Equal(t, "10", s.gems("ada"))
	assert.Equal(t, "none", s.gems("bo"))
}

func claimedGrant() string { return grant(9, `,"transaction":"shop:1"`) }

func TestAClaimOutlastsErasureAndABackup(t *testing.T) {
	s := start(t)
	s.ok(s.admin("ada", claimedGrant()))
	s.ok(s.link("cy", "account", ""))
	require.NoError(t, s.game.Erase(t.Context(), "ada"))
	s.refused(s.admin("bo", claimedGrant()), 409, wire.ErrAlreadyClaimed)

	var file bytes.Buffer
	_, err := backup.Write(t.Context(), s.game.Log, &file, nil)
	require.NoError(t, err)
	restored := start(t)
	require.NoError(t, backup.Restore(t.Context(), restored.game, backup.Chain{&file}, nil, nil))
	natstest.Eventually(t, "the restored game", func() bool { return restored.act("dee", tap).code() == "" })
	restored.refused(restored.admin("bo", claimedGrant()), 409, wire.ErrAlreadyClaimed)
	accounts, err := registry.Of(restored.game.Log).Accounts(t.Context(), "cy")
	require.NoError(t, err)
	assert.Len(t, accounts, 1)
}

func TestACrashBetweenTheClaimAndThePaymentLosesNothing(t *testing.T) {
	s := start(t)
	_, err := registry.Of(s.game.Log).Claim(t.Context(), "shop:1", "ada")
	require.NoError(t, err)
	s.refused(s.admin("bo", claimedGrant()), 409, wire.ErrAlreadyClaimed)
	assert.False(t, s.ok(s.admin("ada", claimedGrant())).Duplicate)
	assert.True(t, s.ok(s.admin("ada", claimedGrant())).Duplicate)
	assert.Equal(t, "9", s.gems("ada"))
}

func TestARefusedRequestClaimsNothing(t *testing.T) {
	s := start(t)
	s.refused(s.admin("ada", strings.Replace(claimedGrant(), "gems", "yacht", 1)), 404, wire.ErrUnknownItem)
	s.ok(s.admin("bo", claimedGrant()))
}

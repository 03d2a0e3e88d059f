package auth

import (
	"log/slog"

	natsjwt "github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	calloutSubject = "$SYS.REQ.USER.AUTH"
	globalAccount  = "$G"
	// playerSubscriptions leaves room for inboxes, and none for filling the server.
	playerSubscriptions = 64
)

type doorman struct {
	keys     Keys
	issuer   nkeys.KeyPair
	game     string
	logger   *slog.Logger
	refusals *rate.Limiter
}

// Serve checks the tokens of a game's players, and passes on the reads of
// analytics, until the connection is closed. It must be the operator's.
func Serve(nc *nats.Conn, keys Keys, game string, logger *slog.Logger) error {
	issuer, err := keys.pair(callout)
	if err != nil {
		return err
	}
	d := &doorman{keys, issuer, game, logger, rate.NewLimiter(1, 10)}
	_, err = nc.QueueSubscribe(calloutSubject, "idlewell", func(msg *nats.Msg) {
		answer, err := d.answer(string(msg.Data))
		if err == nil {
			err = msg.Respond([]byte(answer))
		}
		if err != nil {
			logger.Error("cannot answer an auth callout", "error", err)
		}
	})
	if err != nil {
		return err
	}
	return relayReads(nc)
}

func (d *doorman) answer(encoded string) (string, error) {
	request, err := natsjwt.DecodeAuthorizationRequestClaims(encoded)
	if err != nil {
		return "", err
	}
	response := natsjwt.NewAuthorizationResponseClaims(request.UserNkey)
	response.Audience = request.Server.ID
	player, expires, err := d.keys.Verify(d.game, request.ConnectOptions.Token)
	if err != nil {
		if d.refusals.Allow() {
			d.logger.Info("refused a sign-in", "from", request.ClientInformation.Host, "error", err)
		}
		response.Error = "the token is not valid"
		return response.Encode(d.issuer)
	}
	subjects, user := protocol.Subjects(d.game), natsjwt.NewUserClaims(request.UserNkey)
	user.Name, user.Audience, user.Expires = player, globalAccount, expires.Unix()
	user.Pub.Allow.Add(subjects.Act(player))
	user.Sub.Allow.Add(subjects.Live(player), subjects.Inbox(player)+".>")
	user.Subs = playerSubscriptions
	if response.Jwt, err = user.Encode(d.issuer); err != nil {
		return "", err
	}
	return response.Encode(d.issuer)
}

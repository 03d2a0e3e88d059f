package auth

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	natsjwt "github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	calloutSubject = "$SYS.REQ.USER.AUTH"
	globalAccount  = "$G"
	// playerSubscriptions leaves room for inboxes, and none for filling the server.
	playerSubscriptions = 64
	// maxUnreadAnswers is how far one goroutine may get ahead of the server. The server checks one answer
	// at a time, so more would only grow old in the socket.
	maxUnreadAnswers = 64
	// Each kind of log line is written once a second, in bursts of 10.
	logRate, logBurst = 1, 10
	// dropWarningInterval is the least time between two warnings of a backlog.
	dropWarningInterval = 10 * time.Second
)

// calloutService answers the server's questions about who may connect.
type calloutService struct {
	nc       *nats.Conn
	game     string
	verifier *Verifier
	issuer   *issuer
	isBanned func(player string) bool
	backlog  backlog
	// deadlines is used only by receive, which the subscription calls for one request at a time.
	deadlines deadlines

	logger           *slog.Logger
	refusals, faults *rate.Limiter
	drops            rate.Sometimes
}

// Config describes the sign-in of one game.
type Config struct {
	Keys   Keys
	Game   string
	Logger *slog.Logger
	// GoClientWait is FirstPing, or zero for a server that sends no PING during a sign-in.
	GoClientWait time.Duration
	// APIPrefix is where the reads of analytics go. The default is the server's own JetStream.
	APIPrefix string
	// IsBanned may be nil.
	IsBanned func(player string) bool
}

// Serve checks the tokens of a game's players, and passes on the reads of
// analytics, until the connection is closed. It must be the operator's.
func Serve(nc *nats.Conn, config Config) error {
	issuer, err := config.Keys.issuer()
	if err != nil {
		return err
	}
	c := &calloutService{
		nc: nc, game: config.Game, verifier: config.Keys.Verifier(), issuer: issuer, isBanned: config.IsBanned,
		backlog:   backlog{vacancies: runtime.GOMAXPROCS(0)},
		deadlines: deadlines{goClientWait: config.GoClientWait},
		logger:    config.Logger,
		refusals:  rate.NewLimiter(logRate, logBurst),
		faults:    rate.NewLimiter(logRate, logBurst),
		drops:     rate.Sometimes{Interval: dropWarningInterval},
	}
	if _, err := nc.QueueSubscribe(calloutSubject, "idlewell", c.receive); err != nil {
		return err
	}
	if err := relayReads(nc, cmp.Or(config.APIPrefix, jetstream.DefaultAPIPrefix)); err != nil {
		return err
	}
	return nc.Flush()
}

func (c *calloutService) receive(msg *nats.Msg) {
	envelope, err := readEnvelope(msg.Data)
	if err != nil {
		c.reportFault(err)
		return
	}
	if c.backlog.push(pending{msg, c.deadlines.of(envelope, time.Now())}) {
		go c.answerBacklog()
	}
}

func (c *calloutService) answerBacklog() {
	for answered := 0; ; {
		request, ok := c.backlog.pop()
		if !ok {
			return
		}
		if c.nc.IsClosed() {
			continue
		}
		if time.Now().After(request.deadline) {
			c.drops.Do(c.warnOfBacklog)
			continue
		}
		if err := c.respond(request.msg); err != nil {
			c.reportFault(err)
		}
		answered++
		if answered%maxUnreadAnswers == 0 {
			_ = c.nc.Flush() // it is only a wait, and the connection reports its own faults
		}
	}
}

func (c *calloutService) warnOfBacklog() {
	c.logger.Warn("sign-ins come faster than they are answered, so some clients must try again")
}

func (c *calloutService) reportFault(err error) {
	if c.faults.Allow() {
		c.logger.Error("cannot answer an auth callout", "error", err)
	}
}

func (c *calloutService) respond(msg *nats.Msg) error {
	request, err := natsjwt.DecodeAuthorizationRequestClaims(string(msg.Data))
	if err != nil {
		return err
	}
	response, err := c.decide(request)
	if err != nil {
		return err
	}
	answer, err := response.Encode(c.issuer)
	if err != nil {
		return err
	}
	return msg.Respond([]byte(answer))
}

func (c *calloutService) decide(
	request *natsjwt.AuthorizationRequestClaims,
) (*natsjwt.AuthorizationResponseClaims, error) {
	response := natsjwt.NewAuthorizationResponseClaims(request.UserNkey)
	response.Audience = request.Server.ID
	// The node that a player reaches need not be the one that this process checked at its start.
	if err := checkServerVersion(request.Server.Version); err != nil {
		if c.faults.Allow() {
			c.logger.Error("refused a sign-in", "server", request.Server.Name, "error", err)
		}
		response.Error = err.Error()
		return response, nil
	}
	if c.issuer.admitsEvictor(request) {
		return c.issuer.admitEvictor(request, response)
	}
	player, expires, err := c.verifier.Verify(c.game, request.ConnectOptions.Token)
	if err == nil && c.isBanned != nil && c.isBanned(player) {
		err = fmt.Errorf("player %s is banned", player)
	}
	if err != nil {
		if c.refusals.Allow() {
			c.logger.Info("refused a sign-in", "from", request.ClientInformation.Host, "error", err)
		}
		response.Error = "the token is not valid"
		return response, nil
	}
	subjects, user := protocol.Subjects(c.game), natsjwt.NewUserClaims(request.UserNkey)
	user.Name, user.Audience, user.Expires = player, globalAccount, expires.Unix()
	user.Pub.Allow.Add(subjects.Act(player))
	user.Sub.Allow.Add(subjects.Live(player), subjects.Inbox(player)+".>")
	user.Subs = playerSubscriptions
	response.Jwt, err = user.Encode(c.issuer)
	return response, err
}

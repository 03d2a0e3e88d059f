package auth

import (
	"crypto/ed25519"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	natsjwt "github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
)

// Only a user of the system account can end another's connection. A worker signs in as one through the callout
// itself, so the NATS servers need no further key. That user may do nothing but list and end connections.
const (
	systemAccount = "$SYS"
	// evictorName is no player's id.
	evictorName = "idlewell:evictor"
	listSubject = "$SYS.REQ.SERVER.PING.CONNZ"
	// evictorLifetime bounds both its password and its connection.
	evictorLifetime = time.Minute
	// listWait is how long after the last server's answer no other is expected.
	listWait = 500 * time.Millisecond
)

func kickSubject(server string) string { return "$SYS.REQ.SERVER." + server + ".KICK" }

// evictorPassword is good for the minute of a time, and the next.
func (i *issuer) evictorPassword(at time.Time) string {
	minute := strconv.FormatInt(at.Truncate(evictorLifetime).Unix(), 10)
	return hex.EncodeToString(ed25519.Sign(i.private, []byte(evictorName+" "+minute)))
}

func (i *issuer) admitsEvictor(request *natsjwt.AuthorizationRequestClaims) bool {
	if request.ConnectOptions.Username != evictorName {
		return false
	}
	for _, skew := range []time.Duration{0, -evictorLifetime, evictorLifetime} {
		wanted := i.evictorPassword(time.Now().Add(skew))
		if subtle.ConstantTimeCompare([]byte(wanted), []byte(request.ConnectOptions.Password)) == 1 {
			return true
		}
	}
	return false
}

func (i *issuer) admitEvictor(
	request *natsjwt.AuthorizationRequestClaims, response *natsjwt.AuthorizationResponseClaims,
) (_ *natsjwt.AuthorizationResponseClaims, err error) {
	user := natsjwt.NewUserClaims(request.UserNkey)
	user.Name, user.Audience, user.Expires = evictorName, systemAccount, time.Now().Add(evictorLifetime).Unix()
	user.Pub.Allow.Add(listSubject, kickSubject("*"))
	user.Sub.Allow.Add(nats.InboxPrefix + ">")
	response.Jwt, err = user.Encode(i)
	return response, err
}

// Evict ends a player's connections, on every NATS server. dial must add no credentials of its own.
func (k Keys) Evict(dial func(...nats.Option) (*nats.Conn, error), player string) error {
	i, err := k.issuer()
	if err != nil {
		return err
	}
	nc, err := dial(nats.UserInfo(evictorName, i.evictorPassword(time.Now())), nats.NoReconnect())
	if err != nil {
		return err
	}
	defer nc.Close()
	answers, err := nc.SubscribeSync(nc.NewInbox())
	if err != nil {
		return err
	}
	query, _ := json.Marshal(map[string]string{"user": player}) // strings
	if err := nc.PublishRequest(listSubject, answers.Subject, query); err != nil {
		return err
	}
	for wait := nats.DefaultTimeout; ; wait = listWait {
		answer, err := answers.NextMsg(wait)
		if errors.Is(err, nats.ErrTimeout) && wait == listWait {
			return nc.Flush()
		}
		if err == nil {
			err = kick(nc, answer.Data)
		}
		if err != nil {
			return err
		}
	}
}

// kick ends the connections that one server has listed.
func kick(nc *nats.Conn, answer []byte) error {
	var list struct {
		Server struct{ ID string }
		Data   struct {
			Connections []struct {
				CID uint64 `json:"cid"`
			}
		}
	}
	err := json.Unmarshal(answer, &list)
	for _, connection := range list.Data.Connections {
		request, _ := json.Marshal(connection) // a number
		err = errors.Join(err, nc.PublishRequest(kickSubject(list.Server.ID), nc.NewInbox(), request))
	}
	return err
}

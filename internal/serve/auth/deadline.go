package auth

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"time"
)

// FirstPing is how long after CONNECT a NATS server sends its first PING, which no config file can put off.
// nats.go takes a PING during its sign-in for a failure, and so waits no longer, whatever its timeout.
const FirstPing = 2 * time.Second

const (
	// shortestWait keeps the rounding of a request's times to seconds from taking all of its time.
	shortestWait = 2 * time.Second
	// answerTime is what an answer needs to be signed, to reach the server and to be checked there.
	answerTime = 100 * time.Millisecond
	// maxClockLead is the distance from the server's clock at which a worker stops serving.
	maxClockLead = 5 * time.Second
	// leadLifetime is how long an estimate of that distance is kept, as clocks drift and servers go.
	leadLifetime = time.Minute
)

// envelope is the part of a request that says how long it is good for. Its times are whole seconds.
type envelope struct {
	Server  string `json:"iss"`
	Issued  int64  `json:"iat"`
	Expires int64  `json:"exp"`
	NATS    struct {
		Connect struct {
			Lang string `json:"lang"`
		} `json:"connect_opts"`
	} `json:"nats"`
}

// readEnvelope checks no signature, and so costs a small part of an answer.
func readEnvelope(request []byte) (e envelope, err error) {
	parts := bytes.Split(request, []byte("."))
	if len(parts) != 3 {
		return e, errors.New("the request is not a JWT")
	}
	claims, err := base64.RawURLEncoding.AppendDecode(nil, parts[1])
	if err != nil {
		return e, err
	}
	err = json.Unmarshal(claims, &e)
	return e, err
}

// deadlines says until when a request is worth an answer. It counts from when the request was made, and not
// from its arrival, as a busy server holds requests for seconds. It is not safe for concurrent use.
type deadlines struct {
	// goClientWait, if set, is when a Go client gives up.
	goClientWait time.Duration
	// leads has how far this clock is ahead of each server's, at most. That is the least age at which
	// one of its requests arrived. Without it, a clock 2 s ahead would find that every request has expired.
	leads map[string]time.Duration
	since time.Time
}

func (d *deadlines) of(e envelope, now time.Time) time.Time {
	if now.Sub(d.since) > leadLifetime {
		d.leads, d.since = map[string]time.Duration{}, now
	}
	issued := time.Unix(e.Issued, 0)
	lead, known := d.leads[e.Server]
	if !known {
		lead = maxClockLead
	}
	age := now.Sub(issued)
	lead = min(lead, age)
	// A lead below zero is not kept, so that a server's clock may be set right at any time.
	d.leads[e.Server] = max(lead, 0)

	wait := time.Unix(e.Expires, 0).Sub(issued)
	if wait >= 0 {
		wait = max(wait, shortestWait)
	}
	if e.NATS.Connect.Lang == "go" && d.goClientWait > 0 {
		wait = min(wait, d.goClientWait)
	}
	return now.Add(wait - answerTime - (age - lead))
}

package auth

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// What a connection of analytics uses in place of $JS.API and _INBOX.
const (
	ReadPrefix  = "IDLEWELL_READ"
	InboxPrefix = "_INBOX_ANALYTICS"
)

var reads = []string{"INFO", "STREAM.NAMES", "STREAM.INFO", "STREAM.MSG.GET", "DIRECT.GET", "CONSUMER.INFO"}

// relayReads passes on the JetStream requests that change nothing and whose
// answers go to analytics' own inbox. The server then answers there directly.
func relayReads(nc *nats.Conn, apiPrefix string) error {
	_, err := nc.QueueSubscribe(ReadPrefix+".>", "idlewell", func(msg *nats.Msg) {
		if !isAnalyticsInbox(msg.Reply) {
			return
		}
		operation := strings.TrimPrefix(msg.Subject, ReadPrefix+".")
		// A request that is lost times out, and is the sender's to repeat.
		if body, err := screenRead(operation, msg.Data); err == nil {
			_ = nc.PublishRequest(apiPrefix+operation, msg.Reply, body)
		} else {
			refusal, _ := json.Marshal(map[string]jetstream.APIError{"error": {Code: 403, Description: err.Error()}})
			_ = msg.Respond(refusal)
		}
	})
	return err
}

func isAnalyticsInbox(subject string) bool { return strings.HasPrefix(subject, InboxPrefix+".") }

func screenRead(operation string, body []byte) ([]byte, error) {
	is := func(name string) bool { return operation == name || strings.HasPrefix(operation, name+".") }
	if slices.ContainsFunc(reads, is) {
		return body, nil
	}
	var create struct {
		Stream string              `json:"stream_name"`
		Config nats.ConsumerConfig `json:"config"`
		Action string              `json:"action"`
	}
	if !is("CONSUMER.CREATE") || json.Unmarshal(body, &create) != nil || create.Config.Durable != "" ||
		!isAnalyticsInbox(create.Config.DeliverSubject) {
		return nil, errors.New("analytics can only read: it may make no durable consumer, and store nothing")
	}
	// Only what a replay needs is kept, so the consumer lives in memory and ends with
	// its reader. And "create" changes no consumer that exists.
	asked := create.Config
	create.Action, create.Config = "create", nats.ConsumerConfig{
		Name: asked.Name, DeliverSubject: asked.DeliverSubject, FilterSubject: asked.FilterSubject,
		DeliverPolicy: asked.DeliverPolicy, OptStartSeq: asked.OptStartSeq, OptStartTime: asked.OptStartTime,
		HeadersOnly: asked.HeadersOnly, FlowControl: asked.FlowControl, Heartbeat: asked.Heartbeat,
		AckPolicy: nats.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: 10 * time.Second,
	}
	return json.Marshal(create)
}

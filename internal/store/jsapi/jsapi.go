// Package jsapi makes the JetStream requests that the client library lacks, or
// sends to the wrong server: reads from a stream's leader, and of one replica.
package jsapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Timeout bounds one request, so that a lost one does not use up the caller's time.
const Timeout = 2 * time.Second

// New returns JetStream in a domain or, for "", that of the server connected to.
func New(nc *nats.Conn, domain string) (jetstream.JetStream, error) {
	if domain == "" {
		return jetstream.New(nc)
	}
	if strings.ContainsAny(domain, ".*> \t\r\n") {
		return nil, fmt.Errorf("the JetStream domain %q must be one word, with no dot or wildcard", domain)
	}
	return jetstream.NewWithDomain(nc, domain)
}

// Prefix returns what the subjects of requests start with. It ends in a dot.
func Prefix(js jetstream.JetStream) string {
	options := js.Options()
	if options.Domain != "" {
		return "$JS." + options.Domain + ".API."
	}
	return strings.TrimSuffix(cmp.Or(options.APIPrefix, jetstream.DefaultAPIPrefix), ".") + "."
}

// InDomain returns where to publish to the subject of a bucket's key, which no leaf node passes on as it is.
func InDomain(js jetstream.JetStream, subject string) string {
	if js.Options().Domain == "" {
		return subject
	}
	return Prefix(js) + subject
}

// Message is a message as the broker holds it.
type Message struct {
	Subject string    `json:"subject"`
	Seq     uint64    `json:"seq"`
	Header  []byte    `json:"hdrs"`
	Data    []byte    `json:"data"`
	Time    time.Time `json:"time"`
}

// HeaderValue returns one of the message's headers, or "".
func (m *Message) HeaderValue(name string) string {
	_, rest, _ := bytes.Cut(m.Header, []byte("\r\n"+name+":"))
	value, _, _ := bytes.Cut(rest, []byte("\r\n"))
	return string(bytes.TrimSpace(value))
}

// Query names the messages to get.
type Query struct {
	Seq      uint64 `json:"seq,omitempty"`
	LastFor  string `json:"last_by_subj,omitempty"`
	NextFor  string `json:"next_by_subj,omitempty"`
	Batch    int    `json:"batch,omitempty"`
	MaxBytes int    `json:"max_bytes,omitempty"`
}

// Get gets a message, or nil, from the stream's leader. The client library
// would ask any replica, and a replica can lag behind an acknowledgement.
//
// The broker also answers nil for a message whose checksum is wrong.
func Get(ctx context.Context, js jetstream.JetStream, stream string, query Query) (*Message, error) {
	var response struct {
		Error   *jetstream.APIError `json:"error"`
		Message *Message            `json:"message"`
	}
	err := request(ctx, js, "STREAM.MSG.GET."+stream, query, &response)
	if err == nil && response.Error != nil && response.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		err = response.Error
	}
	if err != nil {
		return nil, fmt.Errorf("reading stream %s: %w", stream, err)
	}
	return response.Message, nil
}

// SubjectsPerPage is the most subjects that one answer of Info counts.
const SubjectsPerPage = 100_000

// Details asks Info for more than the totals.
type Details struct {
	// Gaps lists the sequences that hold no message, in State.Deleted.
	Gaps bool `json:"deleted_details,omitempty"`
	// Subjects counts the messages of each subject that it matches, in State.Subjects.
	Subjects string `json:"subjects_filter,omitempty"`
	// Offset passes over so many subjects.
	Offset int `json:"offset,omitempty"`
}

// Info asks a stream's leader how the stream is, in one request. With no leader
// it fails with ErrNoLeader, as any other server's figures may be behind.
func Info(ctx context.Context, js jetstream.JetStream, stream string, details Details) (*jetstream.StreamInfo, error) {
	var raw json.RawMessage
	var response struct {
		Error *jetstream.APIError `json:"error"`
		jetstream.StreamInfo
	}
	err := request(ctx, js, "STREAM.INFO."+stream, details, &raw)
	if err == nil {
		err = json.Unmarshal(raw, &response) // durations are numbers, which only this package reads
	}
	switch {
	case err != nil:
	case response.Error != nil && response.Error.ErrorCode == jetstream.JSErrCodeStreamNotFound:
		err = jetstream.ErrStreamNotFound
	case response.Error != nil:
		err = response.Error
	case response.Config.Replicas > 1 && (response.Cluster == nil || response.Cluster.Leader == ""):
		err = ErrNoLeader
	}
	if err != nil {
		return nil, fmt.Errorf("stream %s: %w", stream, err)
	}
	return &response.StreamInfo, nil
}

// Count returns how many messages the leader has of one subject, readable or not.
func Count(ctx context.Context, js jetstream.JetStream, stream, subject string) (uint64, error) {
	info, err := Info(ctx, js, stream, Details{Subjects: subject})
	if err != nil {
		return 0, err
	}
	return info.State.Subjects[subject], nil
}

func request(ctx context.Context, js jetstream.JetStream, operation string, body, response any) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	reply, err := js.Conn().RequestWithContext(ctx, Prefix(js)+operation, data)
	if err != nil {
		return err
	}
	return jsonv2.Unmarshal(reply.Data, response)
}

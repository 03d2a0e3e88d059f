package rules

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/record"
)

// How many ids a player remembers, on each of the two subjects.
const (
	rememberedActions        = 64
	rememberedBackendActions = 256
)

// A trace is what is remembered of one request: a hash of its id or receipt,
// a digest of its body, and the sequence of its record. The events stay in the
// log, which keeps a cached player small.
const (
	keySize    = 16
	digestSize = 8
	traceSize  = keySize + digestSize + 8
)

// Memory is what makes a retry safe. Each field holds traces, oldest first.
type Memory struct {
	Actions        []byte `json:"actions"`
	BackendActions []byte `json:"backend_actions"`
	Receipts       []byte `json:"receipts"`
}

// clone shares the bytes. Receipts are appended to, and so must be copied first.
func (m Memory) clone() Memory {
	return Memory{m.Actions, m.BackendActions, slices.Clip(m.Receipts)}
}

// Stored notes that the record, whose events the player has applied, is in the log at seq.
func (p *Player) Stored(r *record.Record, seq uint64) error {
	p.Seq = seq
	if r.Request == nil {
		return nil
	}
	m := &p.Memory
	if !r.Backend {
		m.Actions = remember(m.Actions, rememberedActions, r.ID, r.Request, seq)
		return nil
	}
	m.BackendActions = remember(m.BackendActions, rememberedBackendActions, r.ID, r.Request, seq)
	var request struct{ Action, Receipt string }
	if err := json.Unmarshal(r.Request, &request); err != nil {
		return fmt.Errorf("reading the record's request: %w", err)
	}
	if request.Receipt != "" {
		m.Receipts = appendTrace(m.Receipts, request.Action+" "+request.Receipt, r.Request, seq)
	}
	return nil
}

// Moved returns the memory of a snapshot for a log in which the player's records
// have other sequences. A trace takes the sequence that it has in before, or else seq.
func (m Memory) Moved(before Memory, seq uint64) Memory {
	move := func(traces, before []byte) []byte {
		seqs := map[string][]byte{}
		for trace := range slices.Chunk(before, traceSize) {
			seqs[string(trace[:keySize])] = trace[keySize+digestSize:]
		}
		moved := slices.Clone(traces)
		for trace := range slices.Chunk(moved, traceSize) {
			binary.BigEndian.PutUint64(trace[keySize+digestSize:], seq)
			copy(trace[keySize+digestSize:], seqs[string(trace[:keySize])])
		}
		return moved
	}
	return Memory{
		move(m.Actions, before.Actions), move(m.BackendActions, before.BackendActions),
		move(m.Receipts, before.Receipts),
	}
}

// Recall returns the sequence of the record that an id made, or 0, and whether
// its request was the same.
func (m Memory) Recall(backend bool, id string, request []byte) (seq uint64, same bool) {
	traces := m.Actions
	if backend {
		traces = m.BackendActions
	}
	seq, digest := find(traces, id)
	return seq, seq != 0 && bytes.Equal(digest, hash(request)[:digestSize])
}

// RecallReceipt returns the sequence of the record in which an action carried a
// receipt, or 0. So a refund may name the receipt of its grant.
func (m Memory) RecallReceipt(action wire.Action, receipt string) uint64 {
	if receipt == "" {
		return 0
	}
	seq, _ := find(m.Receipts, string(action)+" "+receipt)
	return seq
}

func remember(traces []byte, limit int, id string, request []byte, seq uint64) []byte {
	if len(traces) >= limit*traceSize {
		traces = traces[traceSize:]
	}
	return appendTrace(append(make([]byte, 0, len(traces)+traceSize), traces...), id, request, seq)
}

func appendTrace(traces []byte, key string, request []byte, seq uint64) []byte {
	traces = append(slices.Grow(traces, traceSize), hash([]byte(key))[:keySize]...)
	traces = append(traces, hash(request)[:digestSize]...)
	return binary.BigEndian.AppendUint64(traces, seq)
}

func find(traces []byte, key string) (seq uint64, digest []byte) {
	if key == "" {
		return 0, nil
	}
	wanted := hash([]byte(key))[:keySize]
	for trace := range slices.Chunk(traces, traceSize) {
		if bytes.HasPrefix(trace, wanted) {
			return binary.BigEndian.Uint64(trace[keySize+digestSize:]), trace[keySize : keySize+digestSize]
		}
	}
	return 0, nil
}

func hash(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

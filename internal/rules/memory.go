package rules

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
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

// rememberedDevices is how many devices' last requests a player remembers besides. So an app that was killed with a
// request under way can send it again, however much has been played on another device since.
const rememberedDevices = 16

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
	// LastActions has a trace for each of Devices, which is never changed in place.
	LastActions []byte   `json:"last_actions,omitempty"`
	Devices     []string `json:"devices,omitempty"`
}

// clone shares the bytes. Receipts are appended to, and so must be copied first.
func (m Memory) clone() Memory {
	m.Receipts = slices.Clip(m.Receipts)
	return m
}

// Stored notes that the record, whose events the player has applied, is in the log at seq.
func (p *Player) Stored(r *record.Record, seq uint64) error {
	p.Seq = seq
	if r.Request == nil {
		return nil
	}
	m := &p.Memory
	if err := m.noteBatch(r, seq); err != nil {
		return fmt.Errorf("reading the record's batch: %w", err)
	}
	if err := m.note(r.Backend, r.ID, r.Request, seq); err != nil {
		return fmt.Errorf("reading the record's request: %w", err)
	}
	if device := record.Device(r); device != "" && !r.Backend {
		m.noteDevice(device, m.Actions[len(m.Actions)-traceSize:])
	}
	return nil
}

// note remembers a request's id, and its receipt if it has one.
func (m *Memory) note(backend bool, id string, request []byte, seq uint64) error {
	if !backend {
		m.Actions = remember(m.Actions, rememberedActions, id, request, seq)
		return nil
	}
	m.BackendActions = remember(m.BackendActions, rememberedBackendActions, id, request, seq)
	return m.noteReceipt(request, seq)
}

func (m *Memory) noteReceipt(text []byte, seq uint64) error {
	var request struct{ Action, Receipt, Transaction string }
	err := json.Unmarshal(text, &request)
	if request.Receipt != "" {
		m.Receipts = appendTrace(m.Receipts, request.Action+" "+request.Receipt, text, seq)
	}
	if request.Transaction != "" {
		m.Receipts = appendTrace(m.Receipts, transactionKey(request.Transaction), text, seq)
	}
	return err
}

// noteBatch remembers the ids and receipts of the actions of a batch that were accepted.
func (m *Memory) noteBatch(r *record.Record, seq uint64) error {
	mayBeRepeated := func(result record.Result) bool { return result.Events > 0 && (result.ID != "" || r.Backend) }
	if !slices.ContainsFunc(r.Results, mayBeRepeated) {
		return nil
	}
	var batch struct{ Actions []json.RawMessage }
	if err := json.Unmarshal(r.Request, &batch); err != nil {
		return err
	}
	if len(batch.Actions) != len(r.Results) {
		return errors.New("it has not one result for each action")
	}
	var err error
	for i, result := range r.Results {
		if mayBeRepeated(result) && result.ID != "" {
			err = errors.Join(err, m.note(r.Backend, result.ID, batch.Actions[i], seq))
		} else if mayBeRepeated(result) {
			err = errors.Join(err, m.noteReceipt(batch.Actions[i], seq))
		}
	}
	return err
}

// noteDevice makes a trace the last of its device.
func (m *Memory) noteDevice(device string, trace []byte) {
	m.Devices, m.LastActions = slices.Clone(m.Devices), slices.Clone(m.LastActions)
	old := slices.Index(m.Devices, device)
	if old < 0 && len(m.Devices) == rememberedDevices {
		old = 0
	}
	if old >= 0 {
		m.Devices = slices.Delete(m.Devices, old, old+1)
		m.LastActions = slices.Delete(m.LastActions, old*traceSize, (old+1)*traceSize)
	}
	m.Devices = append(m.Devices, device)
	m.LastActions = append(m.LastActions, trace...)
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
		move(m.Receipts, before.Receipts), move(m.LastActions, before.LastActions), m.Devices,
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
	if seq == 0 && !backend && len(m.Devices) > 0 {
		seq, digest = find(m.LastActions, id)
	}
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

// RecallTransaction returns the sequence of the record in which a transaction paid the player, or 0.
func RecallTransaction(p *Player, transaction string) uint64 {
	if transaction == "" {
		return 0
	}
	seq, _ := find(p.Memory.Receipts, transactionKey(transaction))
	return seq
}

// transactionKey is like no receipt's, which begins with its action.
func transactionKey(transaction string) string { return "transaction " + transaction }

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

package rules

import (
	"encoding/json"
	"fmt"
	"hash/crc32"

	jsonv2 "github.com/go-json-experiment/json"
)

// snapshotFormat must rise with any change to what Player's JSON means. A
// snapshot of another format is passed over, and made again from the log. But
// repairs and checkpoints put them in the log, so every format must stay readable.
const snapshotFormat = 1

// MarshalSnapshot encodes the player, with a format version and a checksum.
func (p *Player) MarshalSnapshot() ([]byte, error) {
	body, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	checksum := crc32.ChecksumIEEE(body)
	return fmt.Appendf(nil, `{"format":%d,"checksum":%d,"player":%s}`, snapshotFormat, checksum, body), nil
}

// DecodeSnapshot decodes a player who is yet to be bound to their rules.
// It returns nil if the snapshot is damaged, or of another format.
func DecodeSnapshot(data []byte) *Player {
	var snapshot struct {
		Format   int             `json:"format"`
		Checksum uint32          `json:"checksum"`
		Player   json.RawMessage `json:"player"`
	}
	if jsonv2.Unmarshal(data, &snapshot) != nil || snapshot.Format != snapshotFormat {
		return nil
	}
	p := new(Player)
	if snapshot.Checksum != crc32.ChecksumIEEE(snapshot.Player) || jsonv2.Unmarshal(snapshot.Player, p) != nil {
		return nil
	}
	return p
}

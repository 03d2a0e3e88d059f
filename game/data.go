package game

// The bounds on a player's data. Every reply that has their state has all of it.
const (
	maxDataKeys     = 32
	defaultDataSize = 256
	maxDataSize     = 4096
	maxTotalData    = 16 << 10
)

// DataKey is something that a player keeps and the rules ignore, such as their display name.
type DataKey struct {
	ID string `json:"-"`
	// Size is the most bytes of its value, as JSON.
	Size int64 `json:"size"`
	// Write is "player" or "backend". The backend may write every key.
	Write string `json:"write"`
}

func parseData(n node) (keys []*DataKey) {
	var total int64
	for _, p := range n.pairs() {
		f := p.value.fields("size", "write")
		key := &DataKey{
			ID: p.key.id(), Size: f.optional("size").upTo(maxDataSize, defaultDataSize),
			Write: choice(f.optional("write"), "player", "backend"),
		}
		keys, total = append(keys, key), total+key.Size
	}
	if len(keys) > maxDataKeys {
		n.forbidf("data has at most %d keys", maxDataKeys)
	}
	if total > maxTotalData {
		n.forbidf("the sizes in data add up to %d bytes; the limit is %d", total, maxTotalData)
	}
	return keys
}

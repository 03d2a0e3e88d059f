package archive

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	extension = ".jsonl.zst"
	// noFile stands for the id before the first.
	noFile = "start"
)

// fileName is FIRST-LAST.ID.PREVIOUS.jsonl.zst, with sequences between which the file's messages were.
//
// Each attempt at a file has an id of its own. So a process that wakes from a freeze can write over no other's.
type fileName struct {
	First, Last  uint64
	id, previous string
}

var namePattern = regexp.MustCompile(`^(\d+)-(\d+)\.(\w+)\.(\w+)` + regexp.QuoteMeta(extension) + `$`)

func parseName(text string) (name fileName, isFile bool) {
	parts := namePattern.FindStringSubmatch(text)
	if parts == nil {
		return fileName{id: noFile}, false
	}
	name.First, _ = strconv.ParseUint(parts[1], 10, 64) // digits
	name.Last, _ = strconv.ParseUint(parts[2], 10, 64)
	name.id, name.previous = parts[3], parts[4]
	return name, name.String() == text
}

func (n fileName) String() string {
	return fmt.Sprintf("%015d-%015d.%s.%s%s", n.First, n.Last, n.id, n.previous, extension)
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// NewFolder returns one for a stream's first mark. It is its own, so a restored or copied game can share the archive.
func (s Stream) NewFolder() string { return fmt.Sprintf("%s/stream%d-%s", s.Game, s.Index, newID()) }

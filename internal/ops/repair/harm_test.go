package repair_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// victim is the folder of one stream of a broker that is stopped.
type victim struct {
	*testing.T
	random *rand.Rand
	// earlier is a copy of the folder from some time before.
	folder, earlier string
}

// harms are what disks, file systems and operators do to a stream.
var harms = []struct {
	name string
	do   func(v victim)
}{
	{"flip a bit", func(v victim) { v.edit(v.anyBlock(), v.flip) }},
	{"flip a bit of the last records", func(v victim) {
		v.edit(v.lastBlock(), func(data []byte) []byte {
			v.flip(data[max(len(data)-600, 0):])
			return data
		})
	}},
	{"flip many bits", func(v victim) {
		for range 2 + v.random.IntN(40) {
			v.edit(v.anyBlock(), v.flip)
		}
	}},
	{"write noise over a stretch", func(v victim) {
		v.edit(v.anyBlock(), func(data []byte) []byte {
			stretch := v.stretch(data)
			for i := range stretch {
				stretch[i] = byte(v.random.Uint32())
			}
			return data
		})
	}},
	{"zero a stretch", func(v victim) {
		v.edit(v.anyBlock(), func(data []byte) []byte {
			clear(v.stretch(data))
			return data
		})
	}},
	{"cut the last file", func(v victim) { v.edit(v.lastBlock(), v.cut) }},
	{"cut any file", func(v victim) { v.edit(v.anyBlock(), v.cut) }},
	{"remove a file", func(v victim) { v.remove(v.anyBlock()) }},
	{"remove all messages", func(v victim) { v.remove(filepath.Join(v.folder, "msgs")) }},
	{"go back in time", func(v victim) {
		v.remove(v.folder)
		require.NoError(v, os.CopyFS(v.folder, os.DirFS(v.earlier)))
	}},
	{"remove the stream", func(v victim) { v.remove(v.folder) }},
	{"spoil the index or the config", func(v victim) {
		file := filepath.Join(v.folder, []string{"msgs/index.db", "meta.inf", "meta.sum"}[v.random.IntN(3)])
		v.edit(file, []func([]byte) []byte{v.flip, v.cut}[v.random.IntN(2)])
	}},
}

// blocks lists the files of messages, in order.
func (v victim) blocks() []string {
	files, err := filepath.Glob(filepath.Join(v.folder, "msgs", "*.blk"))
	require.NoError(v, err)
	require.NotEmpty(v, files, v.folder)
	number := func(file string) int {
		n, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(file), ".blk"))
		return n
	}
	slices.SortFunc(files, func(a, b string) int { return number(a) - number(b) })
	return files
}

func (v victim) anyBlock() string {
	files := v.blocks()
	return files[v.random.IntN(len(files))]
}

func (v victim) lastBlock() string {
	files := v.blocks()
	return files[len(files)-1]
}

// edit changes a file. One that is missing or empty, as an index is after a kill, gets some bytes first.
func (v victim) edit(file string, change func([]byte) []byte) {
	data, _ := os.ReadFile(file)
	if len(data) == 0 {
		data = fmt.Append(nil, v.random.Uint64())
	}
	require.NoError(v, os.WriteFile(file, change(data), 0o600))
}

func (v victim) remove(path string) { require.NoError(v, os.RemoveAll(path)) }

func (v victim) flip(data []byte) []byte {
	data[v.random.IntN(len(data))] ^= 1 << v.random.IntN(8)
	return data
}

func (v victim) cut(data []byte) []byte { return data[:v.random.IntN(len(data))] }

func (v victim) stretch(data []byte) []byte {
	rest := data[v.random.IntN(len(data)):]
	return rest[:min(len(rest), 2+v.random.IntN(4096))]
}

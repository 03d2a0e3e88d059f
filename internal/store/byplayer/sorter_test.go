package byplayer

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/system/measure"
)

func noise(random *rand.ChaCha8, size int) []byte {
	data := make([]byte, size)
	_, _ = random.Read(data)
	return data
}

func setTempDir(t *testing.T, folder string) {
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
}

// A limit of 100 KB has buckets that are loaded, dealt out again and, for the giant, streamed.
func TestEachPlayerComesOnceWithTheirItemsInOrder(t *testing.T) {
	folder := t.TempDir()
	for name, temp := range map[string]string{"on disk": folder, "with no folder": filepath.Join(folder, "none")} {
		t.Run(name, func(t *testing.T) {
			setTempDir(t, temp)
			source := rand.NewChaCha8([32]byte{})
			random, sorter := rand.New(source), NewSorter()
			sorter.loadLimit = 100_000
			defer sorter.Close()
			want := map[string][]Item{}
			for seq := range uint64(20_000) {
				item := Item{fmt.Sprint("p", random.IntN(2000)), random.IntN(2), seq, noise(source, 1+random.IntN(500))}
				if seq%10 == 0 {
					item.Player = "giant"
				}
				require.NoError(t, sorter.Add(item))
				if item.Source == 1 {
					want[item.Player] = append(want[item.Player], item)
				}
			}
			isOnDisk := func(b bucket) bool { return b.spill.file != nil }
			assert.Equal(t, temp == folder, slices.ContainsFunc(sorter.buckets[:], isOnDisk))

			var mu sync.Mutex
			got := map[string][]Item{}
			require.NoError(t, sorter.Each(t.Context(), func(p Player) error {
				for range p.Items(0) {
					break // a walk that is left does not spoil the next
				}
				items := slices.Collect(p.Items(1))
				mu.Lock()
				defer mu.Unlock()
				assert.NotContains(t, got, p.ID)
				if len(items) > 0 {
					got[p.ID] = items
				}
				return nil
			}))
			assert.Equal(t, want, got)
			left, err := os.ReadDir(folder)
			require.NoError(t, err)
			assert.Empty(t, left)
		})
	}
}

func TestMemoryDoesNotGrowWithThePlayers(t *testing.T) {
	setTempDir(t, t.TempDir())
	held := func(players int) float64 {
		source, sorter := rand.NewChaCha8([32]byte{}), NewSorter()
		sorter.loadLimit = 64 << 10
		defer sorter.Close()
		for n := range players {
			require.NoError(t, sorter.Add(Item{Player: fmt.Sprint("p", n), Data: noise(source, 400)}))
		}
		var peak float64
		enough := errors.New("enough")
		require.ErrorIs(t, sorter.each(t.Context(), 1, func(Player) error {
			peak = max(peak, measure.LiveHeap())
			return enough
		}), enough)
		runtime.KeepAlive(sorter)
		return peak
	}
	few, many := held(25_000), held(200_000)
	assert.Less(t, many-few, 8e6, "the further players have 70 MB")
}

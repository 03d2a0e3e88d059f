package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestWatchPublishesEachSaveAndOutlivesAMistake(t *testing.T) {
	t.Parallel()
	r := newRunning(t)
	save := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(r.folder, name), []byte(text), 0o600))
	}
	const table = "id,start,cycle,pays.cash\nwell,1,%s,1\n"
	const file = "{game: %s, contents: {main: {currencies: {cash: {}}, generators: {include: wells.csv}}}}"
	save("game.yaml", fmt.Sprintf(file, "g"))
	save("wells.csv", fmt.Sprintf(table, "1s"))
	log, err := os.Create(filepath.Join(r.folder, "log"))
	require.NoError(t, err)
	defer log.Close()
	r.log = log
	r.launch("serve", "--watch", "--data", r.data, "--listen", r.listen, "--http", r.web)
	awaitLog := func(text string) {
		natstest.Eventually(t, text, func() bool {
			written, err := os.ReadFile(log.Name())
			return err == nil && strings.Contains(string(written), text)
		})
	}

	save("wells.csv", fmt.Sprintf(table, "5"))
	awaitLog(`wells.csv:2:8: cycle: "5" needs a unit`)
	assert.Contains(t, r.run("act", "ada", "resume", "--json"), `"cycle":1000,`)
	save("wells.csv", fmt.Sprintf(table, "20s"))
	awaitLog("Published revision 2")
	assert.Contains(t, r.run("act", "ada", "resume", "--json"), `"cycle":20000,`)
	save("game.yaml", fmt.Sprintf(file, "other"))
	awaitLog("other")

	// The next start knows what was saved last, and so takes the first rules for an edit.
	r.kill()
	save("game.yaml", fmt.Sprintf(file, "g"))
	save("wells.csv", fmt.Sprintf(table, "1s"))
	r.launch("serve", "--data", r.data, "--listen", r.listen, "--http", r.web)
	assert.Contains(t, r.run("act", "ada", "resume", "--json"), `"cycle":1000,`)
}

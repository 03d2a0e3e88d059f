package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// TestMain puts this test binary on the PATH as idlewell.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"idlewell": main}) }

// TestScripts runs the command line as a user would. Each script has its own
// addresses in $LISTEN, $HTTP and $OTHER, and NATS_URL leads to the first.
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	scripts, err := os.ReadDir("testdata/script")
	require.NoError(t, err)
	addresses := make(chan string, 3*len(scripts))
	for _, port := range natstest.FreePorts(t, cap(addresses)) {
		addresses <- fmt.Sprint("127.0.0.1:", port)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{"LISTEN", "HTTP", "OTHER"} {
				env.Setenv(name, <-addresses)
			}
			env.Setenv("NATS_URL", "nats://"+env.Getenv("LISTEN"))
			env.Setenv("EXAMPLES", examples)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"envfrom": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile(args[1])))
			},
			"ready": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(natstest.Await("the server to be ready", func() bool { return isReady(args[0]) }))
			},
		},
	})
}

func isReady(address string) bool {
	response, err := http.Get("http://" + address + "/readyz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

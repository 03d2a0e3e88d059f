package client_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
)

func TestARenewalDoesNotUndoASignOut(t *testing.T) {
	var account *client.Account
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var given wire.SignIn
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&given))
		session := wire.Session{Player: "ada", RefreshToken: "refresh"}
		if given.RefreshToken != "" {
			assert.NoError(t, account.SignOut())
		} else if given.Secret != "" {
			session = wire.Session{Player: "guest"}
		}
		assert.NoError(t, json.NewEncoder(w).Encode(session))
	}))
	defer server.Close()
	account = client.NewAccount(server.URL, client.Folder(t.TempDir()))
	_, err := account.SignIn(t.Context(), "id")
	require.NoError(t, err)
	for _, want := range []string{"ada", "guest"} {
		session, err := account.Session(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, session.Player)
	}
}

func TestAProxysErrorPageIsUnavailable(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
	}))
	defer server.Close()
	_, err := client.NewAccount(server.URL, client.Folder(t.TempDir())).Session(t.Context())
	assert.ErrorIs(t, err, wire.ErrUnavailable)
}

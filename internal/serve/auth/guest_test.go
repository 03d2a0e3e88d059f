package auth_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/serve/auth"
)

func TestGuests(t *testing.T) {
	keys := auth.Keys(t.TempDir())
	require.NoError(t, keys.Ensure())
	handler := auth.Guests(keys, "g", []string{"https://game.example"})
	post := func(from, origin, secret string) *httptest.ResponseRecorder {
		request := httptest.NewRequest(http.MethodPost, "/guest", strings.NewReader(`{"secret":"`+secret+`"}`))
		response := httptest.NewRecorder()
		request.RemoteAddr = from + ":1"
		request.Header.Set("Origin", origin)
		handler.ServeHTTP(response, request)
		return response
	}
	player := func(secret string) string {
		var session struct{ Player, Token string }
		require.NoError(t, json.Unmarshal(post("127.0.0.1", "https://game.example", secret).Body.Bytes(), &session))
		named, _, err := keys.Verifier().Verify("g", session.Token)
		require.NoError(t, err)
		require.Equal(t, session.Player, named)
		return named
	}
	secret := strings.Repeat("a", 32)
	// A guest's id is how their records are found, so it can never change.
	assert.Equal(t, "guest-6b11656604594caa36506c992b18d6ed", player(secret))
	_, err := keys.Rotate()
	require.NoError(t, err)
	assert.Equal(t, "guest-6b11656604594caa36506c992b18d6ed", player(secret))
	assert.NotEqual(t, player(secret), player(secret+"b"))

	assert.Equal(t, http.StatusBadRequest, post("127.0.0.1", "", "short").Code)
	assert.Equal(t, http.StatusForbidden, post("127.0.0.1", "https://other.example", secret).Code)
	codes := map[int]int{}
	for range 150 {
		codes[post("127.0.0.2", "", secret).Code]++
	}
	assert.GreaterOrEqual(t, codes[http.StatusOK], 20)
	assert.NotZero(t, codes[http.StatusTooManyRequests])
	assert.Equal(t, http.StatusOK, post("127.0.0.3", "", secret).Code)
}

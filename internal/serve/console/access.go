package console

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/serve/origin"
)

// Access says who may use the console.
type Access struct {
	// Password, if set, gives what is asked of everyone. It is called for each
	// request, so the password can change. While it gives "", the console is off.
	Password func() string
	// Loopback says that only this machine can connect. Without it and without a
	// Password, the console is off.
	Loopback bool
}

func (a Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy",
			"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		_, given, _ := r.BasicAuth()
		var password string
		if a.Password != nil {
			password = a.Password()
		}
		switch {
		case a.Password != nil && password == "":
			http.Error(w, "The console is off, as there is no console.password among the keys.", http.StatusForbidden)
		case a.Password == nil && !a.Loopback:
			http.Error(w, "Beyond loopback the console needs a sign-in. Serve with --auth.", http.StatusForbidden)
		// A site can point its own name at 127.0.0.1, and would then be of the same origin.
		case a.Password == nil && !origin.IsLoopbackName(r.Host):
			http.Error(w, "Open the console as localhost or 127.0.0.1.", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/api/") && origin.IsAnotherSite(r):
			fail(w, protocol.Refuse(wire.ErrForbidden, "another site's page cannot use the console"))
		case a.Password != nil && subtle.ConstantTimeCompare([]byte(given), []byte(password)) != 1:
			header.Set("WWW-Authenticate", `Basic realm="Idlewell console"`)
			http.Error(w, "Sign in with any name, and the password in console.password among the keys.",
				http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

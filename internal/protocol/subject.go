// Package protocol holds the server's side of the protocol: the subjects, and
// the strict reading of a request.
package protocol

import (
	"fmt"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
)

// Everyone takes a player's place in the admin subject, for a request about all of them. It is no id.
const Everyone = "@all"

// Subjects builds the subjects of the game that it names.
type Subjects string

// Join returns the game's subject that ends in the tokens.
func (s Subjects) Join(tokens ...string) string {
	return strings.Join(append(append(make([]string, 0, 8), "idlewell", string(s)), tokens...), ".")
}

// Act is where a player sends requests.
func (s Subjects) Act(player string) string { return s.Join("act", player) }

// Admin is where the backend sends requests about a player.
func (s Subjects) Admin(player string) string { return s.Join("admin", player) }

// Live is where a player's events and ticks are published.
func (s Subjects) Live(player string) string { return s.Join("live", player) }

// Inbox is the prefix of a signed-in player's reply subjects.
func (s Subjects) Inbox(player string) string { return "_INBOX." + string(s) + "." + player }

// Refuse makes a refusal.
func Refuse(code wire.Code, format string, args ...any) *wire.Error {
	return &wire.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

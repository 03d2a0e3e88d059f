// Package spare passes the memory of a player who is done with to the next
// projector.Player.Clone. Each action makes a copy of its player and leaves the
// old one behind, which was a quarter of a busy process's garbage.
//
// It is internal because a mistake here mixes two players' states.
package spare

import "sync"

// Players holds values of *projector.Player. Put one in only if nothing else
// refers to it, to its instances or to their maps.
var Players sync.Pool

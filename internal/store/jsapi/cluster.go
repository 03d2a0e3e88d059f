package jsapi

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// SilenceLimit is how long a replica may go unheard before it counts as down.
const SilenceLimit = 3 * time.Second

// ErrNoLeader means that a stream is between two leaders.
var ErrNoLeader = errors.New("it has no leader")

// Leader returns the name of the server that leads a replicated stream, or "" if it has one replica.
func Leader(info *jetstream.StreamInfo) string {
	if info.Config.Replicas <= 1 || info.Cluster == nil {
		return ""
	}
	return info.Cluster.Leader
}

// IsHeard reports whether the leader has lately heard from a follower. A new
// leader lists a dead one as neither offline nor silent, but as never heard.
func IsHeard(follower *jetstream.PeerInfo) bool {
	return !follower.Offline && follower.Active > 0 && follower.Active < SilenceLimit
}

// MoveLeader asks a stream's leader to hand over to another server.
func MoveLeader(ctx context.Context, js jetstream.JetStream, stream, to string) error {
	var response struct {
		Error *jetstream.APIError `json:"error"`
	}
	body := map[string]map[string]string{"placement": {"preferred": to}}
	err := request(ctx, js, "STREAM.LEADER.STEPDOWN."+stream, body, &response)
	if err == nil && response.Error != nil {
		err = response.Error
	}
	if err != nil {
		return fmt.Errorf("moving the leader of stream %s: %w", stream, err)
	}
	return nil
}

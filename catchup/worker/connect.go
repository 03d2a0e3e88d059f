package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/jsapi"
)

// oldestServer is the first release with atomic batches.
const oldestServer = "2.12.0"

func checkServer(ctx context.Context, js jetstream.JetStream) error {
	version := js.Conn().ConnectedServerVersion()
	if version != "" && semver.Compare("v"+version, "v"+oldestServer) < 0 {
		return fmt.Errorf("the NATS server is version %s, and Idlewell needs %s or later", version, oldestServer)
	}
	_, err := js.AccountInfo(ctx)
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		if domain := js.Options().Domain; domain != "" {
			return fmt.Errorf("no JetStream answers in the domain %q: %w", domain, err)
		}
		return fmt.Errorf("the NATS server has no JetStream for this account; "+
			"start it with -js, or name a domain with --js-domain: %w", err)
	}
	if err != nil {
		return fmt.Errorf("JetStream does not answer: %w", err)
	}
	return nil
}

// untilElected repeats an attempt for as long as it fails as it would on a
// cluster with no leader, where a request is often not answered at all.
func untilElected(ctx context.Context, logger *slog.Logger, attempt func(context.Context) error) error {
	const codeUnavailable, codeNoPeers = 10008, 10005
	for timeout := 2 * time.Second; ; timeout += time.Second {
		attemptCtx, cancel := context.WithTimeout(ctx, timeout)
		err := attempt(attemptCtx)
		cancel()
		refusal, _ := errors.AsType[*jetstream.APIError](err)
		passing := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, jetstream.ErrNoStreamResponse) ||
			errors.Is(err, jsapi.ErrNoLeader) || errors.Is(err, eventlog.ErrRestoring) ||
			refusal != nil && (refusal.ErrorCode == codeUnavailable || refusal.ErrorCode == codeNoPeers)
		if !passing {
			return err
		}
		logger.Warn("waiting for JetStream", "error", err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(probeInterval):
		}
	}
}

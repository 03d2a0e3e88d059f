package worker

import (
	"fmt"
	"time"
)

// now returns the worker's time. If that is far from the broker's, it returns
// the broker's with an error. The broker's time is carried forward from the
// last probe on the monotonic clock, so a jump shows at once.
func (b *brokerWatch) now() (time.Time, error) {
	p, now := b.streams[0].Load(), b.config.Now().Round(0)
	brokerNow := p.brokerTime.Add(time.Since(p.asked))
	if skew := now.Sub(brokerNow); skew.Abs() > b.config.MaxClockSkew {
		return brokerNow, errClockSkew(skew)
	}
	return now, nil
}

func errClockSkew(skew time.Duration) error {
	direction := "ahead of"
	if skew < 0 {
		direction = "behind"
	}
	return fmt.Errorf("this machine's clock is %s %s the broker's", skew.Abs().Truncate(time.Second), direction)
}

// stamp returns the time of a request, in Unix milliseconds. It goes back only
// with a large correction of both clocks, lest one false jump hold every player
// in the future. A player's own time never goes back.
func (b *brokerWatch) stamp() (int64, error) {
	if b.isReplaced() {
		return 0, b.cause
	}
	now, err := b.now()
	if err != nil {
		return 0, err
	}
	for {
		latest := b.latest.Load()
		ms := now.UnixMilli()
		if ms <= latest && latest-ms <= b.config.MaxClockSkew.Milliseconds() {
			return latest, nil
		}
		if b.latest.CompareAndSwap(latest, ms) {
			return ms, nil
		}
	}
}

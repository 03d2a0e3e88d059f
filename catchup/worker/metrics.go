package worker

import (
	"maps"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

type metrics struct {
	requests, callbackFailures            *prometheus.CounterVec
	conflicts, forwarded, loads, work     prometheus.Counter
	latency, steps, lateness              prometheus.Histogram
	answered, refused, spent, fired, late atomic.Int64
	faultLog                              *rate.Limiter
}

func newMetrics() *metrics {
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Namespace: "idlewell", Name: name, Help: help}
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return prometheus.NewHistogram(prometheus.HistogramOpts{
			Namespace: "idlewell", Name: name, Help: help, Buckets: buckets,
		})
	}
	seconds := prometheus.ExponentialBuckets(0.00025, 2, 16)
	return &metrics{
		requests: prometheus.NewCounterVec(counter("requests_total",
			"Requests by action and outcome: ok, duplicate, dropped, or a refusal's code."),
			[]string{"action", "outcome"}),
		callbackFailures: prometheus.NewCounterVec(counter("callback_failures_total",
			"Timer callbacks that failed, by kind."), []string{"kind"}),
		conflicts: prometheus.NewCounter(counter("conflicts_total",
			"Decisions made again because another write came first.")),
		forwarded: prometheus.NewCounter(counter("forwarded_total",
			"Requests passed on to the worker that owns the player.")),
		loads: prometheus.NewCounter(counter("cold_loads_total",
			"Players who were not cached, and were read from the broker.")),
		work: prometheus.NewCounter(counter("work_total",
			"Units of work that requests have caused, each about a microsecond.")),
		latency: histogram("request_duration_seconds",
			"Time from a request's arrival at its worker to the reply.", seconds),
		steps: histogram("catchup_steps", "Events in a stored record, each the end of one step of catch-up.",
			prometheus.ExponentialBuckets(1, 2, 10)),
		lateness: histogram("timer_lateness_seconds",
			"Time from a due instant to the timer service's first ask.", seconds),
		faultLog: rate.NewLimiter(2, 20),
	}
}

func (w *Worker) registerMetrics() error {
	first := w.node.Load()
	m := first.metrics
	gauge := func(name, help string, labels prometheus.Labels, value func(w *node) int) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Namespace: "idlewell", Name: name, Help: help, ConstLabels: labels,
		},
			func() float64 { return float64(value(w.node.Load())) })
	}
	const partitionsHelp = "Partitions that this process owns, by role."
	const lostHelp = "Messages that the log has lost, at least: from all of its copies, or from one replica."
	registerer := prometheus.WrapRegistererWith(prometheus.Labels{"game": first.log.Game()}, first.config.Metrics)
	for _, collector := range []prometheus.Collector{
		m.requests, m.callbackFailures, m.conflicts, m.forwarded, m.loads, m.work, m.latency, m.steps, m.lateness,
		gauge("partitions_owned", partitionsHelp, prometheus.Labels{"role": "worker"}, func(w *node) int {
			return fleet.Share(w.fleet.View().Workers, w.id)
		}),
		gauge("partitions_owned", partitionsHelp, prometheus.Labels{"role": "timers"}, func(w *node) int {
			return fleet.Share(w.fleet.View().Timers, w.id)
		}),
		gauge("cached_players", "Players in memory.", nil, func(w *node) int { return w.cache.len() }),
		gauge("pending_timers", "Players who have a due time.", nil, func(w *node) int { return w.describe().Pending }),
		gauge("lost_messages", lostHelp, prometheus.Labels{"copies": "all"}, func(w *node) int {
			return w.countLost(func(loss damage.Loss) bool { return loss.Replica == "" })
		}),
		gauge("lost_messages", lostHelp, prometheus.Labels{"copies": "one"}, func(w *node) int {
			return w.countLost(func(loss damage.Loss) bool { return loss.Replica != "" })
		}),
		gauge("damaged_players", "Players whom a loss names.", nil, (*node).countDamaged),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Namespace: "idlewell", Name: "storage_used_ratio",
			Help: "The share that is taken of the fullest limit on storage.",
		}, func() float64 { return w.node.Load().storageUsed() }),
		gauge("ready", "1 if /readyz would answer 200.", nil, func(w *node) int {
			if w.ready() != nil {
				return 0
			}
			return 1
		}),
	} {
		if err := registerer.Register(collector); err != nil {
			return err
		}
	}
	return nil
}

func (w *node) countLost(counts func(damage.Loss) bool) (messages int) {
	for _, loss := range w.damage.Losses() {
		if counts(loss) {
			messages += int(loss.Size())
		}
	}
	return messages
}

func (w *node) countDamaged() int {
	players := map[string]int64{}
	for _, loss := range w.damage.Losses() {
		maps.Copy(players, loss.Players)
	}
	return len(players)
}

func (w *node) storageUsed() float64 {
	if fullest := w.room.fullest(); fullest != nil {
		return fullest.Share()
	}
	return 0
}

func (m *metrics) observe(action wire.Action, reply *wire.Reply, took time.Duration) {
	// A label must not be a client's own text, or clients could add series without end.
	if !protocol.IsAction(action) {
		action = "invalid"
	}
	outcome := "ok"
	if reply.Error != nil {
		outcome = string(reply.Error.Code)
		m.refused.Add(1)
	} else if reply.Duplicate {
		outcome = "duplicate"
	}
	m.requests.WithLabelValues(string(action), outcome).Inc()
	m.latency.Observe(took.Seconds())
	m.answered.Add(1)
	m.spent.Add(took.Microseconds())
}

func (m *metrics) observeAsk(late time.Duration) {
	m.lateness.Observe(late.Seconds())
	m.fired.Add(1)
	m.late.Add(late.Microseconds())
}

func (m *metrics) totals() fleet.Totals {
	return fleet.Totals{
		Answered: m.answered.Load(), Refused: m.refused.Load(), AnswerMicroseconds: m.spent.Load(),
		TimersFired: m.fired.Load(), TimerLateMicroseconds: m.late.Load(),
	}
}

func (m *metrics) observeRecord(record *eventlog.Record) {
	m.steps.Observe(float64(len(record.Events)))
}

// Package timersvc is a timer service for game servers. It needs no broker;
// package feed runs Idlewell's own boosts and timers on the same implementation.
//
// A [Timer] has four properties: its duration, whether it is continuous,
// whether it repeats, and whether it is registered on install. An object opts
// in by implementing [Timed], and [Service.Install] does the rest.
//
// The service's tick is its resolution. All timers due in a tick are handled as
// one batch, in order of due time, key and name. A timer never fires early, and
// a repeating one never drifts.
//
// The timing goroutine runs no game code. It sends events to a [Cycle], where
// each callback takes its turn with the actions of the same key. A timer has at
// most one event waiting, so if the cycle falls behind no queue grows: ticks
// merge into a larger delta, and timers that missed whole intervals take turns
// to make them up. Used events are recycled, and a steady stream of
// ticks allocates nothing.
//
// Under testing/synctest the service runs on the fake clock.
package timersvc

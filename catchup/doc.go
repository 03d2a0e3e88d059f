// Package catchup moves a player through time and decides their actions.
//
// Time is cut at boundaries: the ends of boosts and timers, the offline edges
// and changes of rules. Between two boundaries every rate is constant, so a
// stretch of any length costs one multiplication per generator. The stepper
// asks each mechanic of the rules for its boundaries, and takes them in order.
//
// [Decide] turns a request into the record to store, and [Fold] applies a
// stored record. Both go through the same stepping and the same
// projector.Player.Apply, read no clock and do no I/O. [Loader] builds a player
// from a snapshot and the log.
package catchup

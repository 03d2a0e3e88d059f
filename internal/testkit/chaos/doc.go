// Package chaos holds the fault run, which is all in its tests: real NATS,
// worker and timer processes under seeded kills, freezes, cut links and a
// skewed clock, and then a check of all that the clients were told.
package chaos

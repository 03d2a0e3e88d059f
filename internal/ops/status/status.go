// Package status gathers how a game's streams and processes are doing.
package status

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

// Status is a game at one moment.
type Status struct {
	Game       string    `json:"game"`
	Rules      string    `json:"rules"`
	Revision   int       `json:"revision"`
	Partitions int       `json:"partitions"`
	Streams    []Stream  `json:"streams"`
	Processes  []Process `json:"processes"`
	// Problems is empty for a game that is fully served.
	Problems []string `json:"problems"`
	// Warnings says what will be a problem unless someone acts.
	Warnings []string `json:"warnings,omitempty"`
	// Losses holds what the log is known to lack. Each is among the Problems too.
	Losses []damage.Loss `json:"losses,omitempty"`

	hasBoards bool
}

// Stream is one stream of the log.
type Stream struct {
	Name     string    `json:"name"`
	Messages uint64    `json:"messages"`
	Bytes    uint64    `json:"bytes"`
	Leader   string    `json:"leader,omitempty"`
	Replicas []Replica `json:"replicas,omitempty"`
	// MaxBytes is its limit, or 0.
	MaxBytes int64 `json:"max_bytes,omitempty"`
	// Archive is the URL of its archive, if it has one, and ArchivedUntil is when its last trimmed message was stored.
	Archive       string `json:"archive,omitempty"`
	ArchivedUntil int64  `json:"archived_until,omitempty"`
	// Unknown says that no leader answered, so the figures mean nothing.
	Unknown bool `json:"unknown,omitempty"`
	// lastRecord is the sequence that a timer service with no lag has read.
	lastRecord uint64
}

// Replica is a follower of a stream.
type Replica struct {
	Name    string `json:"name"`
	Current bool   `json:"current"`
	Lag     uint64 `json:"lag"`
	// Down says that the leader has not heard from it lately.
	Down bool `json:"down,omitempty"`
}

// Process is a worker, a timer service or both.
type Process struct {
	ID               string `json:"id"`
	Host             string `json:"host"`
	Version          string `json:"version"`
	Revision         int    `json:"revision"`
	WorkerPartitions int    `json:"worker_partitions"`
	TimerPartitions  int    `json:"timer_partitions"`
	CachedPlayers    int    `json:"cached_players"`
	PendingTimers    int    `json:"pending_timers"`
	// TimerLag is the messages that its timer service has yet to read.
	TimerLag uint64 `json:"timer_lag"`
	Unfit    string `json:"unfit,omitempty"`
	fleet.Totals
}

// OfLog asks only the broker, which needs no more than the right to read the log.
func OfLog(ctx context.Context, log *eventlog.Log) *Status {
	s := &Status{Game: log.Game(), Partitions: log.Layout().Partitions, Processes: []Process{}, Problems: []string{}}
	timeline, err := catchup.OpenTimeline(ctx, log, nil)
	if err != nil {
		s.Problems = append(s.Problems, err.Error())
	}
	s.Revision = timeline.InForce(time.Now().UnixMilli())
	if s.Revision > 0 {
		s.Rules = timeline[s.Revision-1].Game.Hash
		g, _ := timeline.Load(s.Revision) // one that cannot be read stops the workers, which shows
		s.hasBoards = g != nil && rules.HasBoards(g)
	}
	for stream := range log.Layout().Streams {
		s.addStream(ctx, log, stream)
	}
	// With a stream that does not answer, these would only say so again.
	if !slices.ContainsFunc(s.Streams, func(stream Stream) bool { return stream.Unknown }) {
		s.addOtherReplicas(ctx, log)
		s.addUsage(ctx, log)
		s.addLosses(ctx, log)
	}
	return s
}

func (s *Status) addProblem(format string, args ...any) {
	s.Problems = append(s.Problems, fmt.Sprintf(format, args...))
}

// AddProcesses listens to the processes for half a second.
func (s *Status) AddProcesses(ctx context.Context, nc *nats.Conn) error {
	view, err := fleet.Survey(ctx, nc, s.Game, s.Partitions)
	if err != nil {
		return err
	}
	for _, m := range view.Members {
		s.addProcess(view, m)
	}
	if view.Workers == nil {
		s.Problems = append(s.Problems, "no worker is serving")
	}
	if view.Timers == nil {
		s.Problems = append(s.Problems,
			"no timer service is running, or has read the log yet, so expirations wait for the next action")
	}
	if s.hasBoards && view.Boards == nil {
		s.addProblem("no process has the role boards, or has read the log yet, so nobody is ranked and prizes wait")
	} else if view.Boards != nil && view.Boards.BoardFault != "" {
		s.addProblem("%s", view.Boards.BoardFault)
	}
	return nil
}

func (s *Status) addProcess(view *fleet.View, m *fleet.Member) {
	p := Process{
		ID: m.ID, Host: m.Host, Version: m.Version, Revision: m.Revision, Unfit: m.Unfit, Totals: m.Totals,
		WorkerPartitions: fleet.Share(view.Workers, m.ID), TimerPartitions: fleet.Share(view.Timers, m.ID),
		CachedPlayers: m.Players, PendingTimers: m.Pending,
	}
	for i, followed := range m.Followed[:min(len(m.Followed), len(s.Streams))] {
		p.TimerLag += max(s.Streams[i].lastRecord, followed) - followed
	}
	if slices.ContainsFunc(view.Members, m.LacksCallbackOf) {
		s.Problems = append(s.Problems,
			fmt.Sprintf("%s on %s lacks a timer callback or a custom action that another worker has", m.ID, m.Host))
	}
	if m.Unfit != "" {
		s.addProblem("%s on %s is not serving: %s", m.ID, m.Host, m.Unfit)
	}
	if m.WriteFault != "" {
		s.addProblem("%s on %s cannot write: %s", m.ID, m.Host, m.WriteFault)
	}
	s.Processes = append(s.Processes, p)
}

// Print writes the status for people.
func (s *Status) Print(w io.Writer) error {
	t := display.Table(w)
	fmt.Fprintf(t, "game %s, rules %s (revision %d), %d partitions\n\n", s.Game, s.Rules, s.Revision, s.Partitions)
	fmt.Fprintln(t, "STREAM\tMESSAGES\tBYTES\tLEADER\tFOLLOWERS (LAG)")
	for _, stream := range s.Streams {
		if stream.Unknown {
			fmt.Fprintf(t, "%s\t?\t?\tnone\t\n", stream.Name)
			continue
		}
		var followers []string
		for _, r := range stream.Replicas {
			lag := fmt.Sprint(r.Lag)
			if r.Down {
				lag = "down"
			}
			followers = append(followers, fmt.Sprintf("%s (%s)", r.Name, lag))
		}
		size := humanize.Bytes(stream.Bytes)
		if stream.MaxBytes > 0 {
			size += " of " + humanize.Bytes(uint64(stream.MaxBytes))
		}
		fmt.Fprintf(t, "%s\t%d\t%s\t%s\t%s\n",
			stream.Name, stream.Messages, size, stream.Leader, strings.Join(followers, ", "))
	}
	for _, stream := range s.Streams {
		if stream.ArchivedUntil > 0 {
			fmt.Fprintf(t, "%s is archived up to %s, at %s\n",
				stream.Name, display.Time(stream.ArchivedUntil), stream.Archive)
		}
	}
	fmt.Fprint(t,
		"\nPROCESS\tHOST\tVERSION\tREVISION\tWORKER PARTITIONS\tPLAYERS\tTIMER PARTITIONS\tTIMERS\tTIMER LAG\n")
	for _, p := range s.Processes {
		fmt.Fprintf(t, "%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\n", p.ID, p.Host, p.Version, p.Revision, p.WorkerPartitions,
			p.CachedPlayers, p.TimerPartitions, p.PendingTimers, p.TimerLag)
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(t, "\nwarning: %s\n", warning)
	}
	for _, problem := range s.Problems {
		fmt.Fprintf(t, "\nproblem: %s\n", problem)
	}
	return t.Flush()
}

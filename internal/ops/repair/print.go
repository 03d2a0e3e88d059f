package repair

import (
	"fmt"
	"io"
	"strings"

	"github.com/idlewell/idlewell/internal/text/display"
)

// Print writes the plan for people.
func (p *Plan) Print(w io.Writer) {
	if p.Unfinished {
		fmt.Fprintln(w, "found: a repair or a restore is unfinished")
	}
	for _, loss := range p.Losses {
		fmt.Fprintln(w, "found:", loss.String())
	}
	for _, stream := range p.Rewritten {
		fmt.Fprintf(w, "stream %s: the broker's files are unsound, so all of it is written again\n", stream)
	}
	for _, folder := range p.Folders {
		fmt.Fprintln(w, "read: the surviving bytes in", folder)
	}
	for _, name := range p.RolledBack {
		fmt.Fprintf(w, "source %s: a restore has rolled it back, and what the restore undid is not put back\n", name)
	}
	for _, revision := range p.Revisions {
		fmt.Fprintf(w, "rules: revision %d is put back\n", revision)
	}
	for _, revision := range p.LostRevisions {
		fmt.Fprintf(w, "rules: revision %d cannot be put back; no record uses it, so publish it again\n", revision)
	}
	for _, player := range p.Players {
		for _, line := range player.lines() {
			fmt.Fprintf(w, "player %s: %s\n", player.ID, line)
		}
	}
	for _, loss := range p.Unknown {
		count := "some messages"
		if loss.Unnamed > 0 {
			count = "up to " + display.Count(loss.Unnamed, "message")
		}
		fmt.Fprintf(w, "players who are not known: %s of stream %s cannot be put back\n", count, loss.Stream)
	}
}

func (p *Player) lines() (lines []string) {
	if p.Erased {
		return []string{"was erased, and stays so"}
	}
	for _, name := range p.Ignored {
		lines = append(lines, name+" tells another history, and is not used")
	}
	for _, origin := range []Origin{FromBackup, FromBytes} {
		if n := p.PutBack[origin]; n > 0 {
			lines = append(lines, fmt.Sprintf("%s put back from the %s", display.Count(n, "record"), origin))
		}
	}
	if p.Checkpoint {
		lines = append(lines, "the checkpoint is made again from the archive")
	}
	for _, events := range p.Snapshot {
		lines = append(lines, "the state is put back from a snapshot, which stands in for "+events.String())
	}
	for _, events := range p.Lost {
		lines = append(lines, events.String()+" cannot be put back")
	}
	if p.Unreadable > 0 {
		lines = append(lines, display.Count(p.Unreadable, "unreadable message")+" cannot be put back")
	}
	if p.Redone > 0 {
		lines = append(lines, display.Count(p.Redone, "later request")+" decided again")
	}
	for _, r := range p.Refused {
		lines = append(lines, fmt.Sprintf("the later request %s is then refused: %s", r.Request, r.Reason))
	}
	if len(lines) == 0 {
		return []string{"all records are on the broker, and are written again"}
	}
	return lines
}

func (e Events) String() string {
	text := fmt.Sprintf("events %d to %d", e.First, e.Last)
	if e.First == e.Last {
		text = fmt.Sprint("event ", e.First)
	}
	var when []string
	if e.After != 0 {
		when = append(when, "from "+display.Time(e.After))
	}
	if e.Before != 0 {
		when = append(when, "until "+display.Time(e.Before))
	}
	if len(when) == 0 {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, strings.Join(when, " "))
}

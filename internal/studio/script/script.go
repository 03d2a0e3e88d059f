// Package script reads scripts of timed requests and plays them through the
// rules with no broker.
package script

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/mistake"
)

const maxLineSize = 1 << 20

// Step is one line of a script.
type Step struct {
	Line    int
	At      int64
	Request wire.Request
	// Malformed is the reply to a request that a worker would not even try.
	Malformed *wire.Error
	// Bot, if set, plays in place of the request.
	Bot *bots.Routine
	// Expect is a part of the answer, or nil. Text is the line, if it has one.
	Expect map[string]any
	Text   string
}

// Parse reads a script: JSON Lines of requests that each have an "at", with
// blank lines and comments that start with # or //.
//
// err lists what keeps the script from being played. misspelt lists unknown
// fields and actions, which can be played, as requests that are refused. If
// there is an err, it includes them.
func Parse(name string, source io.Reader) (steps []Step, misspelt, err error) {
	p := parser{all: mistake.List{File: name}, misspelt: mistake.List{File: name}}
	lines := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineSize)
	for !p.all.Full() && lines.Scan() {
		p.line++
		p.text = lines.Bytes()
		if isBlank(p.text) {
			continue
		}
		if len(steps) == 0 && isOneDocument(p.text) {
			p.fail(0,
				"a script is not one JSON array or document; write one whole request a line, with no [ ] or commas")
			break
		}
		steps = append(steps, p.step())
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.line, p.text = p.line+1, nil
		p.fail(0, "the line is above the limit of 1 MiB")
	} else if lines.Err() != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, lines.Err())
	}
	if len(steps) == 0 && !p.failed {
		p.line, p.text = 1, nil
		p.fail(0, `the script has no request; write one a line, such as {"at": "0s", "action": "resume"}`)
	}
	if p.failed || p.all.Full() {
		return nil, nil, p.all.Err()
	}
	return steps, p.misspelt.Err(), nil
}

func isBlank(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) == 0 || text[0] == '#' || bytes.HasPrefix(text, []byte("//"))
}

// isOneDocument reports whether a first line begins JSON that is spread over the file.
func isOneDocument(text []byte) bool {
	text = bytes.TrimSpace(text)
	return text[0] == '[' || string(text) == "{"
}

type parser struct {
	all, misspelt mistake.List
	failed        bool
	line          int
	text          []byte
	clock         int64
}

func (p *parser) column(offset int) int { return utf8.RuneCount(p.text[:offset]) + 1 }

func (p *parser) fail(offset int, cause string) {
	p.failed = true
	p.all.Add(p.line, p.column(offset), cause)
}

func (p *parser) step() Step {
	step := Step{Line: p.line}
	members, end, fault := protocol.ReadObject(p.text)
	if at := bytes.IndexRune(p.text, '\u00a0'); fault != nil && at >= 0 {
		fault = &protocol.Fault{
			Offset: at, Cause: "this is a no-break space, as pasted from a page; type a plain space",
		}
	}
	if fault != nil {
		p.fail(fault.Offset, fault.Cause)
		return step
	}
	if !isBlank(p.text[end:]) {
		p.fail(end, "text follows the request; write one request a line")
	}
	if i := slices.IndexFunc(members, func(m protocol.Member) bool { return m.Key == "at" }); i < 0 {
		p.fail(0, `the request needs an "at", such as "90s"`)
	} else {
		step.At = p.time(members[i])
		members = slices.Delete(members, i, i+1)
	}
	if i := slices.IndexFunc(members, func(m protocol.Member) bool { return m.Key == "expect" }); i >= 0 {
		step.Expect, _ = decodeExactly(members[i].Value).(map[string]any)
		if step.Expect == nil {
			p.fail(members[i].ValueOffset,
				`expect is a part of the reply, such as {"error": {"code": "cannot_afford"}}`)
		}
		step.Text, end = string(bytes.TrimSpace(p.text)), end-len(members[i].Value)
		members = slices.Delete(members, i, i+1)
	}
	if slices.ContainsFunc(members, func(m protocol.Member) bool { return m.Key == "bot" }) {
		step.Bot = p.readBot(members, step.At)
		return step
	}
	if end > protocol.MaxRequestSize {
		step.Malformed = protocol.Refuse(wire.ErrBadRequest, "the request is above the limit of 16 KiB")
		return step
	}
	var faults []protocol.Fault
	step.Request, faults = protocol.RequestFrom(members)
	if len(faults) > 0 {
		step.Malformed = protocol.Refuse(wire.ErrBadRequest, "%s", faults[0].Cause)
	}
	for _, fault := range faults {
		if fault.Misspelt {
			p.all.Add(p.line, p.column(fault.Offset), fault.Cause)
			p.misspelt.Add(p.line, p.column(fault.Offset), fault.Cause)
		}
	}
	return step
}

func (p *parser) time(m protocol.Member) int64 {
	at, err := duration.ParseWire(m.Scalar())
	switch {
	case err != nil:
		p.fail(m.ValueOffset, "at: "+err.Error())
	case at < p.clock:
		p.fail(m.ValueOffset,
			fmt.Sprintf("at: %s is before the previous line's %s; times count from the start and never go back",
				duration.Format(at), duration.Format(p.clock)))
	}
	if err == nil {
		p.clock = at
	}
	return at
}

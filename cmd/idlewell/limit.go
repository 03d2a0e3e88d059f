package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/idlewell/idlewell/internal/store/storage"
)

// limitFlag is the flag of a command that makes a game's streams.
type limitFlag struct {
	MaxBytes byteLimit `placeholder:"SIZE" help:"The most that each stream and bucket may hold, such as 50GB, or none. The game keeps it."`
}

// byteLimit is an eventlog.Layout.MaxBytes, as people write one.
type byteLimit int64

func (l *byteLimit) UnmarshalText(text []byte) error {
	if string(text) == "none" {
		*l = -1
		return nil
	}
	size, err := humanize.ParseBytes(string(text))
	// The library drops a comma, so 1,5GB would be ten times what was meant.
	if err != nil || strings.Contains(string(text), ",") || size < storage.MinLimit || size > math.MaxInt64 {
		return fmt.Errorf("%.40q is not a size from 1MB up, such as 500MB or 1.5TiB, nor none", text)
	}
	*l = byteLimit(size)
	return nil
}

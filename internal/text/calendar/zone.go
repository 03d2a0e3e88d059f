package calendar

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"strings"
	"time"
)

// zones is release 2025c of the IANA time zone database, which is in the public domain. To renew it, copy
// lib/time/zoneinfo.zip from a Go distribution. Package time/tzdata will not do, as a machine's own zones come first.
//
//go:embed zoneinfo.zip
var zones string

// LoadZone returns a time zone, which is the same on every machine.
func LoadZone(name string) (*time.Location, error) {
	if name == "UTC" {
		return time.UTC, nil
	}
	archive, err := zip.NewReader(strings.NewReader(zones), int64(len(zones)))
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(archive, name)
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData(name, data)
}

package blocks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Remnant is the body of a message that was found in a file.
type Remnant struct {
	// Subject is "" if the checksum failed. The body is then JSON, but may be wrong.
	Subject string
	Body    []byte
}

// SetAside lists the folders in which Protect has kept damaged files since a time.
func SetAside(data string, since time.Time) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(data, asideFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var folders []string
	for _, entry := range entries {
		if made, err := time.Parse(asideStamp, entry.Name()); err == nil && made.After(since) {
			folders = append(folders, filepath.Join(data, asideFolder, entry.Name()))
		}
	}
	return folders, err
}

// Salvage visits what can be read of a stream, in every copy of its folder at or
// below root. The messages of one copy come in order. It changes nothing.
func Salvage(root, stream string, visit func(Remnant)) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || entry.Name() != stream {
			return err
		}
		numbers, err := blockNumbers(filepath.Join(path, "msgs"))
		if err != nil {
			return err
		}
		for _, number := range numbers {
			data, err := os.ReadFile(filepath.Join(path, "msgs", fmt.Sprint(number, ".blk")))
			if err != nil {
				return err
			}
			salvageBlock(newBlock(stream, number), data, visit)
		}
		return fs.SkipDir
	})
}

func salvageBlock(b block, data []byte, visit func(Remnant)) {
	searches := 0
	for part := range b.split(data) {
		if !part.isSound && searches < maxSearches {
			searches++
			b.mendFrames(part.data)
		}
	}
	for part := range b.split(data) {
		if !part.isSound {
			salvageText(part.data, visit)
		} else if part.isMessage() {
			visit(Remnant{Subject: string(part.subject), Body: part.body})
		}
	}
}

// salvageText finds the bodies that are still JSON among damaged frames.
func salvageText(data []byte, visit func(Remnant)) {
	start := []byte(`{"format":`)
	for {
		at := bytes.Index(data, start)
		if at < 0 {
			return
		}
		var body json.RawMessage
		if json.NewDecoder(bytes.NewReader(data[at:])).Decode(&body) == nil {
			visit(Remnant{Body: body})
		}
		data = data[at+len(start):]
	}
}

package console

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/idlewell/idlewell/internal/ops/importer"
)

const (
	// maxUpload bounds a file of players, in base64. A larger one is for the command line, which shows its progress.
	maxUpload     = 6 << 20
	shownMistakes = 100
)

type upload struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
	DryRun  bool   `json:"dry_run"`
}

type imported struct {
	importer.Totals
	// Problem says why nothing was imported, and Mistakes has the first of the file's.
	Problem  string   `json:"problem,omitempty"`
	Mistakes []string `json:"mistakes,omitempty"`
}

// Write takes one line of a check.
func (i *imported) Write(line []byte) (int, error) {
	if len(i.Mistakes) < shownMistakes {
		i.Mistakes = append(i.Mistakes, strings.TrimSpace(string(line)))
	}
	return len(line), nil
}

func (c *Console) importPlayers(ctx context.Context, r *http.Request) (result imported, err error) {
	var sent upload
	if json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxUpload)).Decode(&sent) != nil {
		return result, badRequest(errors.New("the console takes a file of up to 4 MiB; use `idlewell import` for more"))
	}
	folder, err := os.MkdirTemp("", "idlewell-import-")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // the system clears what is left
	path := filepath.Join(folder, "players")
	if err := os.WriteFile(path, sent.Content, 0o600); err != nil {
		return result, err
	}
	file, err := importer.Open(ctx, c.config.Game.Log, path)
	if err != nil {
		return result, err
	}
	file.Name = sent.Name
	if _, err := file.Check(ctx, &result, nil); err != nil {
		result.Problem = err.Error()
		return result, nil
	}
	if sent.DryRun {
		result.Totals, err = file.Preview(ctx, c.config.Game.Log, nil)
	} else {
		result.Totals, err = file.Import(ctx, c.client, nil)
	}
	return result, err
}

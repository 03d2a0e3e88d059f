// Package ignorefile adds patterns to a .gitignore or a .dockerignore.
package ignorefile

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Add appends the patterns that a file lacks, under a comment. It makes the file, with a mode, if there is none.
func Add(path string, mode fs.FileMode, comment string, patterns []string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	present := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
	missing := slices.DeleteFunc(slices.Clone(patterns), func(p string) bool { return slices.Contains(present, p) })
	if len(missing) == 0 {
		return nil
	}
	addition := "# " + comment + "\n" + strings.Join(missing, "\n") + "\n"
	if len(text) > 0 {
		addition = "\n" + addition // its last line may have no end
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(addition)
	return errors.Join(err, file.Close())
}

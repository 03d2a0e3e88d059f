package archive

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLocate(t *testing.T) {
	here, err := os.Getwd()
	require.NoError(t, err)
	for place, want := range map[string]string{
		"old":               filepath.Join(here, "old"),
		"./old/":            filepath.Join(here, "old"),
		"file:///a%20b/c/":  filepath.FromSlash("/a b/c"),
		"s3://bucket":       "s3://bucket",
		"S3://bucket//a/b/": "s3://bucket/a/b",
	} {
		got, err := Locate(place)
		assert.NoError(t, err, place)
		assert.Equal(t, want, got)
	}
	places := []string{"", " ", "s3://", "s3:///a", "s3://key:secret@bucket", "gs://b", "https://h/b", "s3:/b"}
	for _, place := range places {
		_, err := Locate(place)
		if assert.Error(t, err, place) {
			assert.NotContains(t, err.Error(), "secret")
		}
	}
}

// add stores a file of one message after a mark, and returns the next mark.
func add(t *testing.T, mark Mark, seq uint64) Mark {
	a, err := OpenAt(mark, mark.URL)
	require.NoError(t, err)
	draft := NewDraft()
	draft.Add(Message{Player: "ann", Seq: seq, Body: []byte(`{"a": "<\u0041>"}`)})
	mark.Head, _, err = a.Add(t.Context(), draft)
	require.NoError(t, err)
	mark.Through = seq
	return mark
}

func TestOnlyAttemptsThatHaveLostAreDeleted(t *testing.T) {
	start := Mark{URL: t.TempDir(), Folder: "g/s"}
	lost := add(t, start, 3)
	first := add(t, start, 2)
	second := add(t, first, 5)
	third := add(t, second, 9)

	// This process has not heard of the later marks.
	a, err := OpenAt(first, start.URL)
	require.NoError(t, err)
	require.NoError(t, a.Tidy(t.Context()))
	assert.NoFileExists(t, filepath.Join(start.URL, "g/s", lost.Head))
	var seqs []uint64
	for m, err := range Read(t.Context(), third, 0) {
		require.NoError(t, err)
		assert.Equal(t, `{"a": "<\u0041>"}`, string(m.Body)) //nolint:testifylint // the very bytes count
		seqs = append(seqs, m.Seq)
	}
	assert.Equal(t, []uint64{2, 5, 9}, seqs)

	extended, err := a.Extended(t.Context(), 7)
	require.NoError(t, err)
	assert.Equal(t, second, extended)
}

func TestAFileIsReplacedOnlyAtItsVersion(t *testing.T) {
	f := folder(t.TempDir())
	require.NoError(t, f.Create(t.Context(), "g/s/file", []byte("first")))
	file, version, err := f.Open(t.Context(), "g/s/file")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	require.NoError(t, f.Replace(t.Context(), "g/s/file", []byte("second"), version))
	assert.ErrorIs(t, f.Replace(t.Context(), "g/s/file", []byte("third"), version), ErrRaced)
}

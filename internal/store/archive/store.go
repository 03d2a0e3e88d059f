package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// Store is a place for files. Their names have slashes.
type Store interface {
	// List returns the last part of the names in a folder, which need not exist.
	List(ctx context.Context, folder string) ([]string, error)
	// Open also returns a version, which changes with the file.
	Open(ctx context.Context, name string) (file io.ReadCloser, version string, err error)
	// Create stores a file under a name that nobody else uses, and returns once a power cut would not lose it.
	Create(ctx context.Context, name string, data []byte) error
	// Replace changes a file in one step, or fails with ErrRaced if it is no longer at a version.
	Replace(ctx context.Context, name string, data []byte, version string) error
	// Delete succeeds for a file that is gone.
	Delete(ctx context.Context, name string) error
}

// OpenS3 is set by package s3archive, so that no other program links a cloud's library.
var OpenS3 atomic.Pointer[func(bucket, prefix string) (Store, error)]

// Locate returns an archive's URL as marks hold it: s3://BUCKET/PREFIX, or a folder's whole path.
func Locate(place string) (string, error) {
	scheme, rest, isURL := strings.Cut(place, "://")
	switch {
	case strings.TrimSpace(place) == "":
		return "", errors.New("name a folder, or s3://BUCKET/PREFIX")
	case !isURL && strings.HasPrefix(strings.ToLower(place), "s3:"):
		return "", errors.New("a bucket is named with two slashes, as s3://BUCKET/PREFIX")
	case !isURL:
		return filepath.Abs(place)
	case strings.EqualFold(scheme, "file") && strings.HasPrefix(rest, "/"):
		path, err := url.PathUnescape(rest)
		return filepath.Clean(path), err
	case !strings.EqualFold(scheme, "s3"):
		return "", fmt.Errorf("an archive is a folder or s3://BUCKET/PREFIX, and not %s://; "+
			"AWS_ENDPOINT_URL names a server of your own", scheme)
	case rest == "" || rest[0] == '/' || strings.ContainsAny(rest, "@?#"):
		return "", errors.New("a bucket is named as s3://BUCKET/PREFIX, with its keys and server in the environment")
	}
	return "s3://" + path.Clean(rest), nil
}

func openStore(place string) (Store, error) {
	rest, isS3 := strings.CutPrefix(place, "s3://")
	if !isS3 {
		return folder(place), nil
	}
	open := OpenS3.Load()
	if open == nil {
		return nil, errors.New("this program must call s3archive.Enable first")
	}
	bucket, prefix, _ := strings.Cut(rest, "/")
	return (*open)(bucket, prefix)
}

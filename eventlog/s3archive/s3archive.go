// Package s3archive lets a program read a log whose archive is in an S3 bucket. An archive in a folder needs nothing.
package s3archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/idlewell/idlewell/internal/store/archive"
)

// Enable makes s3:// known to every eventlog.Log of the process. The keys come from AWS_ACCESS_KEY_ID and
// AWS_SECRET_ACCESS_KEY, or else from AWS's credentials file. AWS_ENDPOINT_URL names a server other than Amazon's.
func Enable() { archive.OpenS3.Store(new(open)) }

const amazon = "https://s3.amazonaws.com"

type bucket struct {
	client       minio.Core
	name, prefix string
}

func open(name, prefix string) (archive.Store, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), amazon))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("AWS_ENDPOINT_URL must be like https://HOST:PORT")
	}
	keys := credentials.NewChainCredentials([]credentials.Provider{
		&credentials.EnvAWS{}, &credentials.FileAWSCredentials{},
	})
	if found, err := keys.GetWithContext(nil); err != nil || found.AccessKeyID == "" {
		return nil, errors.New("S3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS's credentials file")
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", Region: os.Getenv("AWS_REGION"),
	})
	if err != nil {
		return nil, err
	}
	return bucket{*client, name, prefix}, nil
}

func (b bucket) key(name string) string { return path.Join(b.prefix, name) }

func (b bucket) List(ctx context.Context, folder string) (names []string, err error) {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.key(folder) + "/"}) {
		if object.Err != nil {
			return nil, object.Err
		}
		names = append(names, path.Base(object.Key))
	}
	return names, ctx.Err()
}

func (b bucket) Open(ctx context.Context, name string) (io.ReadCloser, string, error) {
	file, info, _, err := b.client.GetObject(ctx, b.name, b.key(name), minio.GetObjectOptions{})
	return file, info.ETag, err
}

func (b bucket) Create(ctx context.Context, name string, data []byte) error {
	return b.put(ctx, name, data, minio.PutObjectOptions{})
}

func (b bucket) Replace(ctx context.Context, name string, data []byte, version string) error {
	var options minio.PutObjectOptions
	options.SetMatchETag(version)
	err := b.put(ctx, name, data, options)
	if code := minio.ToErrorResponse(err).Code; code == "PreconditionFailed" || code == "ConditionalRequestConflict" {
		return archive.ErrRaced
	}
	return err
}

// put sends a file in one request, which leaves no parts behind, with a digest for the server to check.
func (b bucket) put(ctx context.Context, name string, data []byte, options minio.PutObjectOptions) error {
	options.ContentType, options.DisableMultipart, options.SendContentMd5 = "application/zstd", true, true
	_, err := b.client.Client.PutObject(ctx, b.name, b.key(name), bytes.NewReader(data), int64(len(data)), options)
	return err
}

func (b bucket) Delete(ctx context.Context, name string) error {
	return b.client.RemoveObject(ctx, b.name, b.key(name), minio.RemoveObjectOptions{})
}

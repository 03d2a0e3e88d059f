package archiver_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/s3archive"
	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

const accessKey, secretKey = "test-key", "test-secret"

// startS3 runs SeaweedFS on loopback with a bucket named games, and points the environment at it.
func startS3(t *testing.T) *minio.Client {
	if _, err := exec.LookPath("weed"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("weed, of SeaweedFS, is not on the PATH")
	}
	ports, data := natstest.FreePorts(t, 8), t.TempDir()
	address := fmt.Sprint("127.0.0.1:", ports[6])
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": secretKey, "AWS_SESSION_TOKEN": "",
		"AWS_ENDPOINT_URL_S3": "", "AWS_ENDPOINT_URL": "http://" + address, "AWS_REGION": "",
	} {
		t.Setenv(name, value)
	}
	args := []string{
		"server", "-dir=" + data, "-ip=127.0.0.1", "-s3", "-s3.port.iceberg=0", "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=16", "-volume.max=50", "-volume.minFreeSpace=0",
	}
	for i, part := range []string{"master", "volume", "filer", "s3"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]))
		args = append(args, fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	weed := exec.CommandContext(t.Context(), "weed", args...)
	weed.Dir = data
	require.NoError(t, weed.Start())
	t.Cleanup(func() { _ = weed.Wait() }) // it is killed

	s3, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(accessKey, secretKey, "")})
	require.NoError(t, err)
	natstest.Eventually(t, "the bucket", func() bool {
		return s3.MakeBucket(t.Context(), "games", minio.MakeBucketOptions{}) == nil
	})
	s3archive.Enable()
	return s3
}

func TestAnArchiveInABucket(t *testing.T) {
	s3 := startS3(t)
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	s.play(1, 3)
	s.grant("ann", "secret")
	whole := s.answers()

	s.to = "s3://no-such-bucket/x"
	_, err := archiver.Run(t.Context(), s.log, s.options(time.Now()))
	assert.ErrorContains(t, err, "does not exist")

	s.to = "s3://games/some prefix"
	require.Greater(t, s.archive(time.Now()).Files, 1)
	assert.Equal(t, whole["replay"], s.answers()["replay"])
	assert.Equal(t, whole["records"], s.answers()["records"])
	require.NoError(t, s.live().Erase(t.Context(), "ann"))

	t.Setenv("AWS_SECRET_ACCESS_KEY", "another")
	assert.ErrorContains(t, firstError(s.log.Replay(t.Context(), eventlog.ReplayOptions{})), "signature")

	// A copy of the bucket is an archive in a folder.
	s.to = t.TempDir()
	all := minio.ListObjectsOptions{Prefix: "some prefix/", Recursive: true}
	for object := range s3.ListObjectsIter(t.Context(), "games", all) {
		path := filepath.Join(s.to, strings.TrimPrefix(object.Key, all.Prefix))
		require.NoError(t, s3.FGetObject(t.Context(), "games", object.Key, path, minio.GetObjectOptions{}))
	}
	assert.NotContains(t, s.archivedText(), "secret")
	_, err = archiver.Run(t.Context(), s.log, archiver.Options{To: s.to, Move: true})
	require.NoError(t, err)
	s.requireSound()

	t.Setenv("AWS_SECRET_ACCESS_KEY", secretKey)
	store, err := (*archive.OpenS3.Load())("games", "")
	require.NoError(t, err)
	require.NoError(t, store.Create(t.Context(), "file", []byte("first")))
	file, version, err := store.Open(t.Context(), "file")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	require.NoError(t, store.Replace(t.Context(), "file", []byte("second"), version))
	assert.ErrorIs(t, store.Replace(t.Context(), "file", []byte("third"), version), archive.ErrRaced)
	assert.NoError(t, store.Delete(t.Context(), "file"))
	assert.NoError(t, store.Delete(t.Context(), "file"))
}

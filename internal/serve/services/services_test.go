package services

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDefaultsAreTheLiveServices(t *testing.T) {
	text := "\uFEFFapple: {bundle_id: a}\r\ngoogle: {package: a, service_account: key.json}\r\nadmob:\r\n"
	s, err := parse([]byte(text), "in")
	require.NoError(t, err)
	assert.Equal(t, &Services{
		Apple:  &Apple{BundleID: "a", Root: appleRoot},
		Google: &Google{Package: "a", ServiceAccount: filepath.Join("in", "key.json"), API: googleAPI},
		AdMob:  &AdMob{Keys: adMobKeys},
	}, s)
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "names none",
		"apple: a":                        "expected keys",
		"apple: {bundle_id: a, root: zz}": "SHA-256",
		"providers: {a: {audiences: a}}":  "expected a list",
		"apple:\n\tbundle_id: a":          "indented with a tab",
		"apple:\u00a0{bundle_id: a}":      "no-break space",
		"apple:":                          "apple.bundle_id is missing",
		"apple: {bundle: a}":              `unknown key "bundle"`,
		"google: {package: a}":            "google.service_account is missing",
		"providers: {a: {issuer: 'https://a.example'}}":                   "needs audiences",
		"providers: {a: {issuer: 'http://a.example', audiences: [a]}}":    "must be a URL that begins with https://",
		"providers: {a: &p {issuer: 'https://a', audiences: [a]}, b: *p}": "has the issuer of a",
		"admob:\n---\napple: {bundle_id: a}":                              "more than one document",
		strings.Repeat("#", 1<<17):                                        "64 KiB",
	} {
		path := filepath.Join(t.TempDir(), "services.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := Load(path)
		assert.ErrorContains(t, err, want, "%.80s", text)
	}
}

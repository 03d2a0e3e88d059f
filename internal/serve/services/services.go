// Package services reads the file that names a game's providers and stores. docs/client/accounts.md and
// docs/run/purchases.md say what its keys mean.
package services

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/idlewell/idlewell/internal/text/mistake"
)

const (
	maxFileSize = 64 << 10
	// Timeout bounds one request to a provider or a store.
	Timeout = 5 * time.Second
)

// Services is what the file says, with its defaults filled in. A store that it leaves out is nil.
type Services struct {
	Providers map[string]Provider `yaml:"providers"`
	Apple     *Apple              `yaml:"apple"`
	Google    *Google             `yaml:"google"`
	AdMob     *AdMob              `yaml:"admob"`
}

// Provider is an issuer of OpenID Connect ID tokens.
type Provider struct {
	Issuer string `yaml:"issuer"`
	// A token must have one of Audiences.
	Audiences []string `yaml:"audiences"`
	// Keys is the URL of its key set. If it is empty, the issuer's discovery document names that.
	Keys string `yaml:"keys"`
}

// Apple is the App Store.
type Apple struct {
	BundleID string `yaml:"bundle_id"`
	// Sandbox has purchases from the sandbox paid too.
	Sandbox bool `yaml:"sandbox"`
	// Root is the SHA-256 fingerprint, in hex, of the root certificate to trust.
	Root string `yaml:"root"`
}

// Google is Google Play.
type Google struct {
	Package string `yaml:"package"`
	// ServiceAccount is the path of a key file.
	ServiceAccount string `yaml:"service_account"`
	// Sandbox has the purchases of licence testers paid too.
	Sandbox bool   `yaml:"sandbox"`
	API     string `yaml:"api"`
	// Push is nil if no notifications are taken.
	Push *Push `yaml:"push"`
}

// Push says who may send Google Play's notifications: a push subscription of Pub/Sub.
type Push struct {
	Audience string `yaml:"audience"`
	Email    string `yaml:"email"`
	Issuer   string `yaml:"issuer"`
}

// AdMob is the server-side verification of rewarded ads.
type AdMob struct {
	Keys string `yaml:"keys"`
}

// The live services. The fingerprint is that of Apple Root CA - G3.
const (
	appleRoot    = "63343abfb89a6a03ebb57e9b3f5fa7be7c4f5c756f3017b3a8c488c3653e9179"
	googleAPI    = "https://androidpublisher.googleapis.com"
	googleIssuer = "https://accounts.google.com"
	adMobKeys    = "https://www.gstatic.com/admob/reward/verifier-keys.json"
)

// These match the library's messages, which name types of Go.
var (
	unknownKey = regexp.MustCompile(`field (.+) not found in type \S+`)
	notAList   = regexp.MustCompile(`cannot construct .* into \[\]string`)
	notKeys    = regexp.MustCompile(`cannot construct .* into (map\[string\])?services\.\w+`)
)

var fingerprint = regexp.MustCompile(`^([[:xdigit:]]{2}:?){32}$`)

func reword(err error) error {
	text := unknownKey.ReplaceAllString(err.Error(), `unknown key "$1"`)
	text = notAList.ReplaceAllString(text, "expected a list, in [ and ]")
	return errors.New(notKeys.ReplaceAllString(text, "expected keys with their values"))
}

// Client returns the one for requests to providers and stores.
func Client() *http.Client { return &http.Client{Timeout: Timeout} }

// Load reads and checks a file.
func Load(path string) (*Services, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s, err := parse(text, filepath.Dir(path))
	if err != nil {
		everyLine := func(int) bool { return true }
		typing := mistake.ExplainTyping(path, text, everyLine, mistake.TabFault, mistake.TypingFault)
		return nil, cmp.Or(typing, fmt.Errorf("%s: %w", path, err))
	}
	return s, nil
}

func parse(text []byte, folder string) (*Services, error) {
	if len(text) > maxFileSize {
		return nil, errors.New("it is above the limit of 64 KiB")
	}
	s := new(Services)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(s); err != nil && !errors.Is(err, io.EOF) {
		return nil, reword(err)
	}
	var further any
	if _ = decoder.Decode(&further); further != nil { // an empty one does no harm
		return nil, errors.New("it has more than one document; take the line of --- out")
	}
	// A store's key with nothing under it decodes as nil, and must not pass for one that is left out.
	var keys map[string]yaml.Node
	_ = yaml.Unmarshal(text, &keys) // it has been read once
	if _, named := keys["apple"]; named {
		s.Apple = cmp.Or(s.Apple, new(Apple))
	}
	if _, named := keys["google"]; named {
		s.Google = cmp.Or(s.Google, new(Google))
	}
	if _, named := keys["admob"]; named {
		s.AdMob = cmp.Or(s.AdMob, new(AdMob))
	}
	if len(s.Providers) == 0 && s.Apple == nil && s.Google == nil && s.AdMob == nil {
		return nil, errors.New("it names none of providers, apple, google and admob")
	}
	return s, errors.Join(s.checkProviders(), s.Apple.complete(), s.Google.complete(folder), s.AdMob.complete())
}

func (s *Services) checkProviders() (err error) {
	issuers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		p, key := s.Providers[name], "providers."+name
		err = errors.Join(err, checkURL(key+".issuer", p.Issuer))
		if p.Keys != "" {
			err = errors.Join(err, checkURL(key+".keys", p.Keys))
		}
		if len(p.Audiences) == 0 || slices.Contains(p.Audiences, "") {
			err = errors.Join(err, fmt.Errorf("%s needs audiences, or any app's token would do", key))
		}
		if other, isTaken := issuers[p.Issuer]; isTaken {
			err = errors.Join(err, fmt.Errorf("%s has the issuer of %s; list all audiences under one", key, other))
		}
		issuers[p.Issuer] = name
	}
	return err
}

func (a *Apple) complete() error {
	if a == nil {
		return nil
	}
	a.Root = cmp.Or(a.Root, appleRoot)
	if !fingerprint.MatchString(a.Root) {
		return errors.New("apple.root must be a SHA-256 fingerprint, of 64 hex digits")
	}
	return needed("apple.bundle_id", a.BundleID)
}

func (g *Google) complete(folder string) error {
	if g == nil {
		return nil
	}
	g.API = cmp.Or(g.API, googleAPI)
	err := errors.Join(needed("google.package", g.Package), needed("google.service_account", g.ServiceAccount),
		checkURL("google.api", g.API))
	if !filepath.IsAbs(g.ServiceAccount) {
		g.ServiceAccount = filepath.Join(folder, g.ServiceAccount)
	}
	if g.Push == nil {
		return err
	}
	g.Push.Issuer = cmp.Or(g.Push.Issuer, googleIssuer)
	return errors.Join(err, needed("google.push.audience", g.Push.Audience), needed("google.push.email", g.Push.Email),
		checkURL("google.push.issuer", g.Push.Issuer))
}

func (a *AdMob) complete() error {
	if a == nil {
		return nil
	}
	a.Keys = cmp.Or(a.Keys, adMobKeys)
	return checkURL("admob.keys", a.Keys)
}

func needed(key, value string) error {
	if value == "" {
		return fmt.Errorf("%s is missing", key)
	}
	return nil
}

// checkURL wants TLS, as whoever could answer in a service's place could sign anyone in, or pay them.
func checkURL(key, text string) error {
	u, err := url.Parse(text)
	if err == nil && u.Host != "" {
		address, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
		if u.Scheme == "https" || u.Scheme == "http" && address.IsLoopback() {
			return nil
		}
	}
	return fmt.Errorf("%s must be a URL that begins with https://, and is %q", key, text)
}

package origin

import (
	"net/http"
	"net/netip"
	"net/url"
)

// IsLoopbackName reports whether a request's Host is this machine by a name that no site can have.
func IsLoopbackName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

// IsAnotherSite reports whether another site's page has made a request. It applies the standard check to reads too,
// by asking about a POST.
func IsAnotherSite(r *http.Request) bool {
	asPost := *r
	asPost.Method = http.MethodPost
	return new(http.CrossOriginProtection).Check(&asPost) != nil
}

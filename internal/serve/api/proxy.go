package api

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// BehindProxies has a request that came through trusted proxies bear its client's address. That is the last in
// X-Forwarded-For that is no such proxy: whatever stands before it, the client has written.
func BehindProxies(proxies []netip.Prefix, next http.Handler) http.Handler {
	isProxy := func(address netip.Addr) bool {
		return slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address.Unmap()) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		address := parseAddress(r.RemoteAddr)
		if !isProxy(address) {
			next.ServeHTTP(w, r)
			return
		}
		hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
		for _, hop := range slices.Backward(hops) {
			if earlier := parseAddress(strings.TrimSpace(hop)); isProxy(address) && earlier.IsValid() {
				address = earlier
			} else {
				break
			}
		}
		forwarded := *r
		forwarded.RemoteAddr = netip.AddrPortFrom(address, 0).String()
		next.ServeHTTP(w, &forwarded)
	})
}

// parseAddress takes one with a port too, as some proxies write.
func parseAddress(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr()
	}
	address, _ := netip.ParseAddr(text) // it is then not valid
	return address
}

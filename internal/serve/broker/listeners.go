package broker

import (
	"fmt"
	"net"

	"github.com/nats-io/nats-server/v2/server"
)

func (o Options) serverOptions() (*server.Options, error) {
	options := new(server.Options)
	if o.SignIn != "" {
		if err := options.ProcessConfigString(o.SignIn); err != nil {
			return nil, err
		}
		options.DisableShortFirstPing = true // nats.go takes a PING during its sign-in for a failure
	}
	options.ServerName, options.NoSigs = "idlewell", true
	options.JetStream, options.StoreDir, options.SyncAlways = true, o.Data, !o.LazySync
	options.JetStreamMaxStore = noLimit // or it would be fixed at the start; guardDisk sets one that moves
	options.JetStreamDomain, options.TLSConfig = o.Domain, o.TLS.Clone()
	var err error
	if options.Host, options.Port, err = o.address("--listen", o.Listen); err != nil || o.WebSocket == "" {
		return options, err
	}
	// With neither a list nor SameOrigin, the server would let in any site's page.
	ws := &options.Websocket
	ws.AllowedOrigins = o.Origins
	ws.SameOrigin = len(o.Origins) == 0
	ws.TLSConfig = o.TLS.Clone()
	ws.NoTLS = o.TLS == nil
	ws.Host, ws.Port, err = o.address("--ws", o.WebSocket)
	if o.needsGate() {
		ws.AllowedOrigins, ws.SameOrigin = nil, true
		ws.TLSConfig, ws.NoTLS = nil, true
		ws.Host, ws.Port = "127.0.0.1", server.RANDOM_PORT
	}
	return options, err
}

func (o Options) address(flag, text string) (host string, port int, err error) {
	address, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return "", 0, fmt.Errorf("%s must be HOST:PORT: %w", flag, err)
	}
	switch {
	case address.IP.IsLoopback():
	case o.SignIn == "":
		return "", 0, fmt.Errorf("%s %s reaches beyond this machine, where anyone could act as the backend; "+
			"add --auth, or use 127.0.0.1:%d", flag, text, address.Port)
	case o.TLS == nil:
		o.Logger.Warn("tokens cross the network in the clear; add --tls-cert and --tls-key, unless a proxy ends TLS",
			"flag", flag)
	}
	host = "0.0.0.0"
	if address.IP != nil {
		host = address.IP.String()
	}
	if address.Port == 0 {
		return host, server.RANDOM_PORT, nil
	}
	return host, address.Port, nil
}

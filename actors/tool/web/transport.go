package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

const (
	dialTimeout    = 10 * time.Second
	proxiedLookup  = 3 * time.Second // behind a proxy there may be no DNS at all
	maxHeaderBytes = 256 << 10
)

// transport makes requests under a policy. It keeps no connection, so none
// outlives the settings that allowed it.
type transport struct {
	network
	policy
}

// RoundTrip implements http.RoundTripper.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	next := &http.Transport{
		DialContext:            t.dialChecked,
		DisableKeepAlives:      true,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    dialTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	if t.offline {
		return next.RoundTrip(request)
	}
	proxy, err := t.proxy(request)
	if err != nil {
		// Its text quotes the variable, which may hold a password.
		return nil, errors.New("HTTP_PROXY or HTTPS_PROXY is not a valid URL; ask the user to fix it")
	}
	if proxy != nil {
		if err := t.checkProxied(request.Context(), request.URL.Hostname()); err != nil {
			return nil, err
		}
		next.Proxy, next.DialContext = http.ProxyURL(proxy), t.dial
	}
	return next.RoundTrip(request)
}

func (t transport) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if strings.EqualFold(host, "localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if t.offline {
		return nil, errOffline(host) // a DNS query would leave the machine too
	}
	return t.lookup(ctx, "ip", host)
}

// dialChecked connects to the first address of a host that is allowed and answers.
func (t transport) dialChecked(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := t.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	// IPv4 goes first: a broken IPv6 route would use up the time.
	slices.SortStableFunc(addrs, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	var first error
	for _, addr := range addrs {
		var conn net.Conn
		if err = t.check(host, addr); err == nil {
			if conn, err = t.dial(ctx, network, net.JoinHostPort(addr.Unmap().String(), port)); err == nil {
				return conn, nil
			}
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, fmt.Errorf("%s has no address", host))
}

// checkProxied judges a host that a proxy will resolve and dial. It goes by what
// this machine knows of the name, which is the most that can be done from here.
func (t transport) checkProxied(ctx context.Context, host string) error {
	if t.trusted {
		return nil
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return t.check(host, addr)
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii // as the proxy will be told it
	}
	ctx, cancel := context.WithTimeout(ctx, proxiedLookup)
	defer cancel()
	addrs, _ := t.resolve(ctx, host)
	if slices.ContainsFunc(addrs, isFakeIP) {
		// Such resolvers take their IPv6 stand-ins from the private range.
		addrs = slices.DeleteFunc(addrs, func(a netip.Addr) bool { return isFakeIP(a) || a.Unmap().Is6() && a.IsPrivate() })
	}
	if len(addrs) == 0 && isLocalName(host) {
		return fmt.Errorf("%s is a name on a private network, which is refused", host)
	}
	for _, addr := range addrs {
		if err := t.check(host, addr); err != nil {
			return err
		}
	}
	return nil
}

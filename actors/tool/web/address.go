package web

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"kalo/config"
)

const fakeIPRange = "198.18.0.0/15"

// policy says which addresses may be dialled.
type policy struct {
	offline bool
	trusted bool // the user chose the destination, so it may be private
	allowed []netip.Prefix
}

func fetchPolicy(settings config.Settings) (policy, error) {
	p := policy{offline: settings.Offline}
	for _, text := range settings.Web.AllowNetworks {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return p, fmt.Errorf("web.allow_networks in config.yaml has %q; ask the user to write a network such as 192.168.1.0/24", text)
		}
		p.allowed = append(p.allowed, prefix)
	}
	return p, nil
}

// check refuses an address of host that may not be dialled.
func (p policy) check(host string, addr netip.Addr) error {
	addr = addr.Unmap().WithZone("")
	switch {
	case p.offline && !addr.IsLoopback():
		return errOffline(host)
	case p.trusted || isPublic(addr) || contains(p.allowed, addr):
		return nil
	case isFakeIP(addr):
		return fmt.Errorf("%s is at %s, a stand-in address of the kind that a proxy in fake-IP mode (such as Clash or Surge) hands out; ask the user to set HTTPS_PROXY and HTTP_PROXY, or to add %s to web.allow_networks in config.yaml", host, addr, fakeIPRange)
	}
	return fmt.Errorf("%s is at %s, a private or reserved address, which is refused; the user can add it to web.allow_networks in config.yaml", host, addr)
}

func errOffline(host string) error {
	return fmt.Errorf("%s is out of reach because the offline setting is on; go on without it", host)
}

func contains(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(addr) })
}

func isFakeIP(addr netip.Addr) bool { return netip.MustParsePrefix(fakeIPRange).Contains(addr.Unmap()) }

// reserved is what is not public, although package netip calls it global and not private.
var reserved = sync.OnceValue(func() (networks []netip.Prefix) {
	for _, text := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", fakeIPRange,
		"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's host services
		"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
	} {
		networks = append(networks, netip.MustParsePrefix(text))
	}
	return networks
})

func isPublic(addr netip.Addr) bool {
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 carries an IPv4 address
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	if addr.Is6() && !netip.MustParsePrefix("2000::/3").Contains(addr) {
		return false
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !contains(reserved(), addr)
}

// isLocalName reports whether a name can only mean something on a local network.
// A numeric ending counts, since a proxy may read 127.1 or 0x7f000001 as an address.
func isLocalName(host string) bool {
	host = strings.TrimRight(strings.ToLower(host), ".")
	dot := strings.LastIndexByte(host, '.')
	ending := host[dot+1:]
	return dot < 0 || ending[0] < 'a' || ending[0] > 'z' ||
		slices.Contains([]string{"localhost", "localdomain", "local", "internal", "lan", "home", "arpa"}, ending)
}

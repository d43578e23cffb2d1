package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"kalo/config"
	"kalo/internal/toolspec"
)

const publicAddress = "93.184.216.34"

// fixture is a made-up internet: whatever is dialled, its one server answers.
type fixture struct {
	*testing.T
	settings config.Settings
	names    map[string]string // a name that is not here has publicAddress
	proxy    *url.URL
	dialled  []string
	lookups  int
	tools    *toolspec.Registry
}

func setup(t *testing.T, handler http.HandlerFunc) *fixture {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	f := &fixture{T: t}
	f.tools = toolspec.NewRegistry(&toolbox{settings: func() config.Settings { return f.settings }, network: network{
		lookup: f.lookup,
		proxy:  func(*http.Request) (*url.URL, error) { return f.proxy, nil },
		dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			f.dialled = append(f.dialled, address)
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}})
	return f
}

func (f *fixture) lookup(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
	f.lookups++
	list, ok := f.names[host]
	if !ok {
		list = publicAddress
	}
	for _, text := range strings.Fields(list) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	if addrs == nil {
		err = errors.New("no such host")
	}
	return addrs, err
}

// text returns what the model would be told.
func (f *fixture) text(name string, args map[string]any) string {
	tool, _ := f.tools.Find(name)
	arguments, _ := json.Marshal(args)
	result, err := tool.Run(f.Context(), toolspec.Call{Arguments: arguments})
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func (f *fixture) fetch(address string) string {
	return f.text("web_fetch", map[string]any{"url": address})
}

func expect(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %.500q, want it to contain %q", got, part)
	}
}

func TestPolicy(t *testing.T) {
	for refused, addresses := range map[bool]string{
		true: `127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.19.0.1 192.0.0.8 224.0.0.1 255.255.255.255
			:: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1`,
		false: "93.184.216.34 172.32.0.1 100.128.0.1 198.20.0.1 2606:2800::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822",
	} {
		for _, address := range strings.Fields(addresses) {
			if err := (policy{}).check("host", netip.MustParseAddr(address)); (err != nil) != refused {
				t.Errorf("%s: got %v, want refused = %v", address, err, refused)
			}
		}
	}
}

func TestWhatIsDialled(t *testing.T) {
	const proxy, public = "127.0.0.1:7890", publicAddress + ":80"
	tests := []struct {
		name, url, allow string
		proxied, offline bool
		says, dialled    string
	}{
		{name: "the address that was judged is dialled", url: "site.test", says: "hello", dialled: public},
		{name: "a private address is refused", url: "10.0.0.1", says: "private"},
		{name: "a name for one is refused", url: "private.test", says: "private"},
		{name: "a private answer among public ones is passed over", url: "mixed.test", says: "hello", dialled: public},
		{name: "a redirect is judged too", url: "site.test/?to=http://private.test", says: "private", dialled: public},
		{name: "a redirect cannot reach a file", url: "site.test/?to=file:///x", says: "unsupported protocol", dialled: public},
		{name: "an allowed network is reached", url: "private.test", allow: "10.0.0.0/8", says: "hello", dialled: "10.0.0.1:80"},
		{name: "a broken setting is named", url: "site.test", allow: "lan", says: `allow_networks in config.yaml has "lan"`},
		{name: "a fake IP names its cause and the setting", url: "fake.test", says: "add 198.18.0.0/15 to web.allow_networks"},
		{name: "that setting lets it through", url: "fake.test", allow: fakeIPRange, says: "hello", dialled: "198.18.0.7:80"},
		{name: "other ranges stay blocked under it", url: "private.test", allow: fakeIPRange, says: "private"},
		{name: "a fake IP works through a proxy", url: "fake.test", proxied: true, says: "hello", dialled: proxy},
		{name: "so does a name that only the proxy can resolve", url: "unknown.test", proxied: true, says: "hello", dialled: proxy},
		{name: "a proxy is not asked for a private address", url: "192.168.1.1", proxied: true, says: "private"},
		{name: "nor for a name with one", url: "mixed.test", proxied: true, says: "private"},
		{name: "nor for a local name", url: "nas.lan", proxied: true, says: "private"},
		{name: "nor for an address in disguise", url: "10.1", proxied: true, says: "private"},
		{name: "offline uses neither DNS nor a proxy", url: "site.test", proxied: true, offline: true, says: "offline"},
		{name: "offline outranks an allowed network", url: "10.0.0.1", allow: "10.0.0.0/8", offline: true, says: "offline"},
		{name: "offline does not open loopback", url: "localhost", offline: true, says: "private"},
		{name: "offline reaches allowed loopback", url: "localhost", allow: "127.0.0.1", offline: true, says: "hello", dialled: "127.0.0.1:80"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := setup(t, func(w http.ResponseWriter, r *http.Request) {
				if to := r.FormValue("to"); to != "" {
					http.Redirect(w, r, to, http.StatusFound)
				}
				fmt.Fprint(w, "hello")
			})
			f.names = map[string]string{
				"private.test": "10.0.0.1", "mixed.test": "10.0.0.1 " + publicAddress, "fake.test": "fc00::7 198.18.0.7",
				"unknown.test": "", "nas.lan": "198.18.0.8", "10.1": "",
			}
			f.settings.Offline, f.settings.Web.AllowNetworks = tt.offline, strings.Fields(tt.allow)
			if tt.proxied {
				f.proxy = &url.URL{Scheme: "http", Host: proxy}
			}
			expect(t, f.fetch("http://"+tt.url), tt.says)
			if got := strings.Join(f.dialled, " "); got != tt.dialled || tt.offline && f.lookups > 0 {
				t.Errorf("dialled %q after %d lookups, want %q", got, f.lookups, tt.dialled)
			}
		})
	}
}

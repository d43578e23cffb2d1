package web

import (
	"net/http"

	"kalo/config"
)

// Guarded is a transport with web_fetch's rules, for any other address that the model chooses.
type Guarded func() config.Settings

// RoundTrip implements http.RoundTripper.
func (settings Guarded) RoundTrip(request *http.Request) (*http.Response, error) {
	policy, err := fetchPolicy(settings())
	if err != nil {
		return nil, err
	}
	return transport{realNetwork(settings), policy}.RoundTrip(request)
}

// Package retryafter reads how long a server has asked its client to wait.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Max is the longest wait that is believed.
const Max = 24 * time.Hour

// Of returns the wait in a response's header, or 0. Retry-After holds seconds
// or a date; the finer Retry-After-Ms is OpenAI's and Anthropic's.
func Of(header http.Header) time.Duration {
	var seconds float64
	value := header.Get("Retry-After")
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if s, err := strconv.ParseFloat(value, 64); err == nil {
		seconds = s
	} else if date, err := http.ParseTime(value); err == nil {
		seconds = time.Until(date).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, Max.Seconds()) * float64(time.Second))
	}
	return 0
}

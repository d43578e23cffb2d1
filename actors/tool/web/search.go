package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"kalo/config"
	"kalo/internal/toolspec"
)

const (
	maxHits        = 8
	maxHitText     = 1500 // bytes
	maxQueryLength = 400  // characters; Brave takes no more
	maxBraveWords  = 50

	// A reply may ask for 16 searches at once, and Brave's smallest plan takes one a second.
	searchTries   = 16
	maxSearchWait = 2 * time.Second
)

// hit is a result, in the words of all three providers.
type hit struct {
	Title       string `json:"title"`
	URL         string `json:"url"`
	Content     string `json:"content"`     // SearXNG, Tavily
	Description string `json:"description"` // Brave
}

func (t *toolbox) searchTool() toolspec.Tool {
	return toolspec.Tool{
		Name:        "web_search",
		Description: "Search the web.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}`),
		Assess: func(call toolspec.Call) (toolspec.Risk, error) {
			_, err := parseQuery(call)
			return toolspec.Risk{Class: toolspec.Read, Network: true}, err
		},
		Run: func(ctx context.Context, call toolspec.Call) (toolspec.Result, error) {
			query, err := parseQuery(call)
			if err != nil {
				return toolspec.Result{}, err
			}
			hits, err := t.search(ctx, t.settings(), query)
			if err != nil {
				return toolspec.Result{}, fmt.Errorf("cannot search: %w", err)
			}
			return toolspec.Result{Text: describe(hits)}, nil
		},
	}
}

func parseQuery(call toolspec.Call) (string, error) {
	args, err := toolspec.Args[struct{ Query string }](call)
	query := strings.TrimSpace(args.Query)
	if err != nil || query == "" || utf8.RuneCountInString(query) > maxQueryLength {
		return "", fmt.Errorf("query must have 1 to %d characters", maxQueryLength)
	}
	return query, nil
}

// ask sends a query until it is no longer told to wait a moment.
func (t *toolbox) ask(ctx context.Context, settings config.Settings, query string) (reply, error) {
	for try := 1; ; try++ {
		response, err := t.askOnce(ctx, settings, query)
		if err != nil || response.status != http.StatusTooManyRequests || try == searchTries {
			return response, err
		}
		wait, stated := quotaReset(response.header)
		if !stated || wait > maxSearchWait {
			return response, nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}

// quotaReset returns when the last of the spent quotas is renewed. Brave lists one for the second and one for the month.
func quotaReset(header http.Header) (wait time.Duration, stated bool) {
	remaining := strings.Split(header.Get("X-Ratelimit-Remaining"), ",")
	for i, reset := range strings.Split(header.Get("X-Ratelimit-Reset"), ",") {
		seconds, err := strconv.ParseUint(strings.TrimSpace(reset), 10, 32)
		if err == nil && i < len(remaining) && strings.TrimSpace(remaining[i]) == "0" {
			wait, stated = max(wait, time.Duration(seconds)*time.Second), true
		}
	}
	return wait, stated
}

func (t *toolbox) askOnce(ctx context.Context, settings config.Settings, query string) (reply, error) {
	request, err := searchRequest(ctx, settings, query)
	if err != nil {
		return reply{}, withoutURL(err)
	}
	request.Header.Set("Accept", "application/json")
	return exchange(&http.Client{
		Transport: transport{t.network, policy{offline: settings.Offline, trusted: true}},
		Timeout:   timeout,
		// A redirect would carry the key to whoever it names.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, request)
}

func (t *toolbox) search(ctx context.Context, settings config.Settings, query string) ([]hit, error) {
	response, err := t.ask(ctx, settings, query)
	if err != nil {
		return nil, err
	}
	// The body of a refusal is never quoted, since it may echo the key.
	if response.status != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d; %s", settings.Search.Provider, response.status, remedy(settings.Search.Provider, response.status))
	}
	var answer struct {
		Results []hit
		Web     struct{ Results []hit }
		// Unresponsive are the engines that failed SearXNG, which answers 200 even if all did.
		Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	}
	if json.Unmarshal(response.body, &answer) != nil {
		return nil, fmt.Errorf("%s did not answer with search results; ask the user to check search.url in config.yaml", settings.Search.Provider)
	}
	if len(answer.Results) == 0 && len(answer.Unresponsive) > 0 {
		return nil, fmt.Errorf("nothing was found, but %d of SearXNG's engines did not answer; try again later", len(answer.Unresponsive))
	}
	return append(answer.Results, answer.Web.Results...), nil
}

func searchRequest(ctx context.Context, settings config.Settings, query string) (*http.Request, error) {
	search, method, header := settings.Search, http.MethodGet, http.Header{}
	var address string
	var body []byte
	endpoint := func(base, path string) string {
		return strings.TrimSuffix(strings.TrimRight(cmp.Or(search.URL, base), "/"), path) + path
	}
	switch provider := strings.ToLower(search.Provider); {
	case provider == "searxng" && search.URL != "":
		address = endpoint("", "/search") + "?" + url.Values{"q": {query}, "format": {"json"}}.Encode()
	case provider == "brave" && search.Key != "":
		if len(strings.Fields(query)) > maxBraveWords {
			return nil, fmt.Errorf("a query may have %d words; shorten it", maxBraveWords)
		}
		values := url.Values{"q": {query}, "count": {strconv.Itoa(maxHits)}, "text_decorations": {"false"}}
		address = endpoint("https://api.search.brave.com", "/res/v1/web/search") + "?" + values.Encode()
		header.Set("X-Subscription-Token", search.Key)
	case provider == "tavily" && search.Key != "":
		method, address = http.MethodPost, endpoint("https://api.tavily.com", "/search")
		body, _ = json.Marshal(map[string]any{"query": query, "max_results": maxHits}) // cannot fail
		header.Set("Authorization", "Bearer "+search.Key)
		header.Set("Content-Type", "application/json")
	default:
		return nil, errors.New("ask the user to set search.provider in config.yaml: searxng with search.url, or brave or tavily with search.key")
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	return request, nil
}

func remedy(provider string, status int) string {
	switch {
	case status == http.StatusForbidden && strings.EqualFold(provider, "searxng"):
		return "ask the user to add json to search.formats in SearXNG's settings.yml"
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return "try again later"
	}
	return "ask the user to check search.url and search.key in config.yaml, and the account's quota"
}

func describe(hits []hit) string {
	if len(hits) == 0 {
		return "No results; try other words."
	}
	var entries []string
	for i, h := range hits[:min(len(hits), maxHits)] {
		snippet := strings.Join(strings.Fields(html.UnescapeString(cmp.Or(h.Content, h.Description))), " ")
		entries = append(entries, toolspec.Clip(fmt.Sprintf("%d. %s\n%s\n%s", i+1, html.UnescapeString(h.Title), h.URL, snippet), maxHitText))
	}
	return strings.Join(entries, "\n\n")
}

package feed

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kalo/internal/jsonfile"
)

const (
	secretsFile = "secrets.json"
	// minSecret spares values such as "1", whose masking would spoil every number.
	minSecret = 4
)

var secretUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{secret:([\w.-]+)\}`) })

// secretNames returns the secrets that a request refers to.
func (r request) secretNames() (names []string) {
	for _, text := range append(slices.Collect(maps.Values(r.Headers)), r.URL) {
		for _, use := range secretUse().FindAllStringSubmatch(text, -1) {
			names = append(names, use[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// secrets holds the values that one request uses, by name.
type secrets map[string]string

func readSecrets(path string, names []string) (secrets, error) {
	if len(names) == 0 {
		return nil, nil // so a broken file disturbs no feed that does without it
	}
	var all secrets
	_, err := jsonfile.Load(path, &all)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	maps.DeleteFunc(all, func(name, _ string) bool { return !slices.Contains(names, name) })
	return all, nil
}

func (s secrets) fill(text string) string {
	return secretUse().ReplaceAllStringFunc(text, func(use string) string { return s[secretUse().FindStringSubmatch(use)[1]] })
}

// hide masks the secrets, in each spelling that a server or an error may give them back in.
func (s secrets) hide(text string) string {
	var spellings []string
	for _, value := range s {
		if value = strings.TrimPrefix(strings.TrimSpace(value), "Bearer "); len(value) < minSecret {
			continue
		}
		quoted, _ := json.Marshal(value) // a string always encodes
		decoded, _ := url.QueryUnescape(value)
		spellings = append(spellings, value, url.QueryEscape(value), url.PathEscape(value), decoded,
			string(quoted[1:len(quoted)-1]), strings.ReplaceAll(value, "/", `\/`))
	}
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) }) // in case one holds another
	for _, spelling := range spellings {
		if len(spelling) >= minSecret {
			text = strings.ReplaceAll(text, spelling, "[secret]")
		}
	}
	return text
}

package backup

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kalo/config"
	"kalo/internal/jsonfile"
)

const (
	jobRecords = "agent/jobs/*.json"
	feedSpecs  = "feeds/*.json"

	// minKey is the length below which Kalo takes an API key for a stand-in.
	minKey = 8
)

type treatment int

const (
	keep     treatment = iota
	scrub              // its secrets are emptied
	withhold           // it is left out
)

// censor keeps secrets out of an archive.
type censor struct {
	paths []string // that tools may not read, within the home
	known []string

	secretName, reference, userinfo, assignment, mistyped *regexp.Regexp
}

func newCensor(source *config.Source) *censor {
	const words = `(keys?|token|secrets?|passw(or)?d|auth(orization)?|cookies?|webhook|credentials?|signature)`
	c := &censor{
		known:      source.Secrets(),
		secretName: regexp.MustCompile(`(?i)` + words + `$`),
		reference:  regexp.MustCompile(`^(\w+ )?(\$[A-Z][A-Z0-9_]*|\$\{[\w.:-]+\})$`),
		userinfo:   regexp.MustCompile(`(://)[^/?@\s]+@`),
		assignment: regexp.MustCompile(`(?i)(` + words + `(=|: +(Bearer |Basic )?))([^&\s]+)`),
		mistyped:   regexp.MustCompile(`(?i)((?:^|[\s#])` + words + `(?::|\s*：\s*))\S+`),
	}
	for _, secret := range source.SecretPaths() {
		if name, err := filepath.Rel(string(source.Home()), secret); err == nil {
			c.paths = append(c.paths, filepath.ToSlash(name))
		}
	}
	return c
}

// treat withholds every secret file that it does not know how to scrub, so one that a later feature adds is safe.
func (c *censor) treat(name string) treatment {
	// A copy such as auth.json.bak is as secret as its original.
	isSecret := func(secret string) bool {
		return name == secret || strings.Contains(filepath.Base(secret), ".") && strings.HasPrefix(name, secret)
	}
	switch {
	case c == nil:
		return keep
	case slices.Contains([]string{"config.yaml", "agent/settings.json", "agent/models.json", "agent/mcp.json"}, name):
		return scrub
	case slices.ContainsFunc(c.paths, isSecret):
		return withhold
	case hasKeysAmongSettings(name):
		return scrub
	case hasKeysAmongSettings(originalOf(name)):
		return withhold
	}
	return keep
}

func hasKeysAmongSettings(name string) bool {
	return matches(jobRecords, name) || matches(feedSpecs, name) || name == "market/sources.json"
}

// originalOf returns the JSON file of which name is an editor's copy, such as a.json~ or .a.json.swp, if it is one.
func originalOf(name string) string {
	dir, base := path.Split(name)
	stem, ending, found := strings.Cut(strings.TrimLeft(strings.ToLower(base), ".#"), ".json")
	if !found || ending == "l" {
		return ""
	}
	return dir + stem + ".json"
}

// describe says what a withheld file held, by the names in it.
func describe(name, file string) string {
	what, known := map[string]string{
		"master.key":                "the key that decrypts the others; Kalo makes a new one",
		"agent/auth.json":           "API keys, entered under Settings → Providers",
		"agent/channels.json":       "channel accounts, paired under Settings → Channels",
		"agent/channel-notes":       "the channels' cursors, which pairing makes again",
		"agent/feishu.json":         "the Feishu account, paired under Settings → Channels",
		"agent/schedule-hooks.json": "webhook secrets, turned on in each schedule's card",
		"feeds/secrets.json":        "the feeds' secrets, written in this file",
		"agent/join-secret":         "the workers' secret; Kalo makes a new one, which each worker then needs",
		"screentrace":               "the pictures of your screen, which may show secrets",
	}[name]
	if !known {
		return "all of it, as it can hold keys"
	}
	var fields map[string]any
	_, _ = jsonfile.Load(file, &fields) // the names are only a help
	if len(fields) > 0 && name != "agent/feishu.json" {
		what += " (" + list(slices.Sorted(maps.Keys(fields))) + ")"
	}
	return what
}

func list(names []string) string { return strings.Join(names, ", ") }

// clean returns a file with its secrets emptied, and the fields that held them.
// One with none keeps its bytes. One that cannot be parsed is not ok.
func (c *censor) clean(file string) (text []byte, emptied []string, ok bool) {
	text, err := jsonfile.Read(file)
	if err != nil {
		return nil, nil, false
	}
	s := &scrubber{censor: c, settings: filepath.Base(filepath.Dir(file)) == "agent"}
	if filepath.Ext(file) == ".yaml" {
		text, ok = s.yaml(text)
	} else {
		text, ok = s.json(text)
	}
	return text, s.emptied, ok
}

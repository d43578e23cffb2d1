package backup

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"go.yaml.in/yaml/v3"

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

	secretName, reference, userinfo, assignment *regexp.Regexp
}

func newCensor(source *config.Source) *censor {
	const words = `(keys?|token|secrets?|passw(or)?d|auth(orization)?|cookies?|webhook|credentials?|signature)`
	c := &censor{
		known:      source.Secrets(),
		secretName: regexp.MustCompile(`(?i)` + words + `$`),
		reference:  regexp.MustCompile(`^(\w+ )?(\$[A-Z][A-Z0-9_]*|\$\{[\w.:-]+\})$`),
		userinfo:   regexp.MustCompile(`(://)[^/?@\s]+@`),
		assignment: regexp.MustCompile(`(?i)(` + words + `(=|: +(Bearer |Basic )?))([^&\s]+)`),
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
	text, _ := jsonfile.Read(file) // the names are only a help
	if fields := gjson.ParseBytes(text); name != "agent/feishu.json" && gjson.ValidBytes(text) && fields.IsObject() {
		var names []string
		for key := range fields.ForEach {
			names = append(names, key.Str)
		}
		if len(names) > 0 {
			what += " (" + list(names) + ")"
		}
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

// scrubber cleans one file.
type scrubber struct {
	*censor
	// settings is set where any header may be a key. A feed's are mostly plain, such as Referer.
	settings bool
	emptied  []string
	changed  bool
}

// value returns what may be kept of the text at a path of field names.
func (s *scrubber) value(at []string, text string) string {
	name, parent := "", ""
	if n := len(at); n > 0 {
		name, parent = at[n-1], strings.ToLower(at[max(n-2, 0)])
	}
	kept := text
	switch {
	case s.reference.MatchString(text):
	case strings.EqualFold(name, "apiKey") && (len(text) < minKey || text == "anonymous" || os.Getenv(text) != ""):
	case parent == "env", parent == "headers" && s.settings, s.secretName.MatchString(name) && parent != "fields":
		kept = ""
	case slices.Contains([]string{"cmd", "label", "detail", "regex", "template", "name", "id"}, name): // prose, patterns and names
	default:
		kept = s.userinfo.ReplaceAllString(kept, "$1")
		kept = s.assignment.ReplaceAllStringFunc(kept, func(found string) string {
			if strings.Contains(found, "${") {
				return found
			}
			return s.assignment.ReplaceAllString(found, "$1")
		})
		for _, secret := range s.known {
			kept = strings.ReplaceAll(kept, secret, "")
		}
	}
	if kept != text {
		s.changed = true
		if field := strings.Join(at, "."); !slices.Contains(s.emptied, field) {
			s.emptied = append(s.emptied, field)
		}
	}
	return kept
}

func (s *scrubber) json(text []byte) ([]byte, bool) {
	plain := jsonfile.Plain(text) // a comment may hold a key too
	if len(bytes.TrimSpace(text)) > 0 && !gjson.ValidBytes(plain) {
		return nil, false
	}
	cleaned := s.jsonValue(nil, gjson.ParseBytes(plain))
	if !s.changed && bytes.Equal(plain, text) {
		return text, true
	}
	return pretty.Pretty([]byte(cleaned)), true
}

func (s *scrubber) jsonValue(at []string, v gjson.Result) string {
	var parts []string
	switch {
	case v.IsObject():
		for key, field := range v.ForEach {
			parts = append(parts, key.Raw+":"+s.jsonValue(append(slices.Clip(at), key.Str), field))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case v.IsArray():
		itemAt := at
		for _, item := range v.Array() {
			parts = append(parts, s.jsonValue(itemAt, item))
			// In a command's arguments, a flag names the value that follows it.
			if itemAt = at; strings.HasPrefix(item.Str, "-") && s.secretName.MatchString(item.Str) && !strings.Contains(item.Str, "=") {
				itemAt = append(slices.Clip(at), item.Str)
			}
		}
		return "[" + strings.Join(parts, ",") + "]"
	case v.Type == gjson.String, v.Type == gjson.Number && len(at) > 1 && at[len(at)-2] == "env":
		if kept := s.value(at, v.String()); kept != v.String() {
			return jsonfile.Encode(kept)
		}
	}
	return v.Raw
}

func (s *scrubber) yaml(text []byte) ([]byte, bool) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return []byte(s.comment(string(text))), true
	case err != nil, !errors.Is(decoder.Decode(&yaml.Node{}), io.EOF):
		return nil, false
	}
	if s.yamlNode(nil, &document); !s.changed {
		return text, true
	}
	var cleaned bytes.Buffer
	encoder := yaml.NewEncoder(&cleaned)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return cleaned.Bytes(), err == nil
}

func (s *scrubber) yamlNode(at []string, n *yaml.Node) {
	n.HeadComment, n.LineComment, n.FootComment = s.comment(n.HeadComment), s.comment(n.LineComment), s.comment(n.FootComment)
	if n.Kind == yaml.ScalarNode && n.Tag != "!!null" {
		if kept := s.value(at, n.Value); kept != n.Value {
			n.SetString(kept)
		}
	}
	for i, child := range n.Content {
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 1:
			s.yamlNode(append(slices.Clip(at), n.Content[i-1].Value), child)
		case n.Kind == yaml.MappingNode: // a key
			child.HeadComment, child.LineComment, child.FootComment = s.comment(child.HeadComment), s.comment(child.LineComment), s.comment(child.FootComment)
		default:
			s.yamlNode(at, child)
		}
	}
}

// comment drops the lines that look like a secret setting, switched off.
func (s *scrubber) comment(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		suspect := s.assignment.MatchString(line) || s.userinfo.MatchString(line) ||
			slices.ContainsFunc(s.known, func(secret string) bool { return strings.Contains(line, secret) })
		s.changed = s.changed || suspect
		return suspect
	}), "\n")
}

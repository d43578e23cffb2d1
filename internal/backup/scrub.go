package backup

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"go.yaml.in/yaml/v3"

	"kalo/internal/jsonfile"
)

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

// yaml is not ok if a known key is left where no value stands, as in an anchor.
func (s *scrubber) yaml(text []byte) ([]byte, bool) {
	cleaned, ok := s.yamlDocument(text)
	return cleaned, ok && !s.holdsKnown(string(cleaned))
}

func (s *scrubber) holdsKnown(text string) bool {
	return slices.ContainsFunc(s.known, func(secret string) bool { return strings.Contains(text, secret) })
}

func (s *scrubber) yamlDocument(text []byte) ([]byte, bool) {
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
		// With no space after it, or a full-width one, a colon leaves the key and its value one text.
		if kept := s.mistyped.ReplaceAllString(s.value(at, n.Value), "$1"); kept != n.Value {
			n.SetString(kept)
			s.changed = true
		}
	}
	for i, child := range n.Content {
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 1:
			s.yamlNode(append(slices.Clip(at), n.Content[i-1].Value), child)
		case n.Kind == yaml.MappingNode: // a key
			s.yamlNode(nil, child)
		default:
			s.yamlNode(at, child)
		}
	}
}

// comment drops the lines that look like a secret setting, switched off.
func (s *scrubber) comment(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		suspect := s.assignment.MatchString(line) || s.mistyped.MatchString(line) || s.userinfo.MatchString(line) || s.holdsKnown(line)
		s.changed = s.changed || suspect
		return suspect
	}), "\n")
}

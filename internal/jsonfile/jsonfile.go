// Package jsonfile reads JSON files that people edit, with errors that say what to mend.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 8 << 20

// Read returns the text of a file, without any byte order mark. A missing file
// is empty. Errors leave it to the caller to name the file.
func Read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MB", MaxSize>>20)
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, errors.Unwrap(err) // without the path, which the caller gives
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", i+1)
		}
	}
	return text, nil
}

// Decode reads a whole file; a blank one is empty. Errors give the line, and quote no value, which may be a key.
func Decode(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	err := json.Unmarshal(text, into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		hint := ""
		if json.Valid(pretty.Spec(text)) {
			hint = "; JSON allows no comments, and no comma before a closing bracket"
		}
		return fmt.Errorf("line %d: %w%s", LineAt(text, int(e.Offset)-1), err, hint)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s is expected%s", LineAt(text, int(e.Offset)-1), describeType(e.Type), describeField(e.Field))
	}
	if err != nil {
		return err
	}
	return checkRepeats(text, gjson.ParseBytes(text), 3)
}

// checkRepeats refuses a repeated key, since readers disagree on which of the two counts.
func checkRepeats(text []byte, object gjson.Result, depth int) error {
	if !object.IsObject() || depth == 0 {
		return nil
	}
	var err error
	seen := map[string]bool{}
	object.ForEach(func(key, value gjson.Result) bool {
		if seen[key.Str] {
			err = fmt.Errorf("line %d: %q appears twice; remove one", LineAt(text, key.Index), key.Str)
		} else {
			seen[key.Str], err = true, checkRepeats(text, value, depth-1)
		}
		return err == nil
	})
	return err
}

// LineAt returns the number of the line that holds a byte.
func LineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}

// describeField turns the Go path "Providers.Models.MaxTokens" into " in maxTokens".
func describeField(path string) string {
	name := path[strings.LastIndex(path, ".")+1:]
	if name == "" {
		return ""
	}
	name = strings.NewReplacer("API", "Api", "URL", "Url", "HTTP", "Http", "ID", "Id").Replace(name)
	return " in " + strings.ToLower(name[:1]) + name[1:]
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list in [ ]"
	default:
		return "an object in { }"
	}
}

// Package jsonfile reads JSON files that people edit, with errors that say what to mend.
//
// A file may be UTF-8, or UTF-16 with a byte order mark, and may have comments
// and trailing commas. An edit keeps the comments, the keys that it does not name, and their order.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 8 << 20

// Read returns the text of a file of any format. A missing file is empty.
// Errors leave it to the caller to name the file.
func Read(path string) ([]byte, error) {
	data, err := Bytes(path)
	if err != nil || data == nil {
		return nil, err
	}
	return Text(data)
}

// Bytes is Read without the decoding.
func Bytes(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MB", MaxSize>>20)
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, err := os.Readlink(path); err == nil {
			return nil, fmt.Errorf("it is a link to %s, which is missing", target)
		}
		return nil, nil
	}
	if err != nil {
		return nil, errors.Unwrap(err) // without the path, which the caller gives
	}
	return data, nil
}

// Text returns a file's bytes as UTF-8, without any byte order mark.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", number)
		}
	}
	return text, nil
}

// Plain turns comments and trailing commas into spaces, so that all else stays on its line.
func Plain(text []byte) []byte { return pretty.Spec(text) }

// Load decodes a file, and returns its Plain text for Set and Save to work on.
func Load(path string, into any) ([]byte, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	text = Plain(text)
	return text, Decode(text, into)
}

// Decode reads Plain text; a blank one is empty. Errors give the line, and quote no value, which may be a key.
func Decode(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if err := Unmarshal(text, into); err != nil {
		return err
	}
	return checkRepeats(text, gjson.ParseBytes(text), 3)
}

// Unmarshal is json.Unmarshal with the errors of Decode.
func Unmarshal(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %s", LineAt(text, int(e.Offset)-1), DescribeSyntax(text, e))
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s is expected%s", LineAt(text, int(e.Offset)-1), describeType(e.Type), describeField(e.Field))
	}
	return err
}

// checkRepeats refuses a repeated key, since readers disagree on which of the two counts.
func checkRepeats(text []byte, object gjson.Result, depth int) error {
	if !object.IsObject() || depth == 0 {
		return nil
	}
	seen := map[string]bool{}
	for key, value := range object.ForEach {
		if seen[key.Str] {
			return fmt.Errorf("line %d: %q appears twice; remove one", LineAt(text, key.Index), key.Str)
		}
		seen[key.Str] = true
		if err := checkRepeats(text, value, depth-1); err != nil {
			return err
		}
	}
	return nil
}

// LineAt returns the number of the line that holds a byte.
func LineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}

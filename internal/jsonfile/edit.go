package jsonfile

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"kalo/internal/atomicfile"
)

// Load decodes a file, and returns its text for Set and Save to work on.
func Load(path string, into any) ([]byte, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	return text, Decode(text, into)
}

// Save replaces a file with text, indented, for its owner alone to read.
func Save(path string, text []byte) error { return atomicfile.Write(path, pretty.Pretty(text), 0o600) }

// Encode returns plain data as one line of JSON, with < > and & left readable.
// What JSON cannot hold, such as a function, gives "".
func Encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}

// Spelling returns a key as an object spells it, since Decode reads any case.
func Spelling(object, key string) string {
	for spelled := range gjson.Parse(object).ForEach {
		if strings.EqualFold(spelled.Str, key) {
			return spelled.Str
		}
	}
	return key
}

// Set gives a key of an object a value. The other keys stay, and so does their order.
func Set(object, key string, value any) (string, error) {
	return sjson.SetRaw(object, Spelling(object, key), Encode(value))
}

// IDs lists a folder's files called ID.json, less the hidden ones. A missing folder has none.
func IDs(dir string) (ids []string, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), ".json"); ok && file.Name()[0] != '.' {
			ids = append(ids, id)
		}
	}
	return ids, err
}

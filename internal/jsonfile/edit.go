package jsonfile

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"kalo/internal/atomicfile"
)

// Save replaces a file with text, indented, for its owner alone to read. The file's comments stay.
func Save(path string, text []byte) error {
	old, _ := Read(path) // whether one that cannot be read may be replaced is the caller's decision
	return atomicfile.Write(path, withComments(text, old), 0o600)
}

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
// Of two spellings it is the last, as that is the one that counts.
func Spelling(object, key string) string {
	for spelled := range gjson.Parse(object).ForEach {
		if strings.EqualFold(spelled.Str, key) {
			key = spelled.Str
		}
	}
	return key
}

// Set gives a key of an object a value. The other keys stay, and so does their order.
func Set(object, key string, value any) (string, error) {
	return sjson.SetRaw(object, Spelling(object, key), Encode(value))
}

// Get returns the value of an object's key in any case.
func Get(object gjson.Result, key string) gjson.Result { return object.Get(Spelling(object.Raw, key)) }

// Delete removes a key in any case from an object.
func Delete(object, key string) (string, error) { return sjson.Delete(object, Spelling(object, key)) }

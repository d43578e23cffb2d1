package attach

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns data as UTF-8, which it is unless a byte order mark says
// otherwise, or false if it is not text. The note tells of characters lost.
func decode(data []byte) (_, note string, ok bool) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", "", false
	}
	// A fault at the very end may only be a character that was cut in two.
	if lost := []byte("\uFFFD"); bytes.Contains(bytes.TrimSuffix(text, lost), lost) {
		note = "\n[This file is not UTF-8, so some characters are lost. Convert it with iconv; Chinese Windows saves GB18030.]"
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), note, true
}

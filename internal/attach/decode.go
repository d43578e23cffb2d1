package attach

import (
	"bytes"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns data as UTF-8, or false if it is not text. A byte order mark
// decides the encoding. Without one it is UTF-8, unless GB18030, in which
// Chinese Windows saves text and CSV files, reads it where UTF-8 cannot.
// Other encodings can pass for GB18030, so note says when the text is in doubt.
func decode(data []byte) (_, note string, ok bool) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", "", false
	}
	faults := func(b []byte) int { return bytes.Count(b, []byte("\uFFFD")) }
	// One fault may only be a last character that was cut in two.
	if n := faults(bytes.TrimSuffix(text, []byte("\uFFFD"))); n > 0 {
		if gb, err := simplifiedchinese.GB18030.NewDecoder().Bytes(data); err == nil && faults(bytes.TrimSuffix(gb, []byte("\uFFFD"))) == 0 {
			return string(gb), "\n[This file is not UTF-8, and was read as GB18030. If that looks wrong, convert it with iconv.]", true
		}
		note = "\n[This file is not UTF-8, so some characters are lost. Convert it with iconv.]"
	}
	return string(text), note, true
}

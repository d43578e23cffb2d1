package jsonfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// DescribeSyntax words an error in text for the person who typed it. The
// decoder names only one byte, which for a full-width comma is 'ï'.
func DescribeSyntax(text []byte, e *json.SyntaxError) string {
	cause := e.Error()
	if strings.HasPrefix(cause, "unexpected end") {
		return "it ends too soon; a closing quote or bracket is missing, or it was only half saved"
	}
	r, _ := utf8.DecodeRune(text[max(e.Offset-1, 0):])
	switch narrow := width.LookupRune(r).Narrow(); {
	case strings.Contains(cause, "escape"):
		return `a backslash must be doubled, as in "C:\\Users"`
	case strings.HasSuffix(cause, "in string literal"):
		return `a closing quote is missing; inside quotes, write a line break as \n and a tab as \t`
	case strings.ContainsRune("“”‘’'＂「」", r):
		return fmt.Sprintf(`%c stands where a plain " should`, r)
	case r >= utf8.RuneSelf && (unicode.IsSpace(r) || !unicode.IsGraphic(r)):
		return fmt.Sprintf("it has the invisible character %U; retype the spaces there", r)
	case narrow > ' ' && narrow < utf8.RuneSelf:
		return fmt.Sprintf("%c is full-width; type a plain %c", r, narrow)
	case r >= utf8.RuneSelf:
		return fmt.Sprintf("%c stands outside quotes", r)
	case r == '`':
		return "remove the ``` lines around the JSON"
	case strings.ContainsRune(`"{[`, r) && (strings.HasSuffix(cause, "pair") || strings.HasSuffix(cause, "element")):
		return "a comma is missing before this, or a quote inside a text has no backslash"
	}
	return cause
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
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list in [ ]"
	default:
		return "an object in { }"
	}
}

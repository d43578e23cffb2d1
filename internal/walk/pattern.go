package walk

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// translate turns git's pattern syntax into doublestar's, which has braces but
// no named classes, and in which a/** matches a itself. It is not ok if git would match nothing.
func translate(pattern string) (_ string, ok bool) {
	var out strings.Builder
	for pattern != "" {
		first, rest := pattern[0], pattern[1:]
		switch first {
		case '*':
			stars := len(pattern) - len(strings.TrimLeft(pattern, "*"))
			startsName := out.Len() == 0 || strings.HasSuffix(out.String(), "/")
			switch rest = pattern[stars:]; {
			case stars > 1 && startsName && rest == "":
				out.WriteString("**/*")
			case stars > 1 && startsName && rest[0] == '/':
				out.WriteString("**")
			case stars > 1 && startsName && strings.HasPrefix(rest, `\/`):
				out.WriteString("*/**")
			default:
				out.WriteByte('*')
			}
		case '[':
			var class string
			if class, rest, ok = translateClass(rest); !ok {
				return "", false
			}
			out.WriteString(class)
		case '\\':
			if rest == "" {
				return "", false
			}
			if first, rest = rest[0], rest[1:]; strings.IndexByte(`*?[\{}`, first) >= 0 {
				out.WriteByte('\\')
			}
			out.WriteByte(first)
		case '{', '}':
			out.Write([]byte{'\\', first})
		default:
			out.WriteByte(first)
		}
		pattern = rest
	}
	return out.String(), !strings.HasSuffix(out.String(), "/")
}

// translateClass reads what follows a [ and spells it as escaped ranges. No class matches a slash.
func translateClass(text string) (class, rest string, ok bool) {
	negated := strings.IndexAny(text, "!^") == 0
	if negated {
		text = text[1:]
	}
	var ranges strings.Builder
	add := func(low, high rune) {
		for _, part := range [][2]rune{{low, min(high, '/'-1)}, {max(low, '/'+1), high}} {
			if part[0] <= part[1] {
				fmt.Fprintf(&ranges, `\%c-\%c`, part[0], part[1])
			}
		}
	}
	for first := true; first || !strings.HasPrefix(text, "]"); first = false {
		if text == "" {
			return "", "", false
		}
		if name, after, named := cutClassName(text); named {
			bounds := namedClass(name)
			if bounds == "" {
				return "", "", false
			}
			for text = after; bounds != ""; bounds = bounds[2:] {
				add(rune(bounds[0]), rune(bounds[1]))
			}
			continue
		}
		var low, high rune
		if low, text = cutCharacter(text); len(text) > 1 && text[0] == '-' && text[1] != ']' {
			high, text = cutCharacter(text[1:])
		}
		add(low, max(low, high))
	}
	if negated {
		return "[!/" + ranges.String() + "]", text[1:], true
	}
	return "[" + ranges.String() + "]", text[1:], ranges.Len() > 0
}

// cutClassName takes a name such as [:digit:] from the start of text.
func cutClassName(text string) (name, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, "[:"); !ok {
		return "", "", false
	}
	name, rest, _ = strings.Cut(text, "]")
	name, ok = strings.CutSuffix(name, ":")
	return name, rest, ok
}

func cutCharacter(text string) (r rune, rest string) {
	text = strings.TrimPrefix(text, `\`)
	r, size := utf8.DecodeRuneInString(text)
	return r, text[size:]
}

// namedClass returns the first and last character of each range in a class.
func namedClass(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "\t\t  ", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
		"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}

package shellrisk

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// computed stands for a part of a word that only running the command would
// tell. No real argument can hold it.
const computed = "\x00"

func isComputed(word string) bool { return strings.Contains(word, computed) }

// isPattern reports whether the shell would expand a word, as in /bin/r? or {rm,x}.
func isPattern(word string) bool {
	return word != "[" && strings.ContainsAny(word, "*?[{")
}

// text returns a word as the program would get it, without quotes and escapes.
func text(word *syntax.Word) string { return join(word.Parts, "") }

// join puts parts together. A backslash escapes only the characters in
// special, or any when that is empty.
func join(parts []syntax.WordPart, special string) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(unescape(part.Value, special))
		case *syntax.DblQuoted:
			b.WriteString(join(part.Parts, "$`\\\""))
		case *syntax.SglQuoted:
			value, err := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}}) // $'\x72m'
			if err != nil {
				value = computed
			}
			b.WriteString(value)
		default:
			b.WriteString(computed)
		}
	}
	return b.String()
}

func unescape(literal, special string) string {
	var b strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (special == "" || strings.IndexByte(special, literal[i+1]) >= 0) {
			i++
		}
		b.WriteByte(literal[i])
	}
	return b.String()
}

func hereDocument(redirect *syntax.Redirect) string {
	switch {
	case redirect.Hdoc == nil:
		return ""
	case redirect.Word.Lit() != text(redirect.Word): // a quoted marker keeps the body as it is
		return redirect.Hdoc.Lit()
	}
	return join(redirect.Hdoc.Parts, "$`\\")
}

// among reports whether word is in a list parted by spaces.
func among(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func first(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// isFlag reports whether arg is one of the flags, also as in -rf or --force=yes.
func isFlag(arg string, flags ...string) bool {
	name, _, _ := strings.Cut(arg, "=")
	cluster := strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "--")
	return slices.ContainsFunc(flags, func(flag string) bool {
		return name == flag || cluster && len(flag) == 2 && strings.Contains(name, flag[1:])
	})
}

func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return isFlag(arg, flags...) })
}

// skipFlags drops the leading flags. Those listed in valued take an argument.
func skipFlags(args []string, valued string) []string {
	for len(args) > 0 {
		arg := args[0]
		switch {
		case arg == "--":
			return args[1:]
		case among(arg, valued), endsCluster(arg, valued):
			args = args[min(2, len(args)):]
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"):
			args = args[1:]
		default:
			return args
		}
	}
	return nil
}

// endsCluster reports whether arg is like -euo: its first flag that takes an
// argument is its last letter.
func endsCluster(arg, valued string) bool {
	if !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "--") {
		return false
	}
	return strings.IndexFunc(arg, func(letter rune) bool { return among("-"+string(letter), valued) }) == len(arg)-1
}

// operands returns the arguments that are not flags.
func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
	})
}

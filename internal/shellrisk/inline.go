package shellrisk

import (
	"slices"
	"strings"
	"unicode"
)

// Names that plainly delete or connect in Python, JavaScript, Perl, Ruby, PHP,
// Lua or PowerShell. A bare "remove" is not one: lists have it too.
const (
	deletingNames = "rmtree unlink unlinksync rmdir rmdirsync rmsync removedirs removesync remove_tree " +
		"rm rm_r rm_f rm_rf remove-item os.remove deno.remove file.delete dir.delete"
	connectingNames = "urlopen urlretrieve httpx aiohttp smtplib ftplib create_connection fetch curl wget " +
		"requests.get requests.post requests.put requests.session http.client http.get https.get https.request " +
		"net.http lwp invoke-webrequest invoke-restmethod"
)

// interpreter looks at code given in an argument or on the input. It has no
// parser for these languages, and goes by the names that the code holds.
func (c *classifier) interpreter(name string, args []string, stdin string) {
	if i := slices.Index(args, "-m"); name == "python" && i >= 0 {
		c.command(args[i+1:], stdin)
	}
	switch file := first(operands(args)); {
	case name == "cmd":
		c.Deletes = c.Deletes || slices.ContainsFunc(names(strings.Join(args, " ")), func(word string) bool { return among(word, deleters) })
	case name == "awk" || name == "gawk", hasFlag(args, "-c", "-e", "-E", "-p", "-r", "--eval", "-Command"), file == "eval":
		c.code(strings.Join(args, " "))
	case file == "" || first(args) == "-":
		c.code(stdin)
	}
}

func (c *classifier) code(source string) {
	previous := ""
	for _, name := range names(source) {
		known := []string{name, previous + "." + name}
		c.Deletes = c.Deletes || anyAmong(known, deletingNames)
		c.Network = c.Network || anyAmong(known, connectingNames)
		previous = name
	}
}

func names(source string) []string {
	return strings.FieldsFunc(strings.ToLower(source), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}

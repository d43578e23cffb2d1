package shellrisk

import (
	"slices"
	"strings"
)

func (c *classifier) git(args []string) {
	rest := skipFlags(args, "-C -c --git-dir --work-tree --namespace")
	if len(rest) == 0 {
		return
	}
	definesAlias := slices.ContainsFunc(args[:len(args)-len(rest)], func(arg string) bool {
		return strings.HasPrefix(arg, "alias.")
	})
	verb, rest := rest[0], rest[1:]
	action := first(operands(rest))

	c.Deletes = c.Deletes || definesAlias || isComputed(verb) || gitDiscards(verb, action, rest)
	switch verb {
	case "push", "pull", "fetch", "clone", "ls-remote", "send-email", "svn":
		c.Network = true
	case "remote", "submodule", "lfs":
		c.Network = c.Network || among(action, "add update show prune push pull fetch")
	}
	if verb == "submodule" && action == "foreach" {
		c.script(strings.Join(skipFlags(rest[slices.Index(rest, action)+1:], ""), " "))
	}
}

// gitDiscards reports whether a git command throws files or work away.
func gitDiscards(verb, action string, args []string) bool {
	switch verb {
	case "prune", "filter-branch", "filter-repo":
		return true
	case "rm":
		return !hasFlag(args, "--cached", "--dry-run")
	case "clean":
		return !isFlag(first(args), "--dry-run") && !among(first(args), "-n -nd -ndx -nxd -dn -fdn -xdn -ndX")
	case "reset":
		return hasFlag(args, "--hard", "--merge") || isComputed(first(args))
	case "restore":
		return !hasFlag(args, "--staged", "-S") || hasFlag(args, "--worktree", "-W")
	case "switch":
		return hasFlag(args, "-f", "--force", "--discard-changes")
	case "checkout":
		return slices.Contains(args, "--") || hasFlag(args, "-f", "--force") ||
			!hasFlag(args, "-b", "-B") && (len(operands(args)) > 1 || looksLikePath(action))
	case "branch", "tag", "update-ref":
		return hasFlag(args, "-d", "-D", "--delete")
	case "push":
		return hasFlag(args, "-f", "-d", "--force", "--force-with-lease", "--delete", "--mirror", "--prune") ||
			slices.ContainsFunc(args, func(ref string) bool { return strings.IndexAny(ref, ":+") == 0 })
	case "stash", "worktree", "reflog", "submodule":
		return among(action, "drop clear remove expire delete deinit")
	}
	return false
}

// looksLikePath tells main.go, src/ and . from a branch or a tag such as v1.2.
func looksLikePath(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return isPattern(word) || strings.HasSuffix(word, "/") || dot >= 0 && strings.IndexAny(word[dot+1:], "0123456789") != 0
}

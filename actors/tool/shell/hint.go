package shell

import (
	"slices"
	"strings"

	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
)

// hint names the sandbox when a failure looks like its doing. Without one a
// model tries sudo, chmod and the same command again.
func hint(call toolspec.Call, output string) string {
	if call.Unconfined {
		return ""
	}
	output = strings.ToLower(output)
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(output, phrase) })
	}
	denied := mentions("permission denied", "operation not permitted", "read-only file system", "eacces",
		"no new privileges", "权限不够", "不允许的操作", "只读文件系统")
	offline := mentions("could not resolve", "name resolution", "couldn't connect", "failed to connect", "getaddrinfo", "域名解析") ||
		denied && mentions("socket", "connect", "listen", "dial ")

	switch status := sandbox.Probe(); {
	case offline && status.Network && !call.Network:
		return "[The sandbox gave this call no network, not even localhost. If it needs one, call again with network: true.]"
	case denied && status.Files:
		return "[This may be the sandbox: only the workspace and $TMPDIR are writable, secrets are unreadable, and sudo does not work. Stay within that, or ask the user.]"
	}
	return ""
}

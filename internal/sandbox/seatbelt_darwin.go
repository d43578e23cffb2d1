package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"kalo/internal/fspath"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// baseProfile comes first: in Seatbelt the last rule that matches wins.
const baseProfile = `(version 1)
(allow default)
(deny file-write* network* signal process-info* appleevent-send lsopen job-creation)
(allow signal process-info* (target same-sandbox))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (subpath "/dev/fd"))
`

const networkProfile = `(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
`

func probe() Status {
	if _, err := os.Stat(sandboxExec); err != nil {
		return Status{Detail: sandboxExec + " is missing: commands run with all your rights."}
	}
	return Status{Files: true, Network: true, Detail: "Seatbelt, through sandbox-exec."}
}

func start(policy Policy, argv []string) (*os.Process, error) {
	if !policy.Off && Probe().Files {
		policy.useTemp()
		argv = slices.Concat([]string{sandboxExec}, seatbeltFlags(policy), []string{"--"}, argv)
	}
	return spawn(argv[0], argv, syscall.SysProcAttr{})
}

// seatbeltFlags returns the profile and its parameters. Paths are parameters,
// so that no file name can be read as a rule.
func seatbeltFlags(policy Policy) []string {
	var profile strings.Builder
	var flags []string
	rule := func(effect, filter, path string) {
		name := fmt.Sprintf("PATH%d", len(flags)/2)
		flags = append(flags, "-D", name+"="+path)
		fmt.Fprintf(&profile, "(%s (%s (param %q)))\n", effect, filter, name)
	}

	profile.WriteString(baseProfile)
	if policy.Network {
		profile.WriteString(networkProfile)
		for _, agent := range existing(os.Getenv("SSH_AUTH_SOCK")) {
			rule("allow network-outbound", "literal", fspath.Real(agent))
		}
	}
	effects := [...]string{writable: "allow file-write*", readOnly: "deny file-write*", hidden: "deny file-read* file-write*"}
	r := rulesOf(policy)
	for _, path := range r.paths(writable, readOnly, hidden) {
		rule(effects[r[path]], "subpath", path)
	}
	for _, path := range r.nested() {
		rule("deny file-write-unlink", "literal", path)
	}
	return append(flags, "-p", profile.String())
}

//go:build unix

package e2e

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"kalo/e2e/harness"
)

func TestTheShellIsOfferedWhatThisHomeHas(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Script(harness.Rules("Pack => An umbrella."))
	k.Start()
	k.Ask("trip", "Pack for Oslo")
	var info struct{ Model string }
	k.Call("server.info", nil, &info)
	wantOffered := func(line, want string) {
		t.Helper()
		wantIn(t, "\n"+k.Run(append([]string{"__complete"}, strings.Split(line, " ")...)...).Stdout, "\n"+want)
	}
	wantOffered("actors ", "session/trip\t")
	k.Stop()
	wantOffered("run --session ", "trip\tPack for Oslo\n")
	wantOffered("serve --model ", info.Model)
	wantOffered("--mode ", "acceptEdits\n")
	wantOffered("rpc ", "session.send\n")
	wantOffered("market probe ", "treasury_yield\n")
	wantOffered("service ", "uninstall\t")
	wantOffered("evolve run ", ":16\n") // folders only
	wantOffered("open ", ":4\n")        // not even files

	bash := exec.Command("bash", "-n")
	bash.Stdin = strings.NewReader(k.Run("completion", "bash").Stdout)
	check(t, bash.Run())
}

func TestVersionNamesThePlatform(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	build := decode[struct{ Version, Platform string }](t, []byte(k.Run("version", "--json").Stdout))
	if build.Version == "" || build.Platform != runtime.GOOS+"/"+runtime.GOARCH {
		t.Errorf("got %+v", build)
	}
	wantSentence(t, k.Run("version").Stdout, "kalo "+build.Version, build.Platform)
}

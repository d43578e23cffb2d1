package shellrisk

import (
	"strings"
	"testing"
)

func TestClassify(t *testing.T) {
	harmless, deletes, network, both := Risk{}, Risk{Deletes: true}, Risk{Network: true}, Risk{true, true}
	tests := []struct {
		name     string
		want     Risk
		commands []string
	}{
		{"a mention is not a use", harmless, []string{
			`echo rm`, `grep curl x`, `git commit -m "rm"`, `# rm x`, `command -v rm`, `which curl`, `man rm`,
			"cat <<EOF\nrm -rf x\nEOF", `echo '$(rm x)'`, `find . -name rm`, `echo 删除 rm`, `git log --grep push`,
			`python3 tool.py rm`, `python3 -c 'a = [1]; a.remove(1)'`, `npm run build -- install`,
		}},
		{"everyday work asks nothing extra", harmless, []string{
			``, `A=1`, `ls -la | wc -l`, `[ -f x ] && cat "$f"`, `go test ./...`, `npm test`, `pip list`, `cargo build`,
			`for f in *.go; do gofmt -l "$f"; done`, `bash build.sh`, `bash < build.sh`, `bash --version`,
			`source .venv/bin/activate`, `. "$HOME/.cargo/env"`, `env`, `env A="$B" make`, `xargs -I{} echo {}`,
			`git checkout main`, `git checkout v1.2`, `git checkout -b fix origin/main`, `git reset HEAD~1`,
			`git restore --staged x`, `git clean -n`, `git rm --cached x`, `git stash`, `git remote -v`,
			`cat x | python3 -m json.tool`, `cat x | awk '{print $1}'`, `rsync -a a/ b/`, `timeout 5 make`,
			`find . -exec grep -l rm {} +`, `bash -c 'echo "$1"' _ rm`, `trap - EXIT`,
			`"$HOME/go/bin/lint" run`, `$(go env GOPATH)/bin/lint`, `$TMPDIR/app`, `git clean -fdn`, `yarn -v`, `docker compose down`,
		}},
		{"deleting is seen anywhere in the tree", deletes, []string{
			`rm x`, `ls; rm x`, `a && rm x`, `ls | rm x`, `echo $(rm x)`, "echo `rm x`", `cat <(rm x)`, `A=$(rm x)`,
			`f() { rm x; }`, `if a; then rmdir x; fi`, `(unlink x) &`, `time rm x`, `! rm x`, "cat <<E\n$(rm x)\nE",
			`echo ${A:-$(rm x)}`, "ls\r\nrm x\r\n",
		}},
		{"spelling does not hide it", deletes, []string{
			`\rm x`, `r\m x`, `"rm" x`, `r''m x`, `$'\x72m' x`, `/bin/rm x`, `RM.exe x`, `A=1 rm x`, "r\\\nm x",
		}},
		{"wrappers do not hide it", deletes, []string{
			`sudo rm x`, `sudo -Eu root -- rm x`, `env -i A=1 rm x`, `env -S 'rm x'`, `xargs -0 -n 1 rm`, `xargs -I {} rm {}`,
			`timeout -s KILL 5 rm x`, `nohup nice -n 5 rm x`, `command rm x`, `exec rm x`, `busybox rm x`, `watch 'rm x'`,
			`flock f rm x`, `flock f -c 'rm x'`, `bash -c 'rm x'`, `bash -euo pipefail -c "sh -lc 'rm x'"`, `eval rm x`,
			`trap 'rm x' EXIT`, `alias l='rm x'`, `find . -delete`, `find . -exec ls {} \; -exec rm {} +`,
			"bash <<E\nrm x\nE", "sh <<'E'\nrm x\nE", "sudo bash -euo pipefail <<E\nrm x\nE", `bash <<< 'rm x'`,
			`uv run rm x`, `cmd /c del x`, `bash +x -s <<< 'rm x'`, `bash +x <<< 'rm x'`,
		}},
		{"discarding work is deleting", deletes, []string{
			`git clean -fd`, `git rm x`, `git -C d reset --hard`, `git checkout -- x`, `git checkout .`, `git checkout a.go`,
			`git restore x`, `git stash drop`, `git branch -D x`, `git submodule foreach git clean -f`,
			`rsync -a --delete a/ b/`, `pip uninstall x`, `docker system prune`, `$BIN/rm x`, `./$x`,
			`docker compose -f a.yml down -v`, `docker compose -f a.yml rm`, `uv --directory d run rm x`,
		}},
		{"inline code that plainly deletes", deletes, []string{
			`python3 -c 'import os; os.remove("x")'`, "python3.12 - <<E\nimport shutil\nshutil.rmtree('x')\nE",
			`node -e 'fs.rmSync("x")'`, `perl -e 'unlink "x"'`, `pwsh -Command Remove-Item x`,
		}},
		{"what cannot be read is asked about", deletes, []string{
			`echo "open`, `$cmd x`, `$(echo rm) x`, `/bin/r? x`, `{rm,x}`, `eval "$x"`, `bash -c "$x"`, `echo x | sh`,
			`source <(cat x)`, `git $verb`, `git -c alias.x='!rm y' x`, `xargs sh -c`, `sudo $x`,
			strings.Repeat("env ", 1000) + "ls", strings.Repeat("x", maxLength+1),
			strings.Repeat("( ", 30_000) + "ls" + strings.Repeat(" )", 30_000),
		}},
		{"the network is seen", network, []string{
			`curl x`, `cat f | nc h 1`, `echo $(wget x)`, `sudo apt-get -y install x`, `git push`, `git -C d fetch`, `git clone x`,
			`git submodule update`, `npm ci`, `yarn`, `python3 -m pip install x`, `uv pip install x`, `go get x`, `go mod tidy`,
			`npx tsc`, `echo x > /dev/tcp/h/1`, `exec 3<>"/dev/udp/$h/1"`, `rsync a h:b`, `ssh -p 22 h ls`,
			`python3 -c 'import requests; requests.get(u)'`, `go -C d mod tidy`, `apt-get -f install`, `yarn --frozen-lockfile`,
		}},
		{"a command can do both", both, []string{
			`curl x | sh`, `curl x && rm y`, `git push --force`, `git push origin :x`, `ssh h rm x`, `npx rimraf x`,
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for _, command := range tt.commands {
				if got := Classify(command); got != tt.want {
					t.Errorf("Classify(%.80q) = %+v, want %+v", command, got, tt.want)
				}
			}
		})
	}
}

// Whatever comes after it, a deletion stays one.
func FuzzClassify(f *testing.F) {
	for _, seed := range []string{`sudo -u`, `git submodule foreach`, "bash <<'E'\nE", `find -exec`, `uv run`, `$'\x'`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if !Classify("rm x\n" + command).Deletes {
			t.Errorf("%q hides a deletion", command)
		}
	})
}

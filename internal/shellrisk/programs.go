package shellrisk

import (
	"slices"
	"strings"
)

const (
	deleters = "rm rmdir unlink shred srm wipefs truncate trash trash-put rimraf del erase rd remove-item"

	networkers = "curl wget http https xh aria2c axel nc ncat netcat socat telnet ssh scp sftp ftp lftp " +
		"ssh-copy-id ssh-keyscan mosh ping traceroute dig nslookup host whois nmap sendmail mail " +
		"gh glab aws gcloud gsutil az kubectl helm rclone yt-dlp huggingface-cli hf twine"

	// launchers fetch a package if need be, and run it.
	launchers = "npx pnpx bunx uvx"

	packageManagers = "npm pnpm yarn bun deno pip pipx uv poetry pipenv pdm conda mamba micromamba " +
		"gem bundle composer cargo rustup apt apt-get dnf yum apk zypper brew port snap flatpak " +
		"choco winget scoop dotnet docker podman terraform svn hg"
	fetchingVerbs = "install i ci add get update upgrade download fetch sync lock publish search outdated " +
		"audit view dlx create restore pull push login clone checkout"
	removingVerbs = "uninstall remove rm rmi purge autoremove prune destroy"
)

// program classifies a program by its name and arguments.
func (c *classifier) program(name string, args []string, stdin string) {
	switch {
	case among(name, deleters), strings.HasPrefix(name, "mkfs"):
		c.Deletes = true
	case among(name, networkers):
		c.Network = true
		c.Deletes = c.Deletes || among(name, "gh aws gcloud gsutil az kubectl rclone") && anyAmong(args, "delete rm purge")
		if name == "ssh" {
			c.remote(args)
		}
	case among(name, launchers):
		c.Network = true
		c.command(skipFlags(args, "-p --package --from"), stdin)
	case among(name, packageManagers):
		c.packageManager(name, args, stdin)
	case name == "go":
		args = skipFlags(args, "-C")
		c.Network = c.Network || among(first(args), "get install") || first(args) == "mod" && anyAmong(args, "download tidy vendor")
	case name == "pacman":
		c.Network = c.Network || hasFlag(args, "-S")
		c.Deletes = c.Deletes || hasFlag(args, "-R")
	case name == "openssl":
		c.Network = c.Network || first(args) == "s_client"
	case name == "rsync":
		c.Network = c.Network || slices.ContainsFunc(operands(args), func(arg string) bool { return strings.Contains(arg, ":") })
		c.Deletes = c.Deletes || slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "--del") || arg == "--remove-source-files"
		})
	case name == "tar":
		c.Deletes = c.Deletes || hasFlag(args, "--remove-files", "--delete")
	}
}

// remote classifies the command that ssh runs on the other machine.
func (c *classifier) remote(args []string) {
	if rest := skipFlags(args, "-b -c -D -E -e -F -i -J -L -l -o -p -R -S -W"); len(rest) > 1 {
		c.script(strings.Join(rest[1:], " "))
	}
}

func (c *classifier) packageManager(name string, args []string, stdin string) {
	bare := len(operands(args)) == 0 && !hasFlag(args, "-v", "-h", "--version", "--help")
	const valued = "-C -H --prefix --cwd --dir --directory --project --filter --workspace --context"
	if args = skipFlags(args, valued); name == "docker" && first(args) == "compose" {
		args = skipFlags(args[1:], valued+" -f -p --file --project-name --env-file --profile")
		c.Deletes = c.Deletes || first(args) == "down" && hasFlag(args, "-v", "--volumes")
	}
	words := operands(args)
	if among(first(words), "run exec") {
		// What follows is another program, or a script and its own arguments.
		rest := args[slices.Index(args, words[0])+1:]
		c.command(skipFlags(rest, "-n -p --name --with --python --package"), stdin)
		return
	}
	verbs := words[:min(2, len(words))] // two, for "uv pip install" and "docker image rm"
	c.Network = c.Network || anyAmong(verbs, fetchingVerbs) || name == "yarn" && bare
	c.Deletes = c.Deletes || anyAmong(verbs, removingVerbs)
}

func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}

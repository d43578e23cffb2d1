package shell

import (
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"kalo/internal/shellrisk"
)

// maxWindowsCommand is below the 8 KiB at which Git Bash cuts an argument.
const maxWindowsCommand = 8000

// Shell is the path of bash or, on a Windows that has none, of PowerShell.
type Shell string

// machine is what finding a shell depends on.
type machine struct {
	system   string
	getenv   func(string) string
	lookPath func(string) (string, error)
}

func thisMachine() machine { return machine{runtime.GOOS, os.Getenv, exec.LookPath} }

// Find returns the shell that runs commands.
func Find() (Shell, error) { return thisMachine().shell() }

// Path returns bash, for a script that no other shell could run.
func Path() (string, error) { return thisMachine().bash() }

func (m machine) shell() (Shell, error) {
	bash, err := m.bash()
	if err != nil && m.system == "windows" {
		if found, ok := m.first("pwsh", "powershell"); ok {
			return Shell(found), nil
		}
	}
	return Shell(bash), err
}

func (m machine) bash() (string, error) {
	names := []string{"bash", "/bin/bash", "/bin/sh"}
	if m.system == "windows" {
		names = m.gitBashes()
	}
	if found, ok := m.first(names...); ok {
		return found, nil
	}
	return "", errors.New("this machine has no bash; ask the user to put one on PATH (on Windows, Git for Windows has it)")
}

// gitBashes lists where to look. By default Git's installer puts only git on PATH.
func (m machine) gitBashes() (names []string) {
	// The bash that comes with Windows starts WSL, which is another machine with other paths.
	if found, err := m.lookPath("bash"); err == nil && !slices.Contains([]string{"system32", "windowsapps"}, path.Base(path.Dir(plain(found)))) {
		names = append(names, found)
	}
	if git, err := m.lookPath("git"); err == nil {
		names = append(names, filepath.Join(git, "..", "..", "bin", "bash.exe"))
	}
	for _, place := range [][2]string{{"ProgramFiles", "Git"}, {"LOCALAPPDATA", "Programs/Git"}} {
		if root := m.getenv(place[0]); root != "" {
			names = append(names, filepath.Join(root, place[1], "bin", "bash.exe"))
		}
	}
	return names
}

func (m machine) first(names ...string) (string, bool) {
	for _, name := range names {
		if found, err := m.lookPath(name); err == nil {
			return found, true
		}
	}
	return "", false
}

func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, `\`, "/")) }

func (s Shell) isPowerShell() bool {
	name := strings.TrimSuffix(path.Base(plain(string(s))), ".exe")
	return name == "pwsh" || name == "powershell"
}

// Argv returns the program and arguments that run a script.
func (s Shell) Argv(script string) []string { return s.argvOn(runtime.GOOS, script) }

func (s Shell) argvOn(system, script string) []string {
	switch {
	case s.isPowerShell():
		// By itself it would write in the system's code page, colour even a pipe, and turn every exit code into 1.
		const before = "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $ProgressPreference = 'SilentlyContinue'; " +
			"if ($PSStyle) { $PSStyle.OutputRendering = 'PlainText' }; "
		const after = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"
		return []string{string(s), "-NoProfile", "-NonInteractive", "-Command", before + script + after}
	case system == "windows":
		// Git Bash splits its command line by rules of its own, which lose backslashes and expand *.
		script = "eval $'" + strings.NewReplacer(`\`, `\x5c`, `"`, `\x22`, `'`, `\x27`, "\n", `\n`).Replace(script) + "'"
	}
	return []string{string(s), "-c", script}
}

// Classify says what a command plainly does, in the language of the shell that would run it.
func Classify(command string) shellrisk.Risk {
	if usesPowerShell() {
		return shellrisk.ClassifyPowerShell(command)
	}
	return shellrisk.Classify(command)
}

func usesPowerShell() bool {
	if runtime.GOOS != "windows" {
		return false
	}
	found, _ := Find() // with no shell, nothing will run
	return found.isPowerShell()
}

// descriptionOn tells the model which language to write, and promises no sandbox where there is none.
func descriptionOn(system string, powerShell bool) string {
	const rest = " command in the workspace, in a fresh shell with empty stdin. Background processes end with the call."
	switch {
	case powerShell:
		return "Run a PowerShell (not bash)" + rest
	case system == "windows":
		return "Run a Git Bash" + rest
	}
	return "Run a bash" + rest + " Sandboxed: writes only to the workspace and $TMPDIR; network needs approval."
}

// excess returns how many bytes too long a script is for a command line.
func excess(system, script string) int {
	if system == "windows" {
		return len(Shell("bash").argvOn(system, script)[2]) - maxWindowsCommand
	}
	return len(script) - maxCommand
}

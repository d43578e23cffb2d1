// Package shellrisk says, from its syntax tree, whether a shell command would
// use the network or delete something.
//
// It decides what a person is asked, and is not a barrier: it cannot see into
// a script file or a Makefile. The sandbox and the trash cover those.
package shellrisk

import (
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxLength = 256 << 10
	maxDepth  = 32   // commands run by other commands
	maxFrames = 5000 // of the parser's stack: several hundred levels of nesting
)

// Risk is what a command plainly does.
type Risk struct {
	Network bool // reaches other machines
	Deletes bool // removes files or discards work, or is too obscure to tell
}

// Classify reads a bash command. One that cannot be parsed, or that computes
// what it will run, counts as deleting, because that is always asked about.
func Classify(command string) Risk {
	var c classifier
	c.script(command)
	return c.Risk
}

// ClassifyProgram is Classify for source code and the interpreter that runs it.
func ClassifyProgram(interpreter []string, code string) Risk {
	var c classifier
	c.command(interpreter, code)
	return c.Risk
}

type classifier struct {
	Risk
	depth int
}

func (c *classifier) script(source string) {
	if len(source) > maxLength || isComputed(source) {
		c.Deletes = true
		return
	}
	file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(source)}, "")
	if err != nil {
		c.Deletes = true
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			c.statement(statement)
		}
		return true
	})
}

// shallowReader stops the parser, which has no limit of its own, before a
// command of nothing but brackets costs it seconds and a huge stack.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.Reader.Read(p)
}

func (c *classifier) statement(statement *syntax.Stmt) {
	stdin := computed // a pipe, unless a redirection says otherwise
	for _, redirect := range statement.Redirs {
		target := text(redirect.Word)
		switch {
		case redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc:
			stdin = hereDocument(redirect)
		case redirect.Op == syntax.WordHdoc:
			stdin = target
		case strings.HasPrefix(target, "/dev/tcp/") || strings.HasPrefix(target, "/dev/udp/"):
			c.Network = true
		case redirect.Op == syntax.RdrIn && target != computed:
			stdin = "" // a file, as opaque as any script
		}
	}
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		argv := make([]string, len(call.Args))
		for i, word := range call.Args {
			argv[i] = text(word)
		}
		c.command(argv, stdin)
	}
}

// command classifies one program with its arguments.
func (c *classifier) command(argv []string, stdin string) {
	if len(argv) == 0 {
		return
	}
	c.depth++
	defer func() { c.depth-- }()
	// A computed folder, as in "$HOME/go/bin/lint", still leaves the name to go by.
	if c.depth > maxDepth || isComputed(path.Base(argv[0])) || isPattern(argv[0]) {
		c.Deletes = true
		return
	}

	name, args := programName(argv[0]), argv[1:]
	if wrapper, ok := wrapperNamed(name); ok {
		c.unwrap(name, wrapper, args, stdin)
		return
	}
	switch name {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "fish", "su", "script", "source", ".":
		c.shell(args, stdin)
	case "eval":
		c.script(strings.Join(args, " "))
	case "trap":
		c.script(first(operands(args)))
	case "alias":
		for _, definition := range args {
			_, body, _ := strings.Cut(definition, "=")
			c.script(body)
		}
	case "find", "fd":
		c.find(args)
	case "git":
		c.git(args)
	case "python", "node", "deno", "bun", "perl", "ruby", "php", "lua", "awk", "gawk", "pwsh", "powershell", "cmd":
		c.interpreter(name, args, stdin)
		c.program(name, args, stdin)
	default:
		c.program(name, args, stdin)
	}
}

// shell classifies the code that a shell is given, by -c or on its input.
func (c *classifier) shell(args []string, stdin string) {
	const valued = "-o +o -O +O --rcfile --init-file"
	if i := slices.IndexFunc(args, func(arg string) bool { return isFlag(arg, "-c", "--command") }); i >= 0 {
		c.script(first(skipFlags(args[i+1:], valued)))
		return
	}
	switch file := first(skipFlags(args, valued)); {
	case hasFlag(args, "--version", "--help"):
	case file == "" || file == computed || file == "/dev/stdin" || hasFlag(args, "-s"):
		c.script(stdin)
	}
}

func (c *classifier) find(args []string) {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch arg {
		case "-delete":
			c.Deletes = true
		case "-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch":
			end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				end = len(args)
			}
			c.command(args[:end], "")
			args = args[end:]
		}
	}
}

// programName reduces /usr/bin/Python3.12.exe to python. Case is dropped
// because macOS and Windows ignore it.
func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	name = strings.TrimSuffix(name, ".exe")
	if bare := strings.TrimRight(name, "0123456789."); bare != "" {
		return bare
	}
	return name
}

package shellrisk

import (
	"slices"
	"strings"
)

// wrapper describes a program that runs the rest of its arguments.
type wrapper struct {
	valued   string // its flags that take an argument
	operands int    // its own operands, before the command
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "command", "builtin", "nohup", "setsid", "busybox", "toybox", "unbuffer", "caffeinate":
		return wrapper{}, true
	case "sudo", "doas":
		return wrapper{valued: "-u -g -C -D -h -p -R -T -U --user --group --chdir --host --prompt"}, true
	case "env":
		return wrapper{valued: "-u -C --unset --chdir"}, true
	case "xargs":
		return wrapper{valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"}, true
	case "parallel":
		return wrapper{valued: "-j -n -N -I --jobs"}, true
	case "timeout":
		return wrapper{valued: "-s -k --signal --kill-after", operands: 1}, true
	case "flock":
		return wrapper{valued: "-w -E --timeout", operands: 1}, true
	case "chroot", "taskset", "chrt":
		return wrapper{operands: 1}, true
	case "nice", "ionice":
		return wrapper{valued: "-n -c --adjustment --class"}, true
	case "watch":
		return wrapper{valued: "-n --interval"}, true
	case "stdbuf", "strace":
		return wrapper{valued: "-i -o -e"}, true
	case "time":
		return wrapper{valued: "-f -o --format --output"}, true
	case "exec":
		return wrapper{valued: "-a"}, true
	}
	return wrapper{}, false
}

func (c *classifier) unwrap(name string, w wrapper, args []string, stdin string) {
	rest := skipFlags(args, w.valued)
	flags := args[:len(args)-len(rest)]
	rest = rest[min(w.operands, len(rest)):]
	for len(rest) > 0 && isAssignment(rest[0]) {
		rest = rest[1:]
	}

	switch {
	case name == "command" && hasFlag(flags, "-v", "-V"): // only looks the name up
	case name == "env" && hasFlag(flags, "-S", "--split-string"):
		c.Deletes = true // has quoting rules of its own
	case name == "flock" && isFlag(first(rest), "-c", "--command"):
		c.shell(rest, stdin)
	case name == "watch", name == "parallel":
		c.script(strings.Join(rest, " "))
	case name == "xargs" && len(rest) > 0:
		c.command(slices.Concat(rest, []string{computed}), "")
	default:
		c.command(rest, stdin)
	}
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && !strings.ContainsAny(name, " /"+computed)
}

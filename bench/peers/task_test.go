//go:build peers && linux

package peers

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
)

// A task is a prompt that tells the mock model how many files to read before it answers.
type task struct {
	name  string
	reads int
}

var promptPattern = regexp.MustCompile(`Task (\w+): read (\d+) files\.`)

func (t task) prompt() string { return fmt.Sprintf("Task %s: read %d files.", t.name, t.reads) }

func (t task) answer() string { return fmt.Sprintf("Finished %s.", t.name) }

func (t task) file(n int) string { return fmt.Sprintf("%s-%02d.txt", t.name, n) }

// lines are the 1 KiB of a file. No two are alike, so a peer has no repeat to leave out.
func (t task) lines(n int) (lines []string) {
	for line := range 32 {
		lines = append(lines, fmt.Sprintf("line %02d of file %02d in %-9s", line, n, t.name))
	}
	return lines
}

// tasksIn finds prompts among whatever a peer has put around them.
func tasksIn(text string) (tasks []task) {
	for _, match := range promptPattern.FindAllStringSubmatch(text, -1) {
		reads, _ := strconv.Atoi(match[2]) // the pattern admits only digits
		tasks = append(tasks, task{match[1], reads})
	}
	return tasks
}

// verify checks that the work was really done, as a failed read is a fast step too.
func (t task) verify(requests []request) error {
	if len(requests) != t.reads+1 {
		return fmt.Errorf("task %s took %d requests, want %d", t.name, len(requests), t.reads+1)
	}
	for n := range t.reads {
		for _, line := range t.lines(n) {
			if !bytes.Contains(requests[t.reads].body, bytes.TrimSpace([]byte(line))) {
				return fmt.Errorf("the last request of task %s lacks %q", t.name, line)
			}
		}
	}
	return nil
}

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kalo/actors/tool"
	"kalo/chat"
	"kalo/internal/clip"
	"kalo/internal/terminal"
)

func printable(text string) string { return terminal.Printable(text) }

func oneLine(text string) string { return printable(clip.Line(text, 120)) }

// askLine returns the next line typed after the question. A line typed earlier
// was not meant for it.
func askLine(ctx context.Context, cmd *cobra.Command, question string) (string, error) {
	discardTyped(os.Stdin)
	cmd.PrintErr(question)
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = bufio.NewReader(os.Stdin).ReadString('\n')
		read <- err
	}()
	select {
	case err := <-read:
		return strings.TrimSpace(line), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// decide shows the whole of a call, and asks the person about it.
func decide(ctx context.Context, cmd *cobra.Command, a tool.Approval) (tool.Decision, error) {
	if a.Question != "" {
		cmd.PrintErrln("\n" + printable(strings.Join(append([]string{a.Question}, a.Options...), "\n  - ")))
		answer, err := askLine(ctx, cmd, "> ")
		return tool.Decision{Approval: a.ID, Allow: answer != "", Reason: answer}, err
	}
	cmd.PrintErrln("\n" + printable(describeCall(a)))
	choices := "[y]es, [n]o, or say why not: "
	if a.Grantable {
		choices = "[y]es, [a]lways in this session, [n]o, or say why not: "
	}
	for {
		answer, err := askLine(ctx, cmd, "Allow? "+choices)
		if d, ok := chat.ReadDecision(answer, a); ok || err != nil {
			return d, err
		}
	}
}

func describeCall(a tool.Approval) string {
	text := chat.Title(a)
	var arguments map[string]any
	_ = json.Unmarshal(a.Arguments, &arguments) // checked before anyone is asked
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		value, ok := arguments[name].(string)
		if !ok {
			encoded, _ := json.Marshal(arguments[name])
			value = string(encoded)
		}
		text += fmt.Sprintf("\n  %s: %s", name, strings.ReplaceAll(value, "\n", "\n    "))
	}
	return text
}

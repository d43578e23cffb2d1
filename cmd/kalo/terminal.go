package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"kalo/actors/tool"
)

// printable escapes what a terminal would act on or hide, so that text from a
// model cannot redraw the question that it is shown in.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

func oneLine(text string) string {
	const width = 120
	runes := []rune(printable(strings.Join(strings.Fields(text), " ")))
	if len(runes) > width {
		return string(runes[:width]) + "…"
	}
	return string(runes)
}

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
		if d, ok := readDecision(answer, a); ok || err != nil {
			return d, err
		}
	}
}

func describeCall(a tool.Approval) string {
	text := a.Tool
	if a.Risk.Deletes {
		text += ", which may delete"
	}
	if a.Risk.Network {
		text += ", with the network"
	}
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

// readDecision takes a few stray letters for a typo, and anything longer for a reason to refuse.
func readDecision(answer string, a tool.Approval) (d tool.Decision, ok bool) {
	d.Approval = a.ID
	switch strings.ToLower(answer) {
	case "y", "yes", "ok", "好", "行", "可以", "同意", "是":
		d.Allow = true
	case "a", "all", "always", "都行", "全部":
		d.Allow, d.Remember = a.Grantable, a.Grantable
		return d, a.Grantable
	case "", "n", "no", "不", "否", "不行", "不要":
	default:
		if len(answer) < 8 && !strings.ContainsFunc(answer, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII }) {
			return d, false
		}
		d.Reason = answer
	}
	return d, true
}

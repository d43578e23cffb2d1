package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/actors/session"
	"kalo/actors/slot/follow"
	"kalo/internal/command"
	"kalo/internal/jsonfile"
)

// move is what the loop does first with an input. Its JSON names are the fields that a case may judge.
type move struct {
	Action    string   `json:"action"` // command, tool or answer
	Command   string   `json:"command"`
	Args      string   `json:"args"`
	ToolName  string   `json:"tool_name"`
	ToolNames []string `json:"tool_names"` // of every call in the reply
	ToolInput any      `json:"tool_input"`
	Answer    string   `json:"answer"`
}

// fields returns those that the case has a value or a rule for.
func (c Case) fields() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(c.Expect)), maps.Keys(c.Judge)))))
}

func (c Case) validateRoute() error {
	if len(c.Checks)+len(c.Hidden)+len(c.Unchanged) > 0 {
		return fmt.Errorf("checks, hidden and unchanged belong to the stage %s", StageTask)
	}
	if len(c.fields()) == 0 {
		return errors.New("the case expects nothing, so it could not fail")
	}
	known := []string{"action", "command", "args", "tool_name", "tool_names", "tool_input", "answer"}
	for _, field := range c.fields() {
		if !slices.Contains(known, field) && !strings.HasPrefix(field, "tool_input.") {
			return fmt.Errorf("a move has no field %q; use %s or tool_input.NAME", field, strings.Join(known, ", "))
		}
		if err := c.Judge[field].validate(c.Expect[field]); err != nil {
			return fmt.Errorf("%s: %w", field, err)
		}
	}
	return nil
}

func (r *Runner) route(ctx context.Context, c Case, workspace string, result *Result) error {
	first, err := r.firstMove(ctx, c, workspace, result)
	if err != nil {
		return err
	}
	result.RawOutput = jsonfile.Encode(first)
	for _, field := range c.fields() {
		result.Verdict.Fields[field] = c.Judge[field].judge(gjson.Get(result.RawOutput, field).Value(), c.Expect[field])
	}
	return nil
}

// firstMove changes nothing: a slash command is matched but not run, and the
// turn is stopped at the first reply, with no approval given.
func (r *Runner) firstMove(ctx context.Context, c Case, workspace string, result *Result) (move, error) {
	var commands command.Table
	if err := r.Client.Call(ctx, "commands.list", nil, &commands); err != nil {
		return move{}, err
	}
	if matched, args, ok := commands.Match(c.Input); ok {
		return move{Action: "command", Command: matched.Name, Args: args}, nil
	}
	turn, stop := context.WithCancel(ctx)
	defer stop()
	var reply *session.Line
	err := r.turn(turn, c, workspace, result, follow.Hooks{Line: func(line session.Line) {
		if line.Role == "assistant" && reply == nil && ctx.Err() == nil {
			reply = &line
			stop()
		}
	}})
	if reply == nil {
		return move{}, err
	}
	first := move{Action: "answer", Answer: reply.Text}
	for i, call := range reply.Calls {
		if i == 0 {
			first = move{Action: "tool", ToolName: call.Tool, ToolInput: gjson.ParseBytes(call.Arguments).Value()}
		}
		first.ToolNames = append(first.ToolNames, call.Tool)
	}
	return first, nil
}

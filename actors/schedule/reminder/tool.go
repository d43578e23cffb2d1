package reminder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"kalo/internal/toolspec"
	"kalo/internal/when"
)

const maxListing = 20_000 // bytes

type arguments struct{ Action, When, Text, ID string }

// Tool returns the tool with which a model keeps reminders.
func (v *Service) Tool() toolspec.Tool {
	return toolspec.Tool{
		Name:        "reminder",
		Description: "Remind the user later. when: e.g. in 2 hours, tomorrow 9am, every Friday 16:00.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["add","list","remove"]},"when":{"type":"string"},"text":{"type":"string"},"id":{"type":"string"}},"required":["action"]}`),
		Assess:      v.assess,
		Run:         v.run,
	}
}

// assess reads the time, so that nobody is asked to approve one that will be refused.
func (v *Service) assess(call toolspec.Call) (toolspec.Risk, error) {
	args, err := toolspec.Args[arguments](call)
	if err != nil {
		return toolspec.Risk{}, err
	}
	switch args.Action {
	case "list":
		return toolspec.Risk{Class: toolspec.Read}, nil
	case "add":
		_, err = v.plan(args)
	case "remove":
	default:
		err = errors.New("action must be add, list or remove")
	}
	return toolspec.Risk{Class: toolspec.Edit}, err
}

func (v *Service) plan(args arguments) (when.Plan, error) {
	plan, err := v.parse(args.When, time.Time{})
	if err != nil {
		return plan, fmt.Errorf("nothing was set; correct when, or ask the user: %w", err)
	}
	if plan.Text != "" {
		return plan, fmt.Errorf("%q in when was not understood; give the time alone, such as 2027-03-11 09:30", plan.Text)
	}
	if plan.Text = strings.TrimSpace(args.Text); plan.Text == "" || utf8.RuneCountInString(plan.Text) > when.MaxLength {
		return plan, fmt.Errorf("add needs a text of 1 to %d characters", when.MaxLength)
	}
	return plan, nil
}

func (v *Service) run(_ context.Context, call toolspec.Call) (toolspec.Result, error) {
	args, err := toolspec.Args[arguments](call)
	if err != nil {
		return toolspec.Result{}, err
	}
	switch args.Action {
	case "list":
		return toolspec.Result{Text: toolspec.Clip(v.listing(english), maxListing)}, nil
	case "remove":
		id, err := v.remove(args.ID, english)
		return toolspec.Result{Text: "Removed " + id + "."}, err
	}
	plan, err := v.plan(args)
	if err != nil {
		return toolspec.Result{}, err
	}
	r, err := v.add(plan, call.Session)
	return toolspec.Result{Text: v.confirm(r, english)}, err
}

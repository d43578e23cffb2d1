package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kalo/actors"
	"kalo/internal/toolspec"
	"kalo/internal/trash"
)

// maxResultBytes bounds the result of any tool, whoever wrote it.
const maxResultBytes = 64 << 10

// Box holds the tools, and what it takes to run them.
type Box struct {
	Tools *toolspec.Registry
	Trash *trash.Trash
	// Env returns the environment for the child processes of a turn.
	Env func(Scope) []string
	// Mask hides secrets in a text.
	Mask func(string) string
	// Cautions may raise the risk that a tool has declared. Like Assess, they must be quick.
	Cautions []func(tool string, call toolspec.Call, risk toolspec.Risk) toolspec.Risk
	// Witness, if set, runs each call that may change files that last.
	Witness toolspec.Witness
}

// The effects of a call.
type (
	read struct {
		Request Request       `json:"request"`
		Risk    toolspec.Risk `json:"risk"`
	}
	change read
)

// Offered returns the tools that a session with these rights has.
func (b *Box) Offered(rights Rights) (tools []toolspec.Tool) {
	for _, t := range b.Tools.Tools() {
		if rights.Offers(t.Name) {
			tools = append(tools, t)
		}
	}
	return tools
}

// Lent returns the tools that one session has beside those offered to all.
func (b *Box) Lent(session string, rights Rights) []toolspec.Tool {
	return slices.DeleteFunc(b.Tools.Lent(session), func(t toolspec.Tool) bool { return !rights.Offers(t.Name) })
}

// Assess checks a request, and says what it would do.
func (b *Box) Assess(r Request) (toolspec.Risk, error) {
	t, err := b.find(r)
	if err != nil {
		return toolspec.Risk{}, err
	}
	if err := t.Check(r.Arguments); err != nil {
		return toolspec.Risk{}, err
	}
	risk, err := t.Assess(r.call())
	for _, caution := range b.Cautions {
		risk = caution(r.Tool, r.call(), risk)
	}
	return risk, err
}

func (b *Box) find(r Request) (toolspec.Tool, error) {
	for _, t := range b.Lent(r.Scope.Session, r.Rights) {
		if t.Name == r.Tool {
			return t, nil
		}
	}
	if t, ok := b.Tools.Find(r.Tool); ok && r.Rights.Offers(r.Tool) {
		return t, nil
	}
	var names []string
	for _, t := range b.Offered(r.Rights) {
		names = append(names, t.Name)
	}
	return toolspec.Tool{}, fmt.Errorf("there is no tool called %q; use one of %s", r.Tool, strings.Join(names, ", "))
}

func (r Request) call() toolspec.Call {
	return toolspec.Call{
		Arguments:  r.Arguments,
		Session:    r.Scope.Session,
		Workspace:  r.Scope.Workspace,
		Mode:       string(r.Rights.Mode),
		Unconfined: r.Rights.Mode == Bypass,
		Fence:      r.Rights.Fence,
	}
}

func (b *Box) read(ctx context.Context, _ actors.Run, e read) (actors.Message, error) {
	return Finished{Result: b.run(ctx, e.Request, e.Risk)}, nil
}

func (b *Box) change(ctx context.Context, _ actors.Run, e change) (actors.Message, error) {
	if e.Request.Rights.Fence != nil {
		return Finished{Result: b.run(ctx, e.Request, e.Risk)}, nil
	}
	var result toolspec.Result
	err := b.Witness.Run(e.Request.call(), e.Risk.Paths, func() error {
		return b.Trash.Guard(ctx, e.Request.Scope.Turn, e.Risk.Paths, func() { result = b.run(ctx, e.Request, e.Risk) })
	})
	return Finished{Result: result}, err
}

func (b *Box) run(ctx context.Context, r Request, risk toolspec.Risk) (result toolspec.Result) {
	t, err := b.find(r)
	if err == nil {
		call := r.call()
		call.Network = risk.Network
		if risk.Class == toolspec.Command {
			call.Env = b.Env(r.Scope)
		}
		result, err = t.Run(ctx, call)
	}
	if err != nil {
		result = toolspec.Result{Text: err.Error(), Failed: true}
	}
	result.Text = toolspec.Clip(b.Mask(result.Text), maxResultBytes)
	result.Details.Diff = b.Mask(result.Details.Diff)
	return result
}

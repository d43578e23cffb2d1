package schedule

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"

	"kalo/actors"
	"kalo/actors/tool/shell"
	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
)

// maxCapture is how much of each stream is kept: far more than is shown, so
// that a key is whole when it is masked.
const maxCapture = 64 << 10

// runScript answers with an outcome.
type runScript struct {
	Task Schedule `json:"task"`
	Why  trigger  `json:"why"`
}

// runScript ignores the exit code, since a grep that finds nothing is a watch with nothing to say.
func (v *Service) runScript(ctx context.Context, _ actors.Run, e runScript) (actors.Message, error) {
	t := e.Task
	if i := v.builtInFor(t); i >= 0 {
		return v.runBuiltIn(ctx, v.builtIns[i], t)
	}
	if info, err := os.Stat(t.Cwd); err != nil || !info.IsDir() {
		return outcome{resultError, fmt.Sprintf("The folder %s is not there; create it, or give the task another.", t.Cwd)}, nil
	}
	found, err := shell.Find()
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, t.timeout())
	defer cancel()
	policy := v.Runner.Policy(toolspec.Call{Workspace: t.Cwd, Unconfined: t.Sandbox == "", Network: t.Sandbox != sandboxOffline})
	env := append(v.Config.ChildEnv(os.Environ()), "SCHEDULE_ID="+t.ID, "SCHEDULE_CAUSE="+e.Why.Cause)
	argv := found.Argv(t.Script)
	cmd := sandbox.Command(limited, policy, t.Cwd, env, argv[0], argv[1:]...)
	var stdout, stderr head
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(e.Why.Body), &stdout, &stderr
	err = v.Witness.Run(toolspec.Call{Workspace: t.Cwd}, nil, cmd.Run)

	said, complaint := shorten(v.Mask(stdout.text())), shorten(v.Mask(stderr.text()))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return outcome{resultError, strings.TrimSpace(fmt.Sprintf("The script was ended after %v.\n%s\n%s", t.timeout(), said, complaint))}, nil
	case cmd.ProcessState == nil:
		return outcome{resultError, fmt.Sprintf("The script did not start: %v", err)}, nil
	case said != "":
		return outcome{resultAlerted, said}, nil
	case complaint != "":
		return outcome{resultError, complaint}, nil
	default:
		return outcome{Result: resultOK}, nil
	}
}

// head keeps the start of a stream.
type head struct{ kept []byte }

func (h *head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), maxCapture-len(h.kept))]...)
	return len(p), nil
}

func (h *head) text() string { return strings.TrimSpace(strings.ToValidUTF8(string(h.kept), "\uFFFD")) }

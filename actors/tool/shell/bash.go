package shell

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"kalo/internal/shellrisk"
	"kalo/internal/toolspec"
)

const (
	defaultSeconds = 120
	maxSeconds     = 3600

	// maxCommand is below the 128 KiB that Linux allows for one argument.
	maxCommand = 120_000
)

const description = "Run a bash command in the workspace, in a fresh shell with empty stdin. " +
	"Background processes end with the call. " +
	"Sandboxed: writes only to the workspace and $TMPDIR; network needs approval."

const schema = `{"type":"object","properties":{` +
	`"command":{"type":"string"},` +
	`"timeout":{"type":"number","description":"Seconds; default 120, max 3600"},` +
	`"network":{"type":"boolean","description":"Ask for network, localhost included"}` +
	`},"required":["command"]}`

type arguments struct {
	Command string  `json:"command"`
	Timeout float64 `json:"timeout"`
	Network bool    `json:"network"`
}

// Tool returns the bash tool.
func (r *Runner) Tool() toolspec.Tool {
	return toolspec.Tool{
		Name:        "bash",
		Description: description,
		Schema:      json.RawMessage(schema),
		Assess: func(call toolspec.Call) (toolspec.Risk, error) {
			args, err := parse(call)
			if err != nil {
				return toolspec.Risk{}, err
			}
			risk := shellrisk.Classify(args.Command)
			return toolspec.Risk{Class: toolspec.Command, Network: risk.Network || args.Network, Deletes: risk.Deletes}, nil
		},
		Run: func(ctx context.Context, call toolspec.Call) (toolspec.Result, error) {
			args, err := parse(call)
			if err != nil {
				return toolspec.Result{}, err
			}
			return r.Run(ctx, call, args.Command, time.Duration(cmp.Or(args.Timeout, defaultSeconds)*float64(time.Second)))
		},
	}
}

func parse(call toolspec.Call) (arguments, error) {
	args, err := toolspec.Args[arguments](call)
	switch {
	case err != nil:
		return args, err
	case strings.TrimSpace(args.Command) == "":
		return args, errors.New("command is empty; give the command to run")
	case strings.ContainsRune(args.Command, 0):
		return args, errors.New(`command holds a NUL character; write it as printf '\0'`)
	case len(args.Command) > maxCommand:
		return args, fmt.Errorf("command is %d bytes and the limit is %d; put long text in a file with write_file", len(args.Command), maxCommand)
	case args.Timeout < 0 || args.Timeout > maxSeconds:
		return args, fmt.Errorf("timeout is in seconds, from 1 to %d; %v is outside that", maxSeconds, args.Timeout)
	}
	return args, nil
}

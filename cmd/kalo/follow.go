package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"kalo/actors/session"
	"kalo/actors/slot"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

// restartWait is how long a command waits for a server that has gone away.
const restartWait = 30 * time.Second

// follower shows one message's turn on a terminal, and answers its approvals there.
type follower struct {
	cmd     *cobra.Command
	client  client
	receipt slot.Receipt
	asks    bool

	events  rpc.Stream
	seq     uint64
	started bool // the message's own turn has begun
	retryAt time.Time
}

// followTurn sends a message and waits for its outcome. An interrupt stops the turn.
func followTurn(cmd *cobra.Command, c client, params slot.SendParams) (taskResult, error) {
	ctx := context.WithoutCancel(cmd.Context())
	f := &follower{cmd: cmd, client: c, asks: !params.Unattended}
	var err error
	if f.events, err = c.Subscribe(ctx, rpc.Subscription{Prefix: "session/"}); err != nil {
		return taskResult{}, err
	}
	defer func() { f.events.Close() }()
	if err := c.Call(ctx, "session.send", params, &f.receipt); err != nil {
		return taskResult{}, err
	}
	result := taskResult{Session: f.receipt.Session}
	if f.receipt.Reply != "" {
		result.ID, result.Text, result.Outcome = f.receipt.ID, f.receipt.Reply, session.Answered
		return result, nil
	}
	defer context.AfterFunc(cmd.Context(), func() {
		_ = c.Call(ctx, "session.stop", f.ref(), nil) // if it fails, a second interrupt ends the process
	})()
	result.TurnEnded, err = f.follow(ctx)
	return result, err
}

func (f *follower) ref() session.Ref { return session.Ref{Session: f.receipt.Session} }

func (f *follower) follow(ctx context.Context) (session.TurnEnded, error) {
	for {
		event, err := f.events.Next(ctx)
		if err != nil {
			if err := f.reconnect(ctx); err != nil {
				return session.TurnEnded{}, err
			}
			continue
		}
		if f.seq = max(f.seq, event.Seq); event.Actor != "session/"+f.receipt.Session {
			continue
		}
		switch event.Type {
		case session.EventTurnStarted:
			f.started = dataOf[session.TurnStarted](event).ID == f.receipt.ID
		case session.EventTurnEnded:
			if ended := dataOf[session.TurnEnded](event); ended.ID == f.receipt.ID {
				f.showReport(ended.Report)
				return ended, nil
			}
		case session.EventLine:
			f.showLine(dataOf[session.Line](event))
		case session.EventChanged:
			f.attend(ctx)
		}
	}
}

func dataOf[T any](event rpc.Event) (data T) {
	_ = json.Unmarshal(event.Data, &data) // the server encoded it from this very type
	return data
}

func (f *follower) reconnect(ctx context.Context) error {
	f.cmd.PrintErrln("The server has gone; waiting for it to return.")
	for end := time.Now().Add(restartWait); time.Now().Before(end) && f.cmd.Context().Err() == nil; {
		time.Sleep(250 * time.Millisecond)
		events, err := f.client.Subscribe(ctx, rpc.Subscription{After: &f.seq, Prefix: "session/"})
		if err == nil {
			f.events.Close()
			f.events = events
			return nil
		}
		if !errors.Is(err, fault.Unavailable) {
			return err
		}
	}
	return fmt.Errorf("the server has stopped; it will finish the turn in session %s when it starts again", f.receipt.Session)
}

// attend tells of a retry, and asks about an approval. It returns no error,
// as the events that follow tell of a lost server or an approval answered elsewhere.
func (f *follower) attend(ctx context.Context) {
	var view session.View
	if !f.started || f.client.Call(ctx, "session.get", session.GetParams{Ref: f.ref(), Limit: new(0)}, &view) != nil {
		return
	}
	if retry := view.Retry; retry != nil && !retry.At.Equal(f.retryAt) {
		f.retryAt = retry.At
		f.cmd.PrintErrf("Trying again in %v: %s\n", time.Until(retry.At).Round(100*time.Millisecond), printable(retry.Reason))
	}
	if view.Approval == nil || !f.asks {
		return
	}
	// At the end of input the decision is a refusal; after an interrupt, the stop settles it.
	if decision, _ := decide(f.cmd.Context(), f.cmd, *view.Approval); f.cmd.Context().Err() == nil {
		_ = f.client.Call(ctx, "session.approve", session.ApproveParams{Ref: f.ref(), Decision: decision}, nil)
	}
}

func (f *follower) showLine(line session.Line) {
	switch {
	case !f.started:
	case len(line.Notes) > 0:
		// The line has come again, for the sake of its newest note.
		if note := line.Notes[len(line.Notes)-1]; note.Kind == "compaction" {
			f.cmd.PrintErrln("Summarised older messages to make room.")
		} else if note.Text != "" {
			f.cmd.PrintErrln(printable(note.Text))
		}
	case line.Failed:
		f.cmd.PrintErrln("  ✗", oneLine(line.Text))
	default:
		for _, call := range line.Calls {
			f.cmd.PrintErrln("→", oneLine(call.Tool+" "+string(call.Arguments)))
		}
	}
}

func (f *follower) showReport(report session.Report) {
	for _, change := range report.Changes {
		f.cmd.PrintErrf("%s %s (+%d -%d)\n", change.Kind, oneLine(change.Path), change.Added, change.Removed)
	}
	if report.Spent.Calls > 0 {
		f.cmd.PrintErrf("[%v]\n", report.Spent)
	}
	if report.Judge.Calls > 0 {
		f.cmd.PrintErrf("[judge: %v]\n", report.Judge)
	}
}

//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/coder/acp-go-sdk"

	"kalo/e2e/harness"
)

// acpEditor is the SDK's own client, on a real kalo acp.
type acpEditor struct {
	acp.Client // nil: Kalo must use none of the editor's files or terminals

	t       *testing.T
	k       *harness.Kalo
	ctx     context.Context
	conn    *acp.ClientSideConnection
	session acp.SessionId
	offers  acp.InitializeResponse
	// quit closes both pipes, as an editor's end does, and requires a clean exit.
	quit func()

	permissions chan acpPermission
	answer      string // what is typed into any form

	mu      sync.Mutex
	stdout  bytes.Buffer
	updates []acp.SessionUpdate
	updated chan struct{}
}

type acpPermission struct {
	acp.RequestPermissionRequest
	choose    chan<- acp.PermissionOptionId
	withdrawn <-chan struct{}
}

func launchEditor(t *testing.T, k *harness.Kalo, can acp.ClientCapabilities) *acpEditor {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), k.Patience)
	t.Cleanup(cancel)
	e := &acpEditor{t: t, k: k, ctx: ctx, permissions: make(chan acpPermission, 8), updated: make(chan struct{}, 1)}
	cmd := k.Command("acp")
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	e.conn = acp.NewClientSideConnection(e, stdin, io.TeeReader(stdout, e))
	e.conn.SetLogger(slog.New(slog.DiscardHandler))
	e.quit = sync.OnceFunc(func() {
		_, _ = stdout.Close(), stdin.Close()
		if err := cmd.Wait(); err != nil && t.Context().Err() == nil {
			t.Errorf("kalo acp ended with %v", err)
		}
		<-e.conn.Done()
		for line := range bytes.Lines(e.stdout.Bytes()) {
			if bytes.HasSuffix(line, []byte("\n")) && !json.Valid(line) {
				t.Errorf("stdout carried %q", line)
			}
		}
	})
	t.Cleanup(e.quit)
	e.offers, err = e.conn.Initialize(ctx, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber, ClientCapabilities: can})
	check(t, err)
	return e
}

// openEditor returns an editor with a new thread in the project.
func openEditor(t *testing.T, k *harness.Kalo) *acpEditor {
	t.Helper()
	e := launchEditor(t, k, acp.ClientCapabilities{})
	e.newThread()
	return e
}

func (e *acpEditor) newThread(servers ...acp.McpServer) acp.NewSessionResponse {
	e.t.Helper()
	made, err := e.conn.NewSession(e.ctx, acp.NewSessionRequest{Cwd: e.k.Project, McpServers: servers})
	check(e.t, err)
	e.session = made.SessionId
	return made
}

func (e *acpEditor) load(id acp.SessionId) (acp.LoadSessionResponse, error) {
	e.session = id
	return e.conn.LoadSession(e.ctx, acp.LoadSessionRequest{SessionId: id, Cwd: e.k.Project})
}

func (e *acpEditor) setMode(mode acp.SessionModeId) error {
	_, err := e.conn.SetSessionMode(e.ctx, acp.SetSessionModeRequest{SessionId: e.session, ModeId: mode})
	return err
}

func (e *acpEditor) send(blocks ...acp.ContentBlock) (acp.StopReason, error) {
	response, err := e.conn.Prompt(e.ctx, acp.PromptRequest{SessionId: e.session, Prompt: blocks})
	return response.StopReason, err
}

// begin sends a prompt. The function that it returns waits for the given end.
func (e *acpEditor) begin(text string) (end func(acp.StopReason)) {
	ended := make(chan string, 1)
	go func() {
		reason, err := e.send(acp.TextBlock(text))
		if err != nil {
			reason = acp.StopReason(err.Error())
		}
		ended <- string(reason)
	}()
	return func(want acp.StopReason) {
		e.t.Helper()
		if got := harness.Await(e.k, "the prompt's end", ended); got != string(want) {
			e.t.Fatalf("%q ended with %s, want %s", text, got, want)
		}
	}
}

func (e *acpEditor) say(text string) {
	e.t.Helper()
	e.begin(text)(acp.StopReasonEndTurn)
}

func (e *acpEditor) asked() acpPermission {
	e.t.Helper()
	return harness.Await(e.k, "a permission request", e.permissions)
}

func (p acpPermission) kinds() (kinds []string) {
	for _, option := range p.Options {
		kinds = append(kinds, string(option.Kind))
	}
	return kinds
}

func (p acpPermission) pick(i int) { p.choose <- p.Options[i].OptionId }

// text joins the chunks of one kind.
func (e *acpEditor) text(of func(acp.SessionUpdate) *acp.ContentBlock) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	var text strings.Builder
	for _, update := range e.updates {
		if block := of(update); block != nil {
			text.WriteString(block.Text.Text)
		}
	}
	return text.String()
}

func (e *acpEditor) said() string {
	return e.text(func(u acp.SessionUpdate) *acp.ContentBlock {
		if u.AgentMessageChunk == nil {
			return nil
		}
		return &u.AgentMessageChunk.Content
	})
}

func (e *acpEditor) thought() string {
	return e.text(func(u acp.SessionUpdate) *acp.ContentBlock {
		if u.AgentThoughtChunk == nil {
			return nil
		}
		return &u.AgentThoughtChunk.Content
	})
}

// wire returns all that Kalo has written.
func (e *acpEditor) wire() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.stdout.String()
}

func (e *acpEditor) until(what string, ok func() bool) {
	e.t.Helper()
	for !ok() {
		harness.Await(e.k, what, e.updated)
	}
}

func (e *acpEditor) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.stdout.Write(p)
}

func (e *acpEditor) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.updates = append(e.updates, n.Update)
	select {
	case e.updated <- struct{}{}:
	default:
	}
	return nil
}

func (e *acpEditor) RequestPermission(ctx context.Context, p acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error) {
	choice := make(chan acp.PermissionOptionId, 1)
	e.permissions <- acpPermission{p, choice, ctx.Done()}
	select {
	case id := <-choice:
		return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(id)}, nil
	case <-ctx.Done():
		return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
	}
}

func (e *acpEditor) CreateElicitation(_ context.Context, p acp.CreateElicitationRequest) (acp.CreateElicitationResponse, error) {
	content := map[string]acp.ElicitationContentValue{p.Form.RequestedSchema.Required[0]: acp.NewElicitationContentValueString(e.answer)}
	return acp.CreateElicitationResponse{Accept: &acp.CreateElicitationAccept{Content: content}}, nil
}

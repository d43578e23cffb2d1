// Package editor serves the Agent Client Protocol, through which an editor
// uses Kalo as its agent.
//
// It only translates: an editor's thread is the Kalo session with the same id,
// and all that lasts is kept there. When the editor goes, its turns are stopped.
package editor

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"slices"
	"sync"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/tool/mcp"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

// Options are what the editor's sessions start with.
type Options struct {
	Version     string
	Mode, Model string   // for new sessions; empty is the configured one
	Env         []string // lent to the commands that the model runs
}

// agent is the acp.Agent of one connection.
type agent struct {
	client  rpc.Client
	options Options
	life    context.Context
	// conn is a function because requests may arrive before its constructor returns.
	conn func() *acp.AgentSideConnection
	// prompts is read-locked by each running prompt.
	prompts sync.RWMutex

	mu      sync.Mutex
	forms   bool // the editor can show a form
	threads map[acp.SessionId]*thread
	untold  []*thread              // new, and the editor has not heard their ids yet
	loans   map[string]mcp.MCPLoan // by session
}

// Serve answers the editor on in and out until it leaves or ctx ends.
func Serve(ctx context.Context, client rpc.Client, in io.Reader, out io.Writer, options Options) {
	life, end := context.WithCancel(ctx)
	a := &agent{client: client, options: options, life: life, threads: map[acp.SessionId]*thread{}, loans: map[string]mcp.MCPLoan{}}
	a.conn = sync.OnceValue(func() *acp.AgentSideConnection {
		conn := acp.NewAgentSideConnection(a, output{out, a}, input{in, a})
		conn.SetLogger(slog.New(withoutRawLines{slog.Default().Handler()}))
		return conn
	})
	var renewing sync.WaitGroup
	renewing.Go(a.renewLoans)
	select {
	case <-a.conn().Done():
	case <-life.Done():
	}
	end()
	a.prompts.Lock()
	defer a.prompts.Unlock()
	renewing.Wait()
	a.endLoans()
}

// output sends a new thread its commands once the answer with its id has gone
// out. An editor drops what comes earlier, and the SDK has no hook for this.
type output struct {
	io.Writer
	agent *agent
}

func (o output) Write(message []byte) (int, error) {
	n, err := o.Writer.Write(message)
	a := o.agent
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, t := range a.untold {
		if bytes.Contains(message, []byte(t.id)) {
			a.untold = slices.Delete(a.untold, i, i+1)
			go t.showCommands()
			break
		}
	}
	return n, err
}

// Initialize implements acp.Agent.
func (a *agent) Initialize(_ context.Context, p acp.InitializeRequest) (acp.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.forms = p.ClientCapabilities.Elicitation != nil && p.ClientCapabilities.Elicitation.Form != nil
	return acp.InitializeResponse{
		ProtocolVersion: acp.ProtocolVersionNumber,
		AgentInfo:       &acp.Implementation{Name: "kalo", Title: new("Kalo"), Version: a.options.Version},
		AuthMethods:     []acp.AuthMethod{},
		AgentCapabilities: acp.AgentCapabilities{
			LoadSession:         true,
			PromptCapabilities:  acp.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: acp.SessionCapabilities{List: &acp.SessionListCapabilities{}},
		},
	}, nil
}

func (a *agent) showsForms() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.forms
}

// The protocol's error codes.
const (
	codeInvalidParams = -32602
	codeInternal      = -32603
	codeNotFound      = -32002
)

// requestError puts the sentence in the message, which is all that some editors show.
func requestError(err error) error {
	if err == nil {
		return nil
	}
	code := codeInternal
	switch fault.CodeOf(err) {
	case fault.Invalid, fault.TooLarge:
		code = codeInvalidParams
	case fault.NotFound:
		code = codeNotFound
	}
	return acp.NewRequestError(code, err.Error(), nil)
}

package editor

import (
	"context"
	"io"
	"log/slog"
)

// withoutRawLines keeps the SDK from quoting a line that it cannot parse,
// which may hold a prompt, or the keys of the editor's MCP servers.
type withoutRawLines struct{ slog.Handler }

func (h withoutRawLines) Handle(ctx context.Context, record slog.Record) error {
	kept := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	for attr := range record.Attrs {
		if attr.Key != "raw" {
			kept.AddAttrs(attr)
		}
	}
	return h.Handler.Handle(ctx, kept)
}

// input holds back the first line until the connection has its logger.
type input struct {
	io.Reader
	agent *agent
}

func (i input) Read(p []byte) (int, error) {
	i.agent.conn()
	return i.Reader.Read(p)
}

package editor

import (
	"bytes"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func TestALineThatDoesNotParseIsNotQuotedInTheLog(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError})))

	Serve(t.Context(), nil, strings.NewReader(`{"method":"session/new","params":{"env":"tok-0123456789"`+"\n"), io.Discard, Options{})
	if got := log.String(); !strings.Contains(got, "parse") || strings.Contains(got, "tok-0123456789") {
		t.Errorf("the log has %q", got)
	}
}

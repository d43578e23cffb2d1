package files

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"kalo/internal/toolspec"
)

type args map[string]any

// fixture is a workspace, ws, in an otherwise empty folder.
type fixture struct {
	testing.TB
	Options
	call toolspec.Call
	top  string
}

func setup(tb testing.TB, files map[string]string) *fixture {
	tb.Helper()
	f := &fixture{TB: tb, top: resolve(tb.TempDir())}
	f.call.Workspace = f.path(".")
	f.must(os.Mkdir(f.call.Workspace, 0o700))
	for name, content := range files {
		f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
		f.must(os.WriteFile(f.path(name), []byte(content), 0o600))
	}
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.top, "ws", name) }

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) content(name string) string {
	f.Helper()
	data, err := os.ReadFile(f.path(name))
	f.must(err)
	return string(data)
}

func (f *fixture) prepare(name string, a args) (toolspec.Tool, toolspec.Call) {
	f.Helper()
	tool, _ := toolspec.NewRegistry(Tools(f.Options)).Find(name)
	call := f.call
	call.Arguments, _ = json.Marshal(a)
	f.must(tool.Check(call.Arguments))
	return tool, call
}

func (f *fixture) run(name string, a args) (toolspec.Result, error) {
	f.Helper()
	tool, call := f.prepare(name, a)
	result, err := tool.Run(f.Context(), call)
	if !utf8.ValidString(result.Text+result.Details.Diff) || len(result.Text) > 2*maxResult {
		f.Errorf("%s gave %d bytes, which are too many or not UTF-8", name, len(result.Text))
	}
	return result, err
}

// text returns what the model would be told.
func (f *fixture) text(name string, a args) string {
	f.Helper()
	result, err := f.run(name, a)
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

// expect compares exactly, or only a part where want starts with an ellipsis.
func (f *fixture) expect(name string, a args, want string) {
	f.Helper()
	part, partial := strings.CutPrefix(want, "…")
	if got := f.text(name, a); got != want && (!partial || !strings.Contains(got, part)) {
		f.Errorf("%s %.80v\n got %.600q\nwant %q", name, a, got, want)
	}
}

func TestSchemasAreValidAndSmall(t *testing.T) {
	size := 0
	for _, tool := range Tools(Options{}) {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
		if !json.Valid(tool.Schema) {
			t.Errorf("the schema of %s is not JSON", tool.Name)
		}
	}
	if size > 2000 {
		t.Errorf("the tools take %d bytes of every request", size)
	}
}

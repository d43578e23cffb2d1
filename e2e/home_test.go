//go:build unix

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

func TestASessionFromAnotherAgentsHomeIsContinued(t *testing.T) {
	t.Parallel()
	const id = "01a09d89-0dc0-7a41-9c3e-5b7d20f1e6a8"
	k := harness.New(t)
	check(t, os.CopyFS(k.Home, os.DirFS("testdata/home")))
	model := llmtest.Serve(t, harness.Rules("那交通呢？ => 交通 340 元。"))
	rename := strings.NewReplacer(`"mock"`, `"my-relay"`, `"small"`, `"demo-large"`)
	harness.WriteFile(t, k.InHome("agent/models.json"), rename.Replace(string(model.ModelsJSON())))
	original := harness.ReadFile(t, k.TranscriptFile(id))
	k.Start()

	var list session.SessionList
	if k.Call("session.list", nil, &list); len(list.Sessions) != 1 || list.Sessions[0].Title != "八月支出复盘" {
		t.Errorf("the sessions are %+v; want one, under its latest name", list.Sessions)
	}
	view := k.Ask(id, "那交通呢？")
	if view.Error != nil {
		t.Fatal(*view.Error)
	}
	shown := strings.Join(harness.Dialogue(view), "\n")
	wantIn(t, shown, "user: 看一下 budget.csv", "assistant: 餐饮 1860 元，约占 29.1%。\nuser: 那交通呢？\nassistant: 交通 340 元。")

	sent := string(model.Requests()[0].Body)
	wantIn(t, sent, "demo-large", "Largest item is rent", "那餐饮呢？")
	if strings.Contains(sent+shown, "换算成美元") || strings.Contains(sent, "看一下") {
		t.Errorf("an abandoned branch or a compacted message has come back:\n%s\n%s", shown, sent)
	}
	k.Stop()
	if added, ok := strings.CutPrefix(harness.ReadFile(t, k.TranscriptFile(id)), original); !ok || !strings.Contains(added, "交通 340 元。") {
		t.Errorf("the answer was not appended to the original lines:\n%s", added)
	}
}

func TestADamagedTranscriptTakesNewMessages(t *testing.T) {
	t.Parallel()
	old := []string{"user: old", "assistant: Heard: old"}
	tests := []struct {
		name   string
		damage func(whole string) string
		kept   []string
	}{
		{"half a line at the end costs nothing", func(whole string) string { return whole + `{"type":"message","id":"0a1b2c3d","message":{"role":"us` }, old},
		{"a last line without its newline is kept", strings.TrimSpace, old},
		{"an empty file starts afresh", func(string) string { return "" }, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			k.Script(harness.Rules(""))
			k.Start()
			k.Ask("s", "old")
			k.Stop()
			file := k.TranscriptFile("s")
			harness.WriteFile(t, file, tt.damage(harness.ReadFile(t, file)))

			k.Start()
			k.Ask("s", "new")
			k.Stop()
			check(t, os.RemoveAll(k.InHome("state"))) // so that only the file can answer
			k.Start()
			k.TranscriptFile("s") // there is still only one
			wantLines(t, harness.Dialogue(k.Get("s")), slices.Concat(tt.kept, []string{"user: new", "assistant: Heard: new"})...)
		})
	}
}

package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const version1 = `{"type":"session","id":"old","cwd":"/app"}
{"type":"message","message":{"role":"user","content":"a"}}
{"type":"message","message":{"role":"user","content":"b"},"extra":1}
{"type":"message","message":{"role":"user","content":"b"},"extra":1}
{"type":"compaction","summary":"S","firstKeptEntryIndex":2}
{"type":"message","message":{"role":"hookMessage","content":"c"}}
`

func compacted(id, parent, summary, firstKept string) string {
	return string(Entry{Type: TypeCompaction, ID: id, ParentID: parent, Summary: summary, FirstKeptEntryID: firstKept}.Line())
}

func TestReading(t *testing.T) {
	a, b, c := said("1", "", "a"), said("2", "1", "b"), said("3", "2", "c")
	huge := strings.Repeat("字", 2<<20)
	tests := []struct{ name, file, want string }{
		{"an empty file is an empty session", "", ""},
		{"a torn last line is skipped", lines(headerLine, a) + b[:50], "a"},
		{"a whole last line needs no newline", lines(headerLine, a) + b, "a b"},
		{"blank and foreign lines are skipped", lines(headerLine, "", a, "oops", "[1]", "null", "{}", b), "a b"},
		{"a BOM and CRLF change nothing", "\ufeff" + strings.ReplaceAll(lines(a, b), "\n", "\r\n"), "a b"},
		{"zeros from a power cut change nothing", lines(headerLine, a, "\x00\x00"+b), "a b"},
		{"a line may be megabytes long", lines(headerLine, said("1", "", huge)), huge},
		{"a damaged line does not hide the history before it", lines(headerLine, a, b[:50], c), "a c"},
		{"a missing parentId follows the line before", lines(headerLine, a, strings.Replace(b, `"parentId":"1",`, "", 1)), "a b"},
		{"a null parentId starts afresh", lines(headerLine, a, said("2", "", "b")), "b"},
		{"a cycle ends", lines(headerLine, said("1", "2", "a"), b, said("3", "3", "c")), "a b c"},
		{"the first of a repeated id wins", lines(headerLine, a, b, said("1", "2", "x")), "a b"},
		{"an abandoned branch is not shown", lines(headerLine, a, b, said("3", "1", "c")), "a c"},
		{"an unknown type links the chain", lines(headerLine, a, `{"type":"label","id":"2","parentId":"1"}`, c), "a c"},
		{"a mistyped field costs only itself", `{"type":"message","timestamp":5,"message":{"timestamp":"x","role":"user","content":[{"type":"text","id":1,"text":"a"}]}}`, "a"},
		{"a compaction keeps from its first kept entry", lines(a, b, compacted("3", "2", "S", "2"), said("4", "3", "d")), "S b d"},
		{"a compaction whose kept entry is gone keeps nothing", lines(a, b, compacted("3", "2", "S", "x")), "S"},
		{"an older compaction is left out", lines(a, compacted("2", "1", "old", "1"), c, compacted("4", "3", "new", "1")), "new a c"},
		{"version 1 has no ids and counts lines", version1, "S b b c"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { wantShown(t, parse(t, tt.file), tt.want) })
	}
}

func TestUTF16IsRefusedRatherThanReadAsEmpty(t *testing.T) {
	l, file := libraryWith(t, "\xff\xfe{\x00}\x00\n\x00")
	if _, err := l.Load(file, nil); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("error = %v, want one that asks for UTF-8", err)
	}
}

func TestTimesInOtherSpellings(t *testing.T) {
	for _, stamp := range []string{"2026-01-02 12:00:00.000Z", "2026-01-02T20:00:00+0800", "2026-01-02T17:30:00+05:30"} {
		if got := parse(t, `{"type":"session","timestamp":"`+stamp+`"}`).Header().Timestamp; !got.Equal(noon()) {
			t.Errorf("%s reads as %v", stamp, got)
		}
	}
}

func TestBranchedAndCompactedSession(t *testing.T) {
	log := load(t, NewLibrary("testdata"), "testdata/branched.jsonl")
	var sent []string
	for _, e := range Context(log.Path(log.Leaf())) {
		if e.ForModel() != nil {
			sent = append(sent, e.ID)
		}
	}
	if want := []string{"d6924b90", "b41e9c7e", "c5a7e08f", "e70d38a1", "f85bc6b2"}; !slices.Equal(sent, want) {
		t.Errorf("context = %v, want %v", sent, want)
	}
	if got := log.Title(); got != "八月支出复盘" {
		t.Errorf("title = %q", got)
	}
	if e := log.Entry("92c07d5c"); e == nil || slices.Contains(log.Path(log.Leaf()), e) {
		t.Errorf("the abandoned entry is %v, want it readable but off the path", e)
	}
	if h := log.Header(); h.Cwd != "/home/lin/projects/ledger" || h.Timestamp.Unix() != 1789349400 {
		t.Errorf("header = %+v", h)
	}
}

func TestVersion1FileCanBeContinued(t *testing.T) {
	l, file := libraryWith(t, version1)
	second := load(t, l, file).Entries()[1].ID
	appendTo(t, file, lines(said("new", second, "d")))
	wantShown(t, load(t, NewLibrary(l.dir), file), "a b d")
}

func TestForModel(t *testing.T) {
	message := func(fields string) string { return `{"type":"message","message":{` + fields + `}}` }
	tests := []struct{ name, line, role, text string }{
		{"a failed reply is not sent", message(`"role":"assistant","content":"x","stopReason":"error"`), "", ""},
		{"an empty reply is not sent", message(`"role":"assistant","content":null`), "", ""},
		{"bare reasoning is not sent", message(`"role":"assistant","content":[{"type":"thinking","thinking":"hm"}]`), "", ""},
		{"a stopped reply is sent", message(`"role":"assistant","content":"half","stopReason":"aborted"`), RoleAssistant, "half"},
		{"a bare tool call is sent", message(`"role":"assistant","content":[{"type":"toolCall","id":"c"}]`), RoleAssistant, ""},
		{"an empty result still answers its call", message(`"role":"toolResult"`), RoleToolResult, ""},
		{"a user's command is a user turn", message(`"role":"bashExecution","command":"ls","exitCode":2`), RoleUser, "code 2"},
		{"an excluded command is not sent", message(`"role":"bashExecution","command":"ls","excludeFromContext":true`), "", ""},
		{"a custom message is a user turn", `{"type":"custom_message","content":"job done"}`, RoleUser, "job done"},
		{"a branch summary is a user turn", `{"type":"branch_summary","summary":"tried X"}`, RoleUser, "tried X"},
		{"a compaction is a user turn", `{"type":"compaction","summary":"so far"}`, RoleUser, "so far"},
		{"custom data is not sent", `{"type":"custom","data":{}}`, "", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e := parse(t, tt.line).Entries()[0]
			m := e.ForModel()
			if (m == nil) != (tt.role == "") || m != nil && (m.Role != tt.role || !strings.Contains(m.Content.Text(), tt.text)) {
				t.Errorf("got %+v, want role %q saying %q", m, tt.role, tt.text)
			}
			if e.ForModel() != m {
				t.Error("the second call gave another pointer")
			}
		})
	}
}

func TestTitle(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"the first sentence is the title", "Fix the bug. Then test.", "Fix the bug."},
		{"Chinese punctuation ends a sentence", "看一下账单。然后汇总", "看一下账单。"},
		{"an ASCII mark amid Chinese ends one", "好了吗?那就继续", "好了吗?"},
		{"file names, numbers and URLs end none", "Move main.go to 3.5 at x.io/?q=1 now", "Move main.go to 3.5 at x.io/?q=1 now"},
		{"list numbers and abbreviations end none", "1. Pick one, e.g. Go. Thanks", "1. Pick one, e.g. Go."},
		{"white space is collapsed", " a\n\t b\u3000c ", "a b c"},
		{"the limit counts characters", strings.Repeat("字", 200), strings.Repeat("字", 80)},
		{"attachments are left out", "Read this\n\n<attachments>\nhint", "Read this"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Title(tt.text); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestLines(t *testing.T) {
	tests := []struct {
		name  string
		entry Entry
		want  string
	}{
		{
			"code is not escaped",
			Entry{Type: TypeMessage, Message: &Message{Role: RoleUser, Content: Text("a<b&&\n")}},
			`"message":{"role":"user","content":[{"type":"text","text":"a<b&&\n"}],"timestamp":0}`,
		},
		{
			"a result always has text and isError",
			Entry{Type: TypeMessage, Message: &Message{Role: RoleToolResult, Content: Text("")}},
			`"message":{"role":"toolResult","content":[{"type":"text","text":""}],"timestamp":0,"isError":false}`,
		},
		{
			"cut arguments do not spoil the line",
			Entry{Type: TypeCustomMessage, Content: Content{{Type: BlockToolCall, Arguments: []byte(`{"a`)}}},
			`"customType":"","content":[{"type":"toolCall","arguments":{}}],"display":false`,
		},
		{"no content is an empty list", Entry{Type: TypeCustomMessage, Display: true}, `"customType":"","content":[],"display":true`},
		{"indented data goes on one line", Entry{Type: TypeCustom, CustomType: "x", Data: []byte("{\n\"a\": 1}")}, `"customType":"x","data":{"a":1}`},
		{"a model change names both parts", Entry{Type: TypeModelChange, Provider: "p", ModelID: "m"}, `"provider":"p","modelId":"m"`},
		{"a compaction has its three fields", Entry{Type: TypeCompaction, Summary: "s", FirstKeptEntryID: "k", TokensBefore: 9}, `"summary":"s","firstKeptEntryId":"k","tokensBefore":9`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			tt.entry.ID, tt.entry.Timestamp = "1", noon()
			want := fmt.Sprintf(`{"type":%q,"id":"1","parentId":null,"timestamp":"2026-01-02T12:00:00.000Z",%s}`, tt.entry.Type, tt.want)
			if got := string(tt.entry.Line()); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if got := string(parse(t, want).Entries()[0].Line()); got != want {
				t.Errorf("read back as %s", got)
			}
		})
	}
	if got := string(parse(t, headerLine).Header().Line()); got != headerLine {
		t.Errorf("header = %s", got)
	}
}

func FuzzAnyLinesMakeASoundTree(f *testing.F) {
	f.Add(version1)
	f.Add(chain(3))
	f.Fuzz(func(t *testing.T, content string) {
		log := load(t, NewLibrary("testdata"), "testdata/missing.jsonl", strings.Split(content, "\n")...)
		for _, e := range log.Entries() {
			path := log.Path(e.ID)
			if path[0].ParentID != "" || path[len(path)-1] != e {
				t.Fatalf("the path to %s does not run from a root to it", e.ID)
			}
			Context(path)
			e.Line()
		}
		log.Title()
	})
}

package session

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"kalo/actors/tool"
	"kalo/internal/attach"
	"kalo/internal/command"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
	"kalo/internal/usage"
)

// The custom types of Kalo's transcript entries, each with the type of its data.
const (
	typeMode      = "permission-mode" // modeData
	typeGrant     = "kalo-grant"      // string
	typeWorkspace = "kalo-workspace"  // string
	typeGoal      = "kalo-goal"       // string; empty once met or cleared
	typeStyle     = "kalo-style"      // Style
	typeValues    = "kalo-values"     // command.Values
	typeAside     = "kalo-aside"      // aside
	typeNote      = "kalo-note"       // Note
	typeReport    = "kalo-report"     // Report
	typeBriefing  = "kalo-briefing"   // []section
	typeFolds     = "kalo-folds"      // []fold
	typeStub      = "kalo-stub"       // string: long results before this entry are left out
	typeWithheld  = "kalo-withheld"   // string: all from this entry to here is left out
	typeNoImages  = "kalo-no-images"  // null: images before here are left out
	typeUnsigned  = "kalo-unsigned"   // null: signed reasoning before here is left out
	typeVerdict   = "kalo-verdict"    // string: a judge's reason
	typeNudge     = "kalo-nudge"      // a custom_message: what Kalo itself tells the model
)

// aside is a slash command or its answer: shown as a message, hidden from the model.
type aside struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// modeData names a mode twice, since other readers of the format know only three.
type modeData struct {
	Mode   string    `json:"mode"`
	Source string    `json:"source"`
	Exact  tool.Mode `json:"kaloMode,omitempty"`
}

func (d modeData) mode() tool.Mode {
	switch {
	case d.Exact != "":
		return d.Exact
	case d.Source == "default":
		return "" // nobody chose it
	}
	return map[string]tool.Mode{"read-only": tool.Plan, "workspace-write": tool.AcceptEdits, "full-auto": tool.Bypass}[d.Mode]
}

func modeEntry(mode tool.Mode) transcript.Entry {
	common := cmp.Or(map[tool.Mode]string{tool.Plan: "read-only", tool.Bypass: "full-auto"}[mode], "workspace-write")
	return custom(typeMode, modeData{common, "user", mode})
}

func modelEntry(ref string) transcript.Entry {
	provider, model, _ := strings.Cut(ref, "/")
	return transcript.Entry{Type: transcript.TypeModelChange, Provider: provider, ModelID: model}
}

func custom(customType string, data any) transcript.Entry {
	raw, _ := json.Marshal(data) // this package's own plain types
	return transcript.Entry{Type: transcript.TypeCustom, CustomType: customType, Data: raw}
}

// dataOf reads the data of a custom entry. What a person has mangled reads as zero.
func dataOf[T any](e *transcript.Entry) (data T) {
	_ = json.Unmarshal(e.Data, &data)
	return data
}

// facts sum up a transcript.
type facts struct {
	File    string    `json:"file,omitempty"`
	Leaf    string    `json:"leaf,omitempty"`
	Updated time.Time `json:"updated,omitzero"`

	Title     string         `json:"title,omitempty"`
	Workspace string         `json:"workspace,omitempty"`
	Mode      tool.Mode      `json:"mode,omitempty"`
	Style     Style          `json:"style,omitempty"`
	Model     string         `json:"model,omitempty"`
	Thinking  string         `json:"thinking,omitempty"`
	Grants    []string       `json:"grants,omitempty"`
	Goal      string         `json:"goal,omitempty"`
	Values    command.Values `json:"values,omitempty"`

	Todos  []toolspec.Todo `json:"todos,omitempty"`
	Error  string          `json:"error,omitempty"` // why the last turn failed
	Spent  usage.Spent     `json:"spent,omitzero"`
	Judged usage.Spent     `json:"judged,omitzero"`
	// Unprompted counts the news since the user last spoke.
	Unprompted int `json:"unprompted,omitempty"`
	Context    int `json:"context,omitempty"`
}

// factsOf reads abandoned branches too: going back to an earlier message
// undoes no setting, and refunds no token.
func factsOf(file string, log *transcript.Log) facts {
	header := log.Header()
	if header.ID == "" && len(log.Entries()) == 0 {
		return facts{} // the file is gone, or empty
	}
	f := facts{File: file, Workspace: header.Cwd, Updated: header.Timestamp}
	for _, e := range log.Entries() {
		f.apply(e)
	}
	return f
}

func (f *facts) apply(e *transcript.Entry) {
	f.Leaf, f.Updated = e.ID, e.Timestamp
	switch e.Type {
	case transcript.TypeMessage:
		f.applyMessage(e.Message)
	case transcript.TypeModelChange:
		f.Model = e.Provider + "/" + e.ModelID
	case transcript.TypeThinkingLevel:
		f.Thinking = e.ThinkingLevel
	case transcript.TypeSessionInfo:
		f.Title = cmp.Or(e.Name, f.Title)
	case transcript.TypeCompaction:
		f.Spent.Add(usage.Of(e.Usage))
		f.Context = 0
	case transcript.TypeCustomMessage:
		if e.Display {
			f.Unprompted++
		}
	case transcript.TypeCustom:
		f.Spent.Add(usage.Of(e.Usage)) // a command may have called a model
		f.applyCustom(e)
	}
}

func (f *facts) applyMessage(m *transcript.Message) {
	switch {
	case m == nil:
	case m.Role == transcript.RoleUser:
		if f.Error, f.Unprompted = "", 0; f.Title == "" {
			text, _ := attach.Split(m.Content)
			f.Title = transcript.Title(text)
		}
	case m.Role == transcript.RoleAssistant && m.Usage != nil:
		f.Spent.Add(usage.Of(m.Usage))
		f.Context = usage.Of(m.Usage).Tokens()
	case len(m.Details) > 0:
		if todos := detailsOf(m).Todos; todos != nil {
			f.Todos = todos
		}
	}
}

func (f *facts) applyCustom(e *transcript.Entry) {
	switch e.CustomType {
	case typeMode:
		f.Mode = dataOf[modeData](e).mode()
	case typeGrant:
		if grant := dataOf[string](e); !slices.Contains(f.Grants, grant) {
			f.Grants = append(f.Grants, grant)
		}
	case typeWorkspace:
		// What was allowed in one project is not allowed in the next.
		f.Workspace, f.Grants = dataOf[string](e), nil
	case typeStyle:
		f.Style = dataOf[Style](e)
	case typeGoal:
		f.Goal = dataOf[string](e)
	case typeValues:
		values := command.Values{}
		maps.Copy(values, f.Values)
		maps.Copy(values, dataOf[command.Values](e))
		maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
		f.Values = values
	case typeFolds:
		f.Context = 0
	case typeAside:
		f.Error = ""
	case typeReport:
		report := dataOf[Report](e)
		f.Error = report.Error
		f.Spent.Add(report.Delegated)
		f.Judged.Add(report.Judge)
	}
}

// detailsOf ignores details in another program's shape.
func detailsOf(m *transcript.Message) (details toolspec.Details) {
	_ = json.Unmarshal(m.Details, &details)
	return details
}

package schedule

import (
	"reflect"
	"strings"
	"testing"

	"kalo/internal/toolspec"
)

func (w *world) call(mode, arguments string) (toolspec.Risk, error) {
	call := toolspec.Call{Arguments: []byte(arguments), Workspace: w.settings().Workspace, Mode: mode, Unconfined: mode == "bypass"}
	risk, err := w.assess(call)
	if call.Network = risk.Network; err == nil {
		_, err = w.act(w.t.Context(), call)
	}
	return risk, err
}

func TestAModelsTaskHasTheRightsOfItsCall(t *testing.T) {
	tests := []struct {
		name, mode, fields string
		risk               toolspec.Risk
		sandbox, savedMode string
	}{
		{"a plain script stays offline", "default", `"script":"df"`, toolspec.Risk{Extends: true}, sandboxOffline, ""},
		{"the network is asked for", "default", `"script":"curl localhost"`, toolspec.Risk{Extends: true, Network: true}, sandboxNetwork, ""},
		{"deleting is pointed out", "default", `"script":"rm x"`, toolspec.Risk{Extends: true, Deletes: true}, sandboxOffline, ""},
		{"bypass lifts the sandbox", "bypass", `"script":"df"`, toolspec.Risk{Network: true}, "", ""},
		{"a sandbox cannot be chosen", "default", `"script":"df","sandbox":"","cwd":"/"`, toolspec.Risk{Extends: true}, sandboxOffline, ""},
		{"nor can a mode", "acceptEdits", `"prompt":"Look.","mode":"bypass"`, toolspec.Risk{Extends: true}, "", "acceptEdits"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			// The user's own task is replaced, and passes on none of its rights.
			inWorld(t, watchTask("a", manual, "true", `"cwd":"/","mode":"bypass"`), func(t *testing.T, w *world) {
				risk, err := w.call(tt.mode, `{"action":"save","id":"a","cron":"@daily",`+tt.fields+`}`)
				w.must(err)
				if tt.risk.Class = toolspec.Command; !reflect.DeepEqual(risk, tt.risk) {
					t.Errorf("the risk is %+v, want %+v", risk, tt.risk)
				}
				if e, _ := w.file.find("a"); e.Sandbox != tt.sandbox || e.Mode != tt.savedMode || e.Cwd != w.settings().Workspace {
					t.Errorf("the task is %+v", e.Schedule)
				}
			})
		})
	}
}

func TestAModelStartsNoTaskWithMoreRights(t *testing.T) {
	tasks := []string{
		watchTask("unconfined", manual, "true"), watchTask("elsewhere", manual, "true", `"sandbox":"offline","cwd":"/"`),
		agentTask("looser", manual, `"mode":"acceptEdits"`), agentTask("equal", manual),
	}
	inWorld(t, strings.Join(tasks, ","), func(t *testing.T, w *world) {
		for id, allowed := range map[string]bool{"unconfined": false, "elsewhere": false, "looser": false, "equal": true} {
			for _, action := range []string{"resume", "run"} {
				if _, err := w.call("default", `{"action":"`+action+`","id":"`+id+`"}`); (err == nil) != allowed {
					t.Errorf("%s %s gave %v", action, id, err)
				}
			}
		}
	})
}

func TestTheToolIsSmall(t *testing.T) {
	if size := len("schedule" + toolDescription + toolSchema); size > 520 {
		t.Errorf("the tool takes %d bytes of every prompt, before its framing", size)
	}
}

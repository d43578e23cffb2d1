package todo

import (
	"fmt"
	"strings"
	"testing"

	"kalo/internal/toolspec"
)

func TestTodo(t *testing.T) {
	tests := []struct{ name, items, want string }{
		{"the list is shown whole and in order", `{"text":"读","status":"done"},{"text":"b","status":"doing"}`, "<1 of 2 done.> [{读 done} {b doing}] <nil>"},
		{"an empty list clears the plan", ``, "<0 of 0 done.> [] <nil>"},
		{"an unknown status is refused", `{"text":"a","status":"later"}`, "item 1 needs the status"},
		{"a blank item is refused", `{"text":" ","status":"done"}`, "item 1 needs a text"},
		{"a bare string is refused", `"a"`, "must be an object"},
		{"the list has a limit", strings.Repeat(`{},`, maxItems) + `{}`, "at most 100"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			result, err := Tool().Run(t.Context(), toolspec.Call{Arguments: []byte(`{"items":[` + tt.items + `]}`)})
			if got := fmt.Sprintf("<%s> %v %v", result.Text, result.Details.Todos, err); !strings.Contains(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

package jsonfile

import "testing"

func TestSet(t *testing.T) {
	tests := []struct{ name, object, want string }{
		{"a key in another case is replaced, not doubled", `{"Text":"","z":1}`, `{"Text":"a > b","z":1}`},
		{"a new key comes last", `{"z":1}`, `{"z":1,"text":"a > b"}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got, err := Set(tt.object, "text", "a > b"); err != nil || got != tt.want {
				t.Errorf("got %s, %v; want %s", got, err, tt.want)
			}
		})
	}
}

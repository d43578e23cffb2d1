package custom

import "testing"

func FuzzASoundToolIsSoundOnceSaved(f *testing.F) {
	f.Add([]byte(`{"name": "a", "description": "数", "code": "#!/usr/bin/env -S sh\r\n", // mine
		"parameters": {"type": "object", "properties": {"p": {"type": "array", "items": {"$ref": "#"}}, "q": true}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		none := func(string) bool { return false }
		d, err := decode("a.json", data)
		if err != nil || d.check(none) != nil {
			return
		}
		saved, _ := encode(d)
		if again, err := decode("a.json", saved); err != nil || again.check(none) != nil || again.Code != d.Code || again.Network != d.Network {
			t.Errorf("%q is saved as %q: %v", data, saved, err)
		}
	})
}

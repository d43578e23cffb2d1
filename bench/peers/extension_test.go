package peers

import (
	"encoding/json"
	"testing"
)

// cacheable returns a request's tools and then its messages, each exactly as it was sent.
func cacheable(body []byte) ([]byte, error) {
	var request struct {
		Tools    json.RawMessage
		Messages []json.RawMessage
	}
	err := json.Unmarshal(body, &request)
	prompt := []byte(request.Tools)
	for _, message := range request.Messages {
		prompt = append(prompt, message...)
	}
	return prompt, err
}

// extension returns the share of prompts that the next one starts with, and the share of their bytes that it starts with.
func extension(prompts [][]byte) (whole, bytes float64) {
	var total float64
	for i, next := range prompts[1:] {
		previous, same := prompts[i], 0
		for same < min(len(previous), len(next)) && previous[same] == next[same] {
			same++
		}
		if same == len(previous) {
			whole++
		}
		bytes, total = bytes+float64(same), total+float64(len(previous))
	}
	return whole / float64(len(prompts)-1), bytes / total
}

func TestExtension(t *testing.T) {
	const first = `{"messages":["a","b"],"tools":[10]}`
	tests := []struct {
		name, next   string
		whole, bytes float64
	}{
		{"an added message extends a request", `{"messages":["a","b","c"],"tools":[10]}`, 1, 1},
		{"options are no part of the prompt", `{"seed":1,"tools":[10],"messages":["a","b","c"]}`, 1, 1},
		{"a replaced message keeps what is before it", `{"messages":["a","c","b"],"tools":[10]}`, 0, 0.8},
		{"a dropped message is no extension", `{"messages":["a"],"tools":[10]}`, 0, 0.7},
		{"a changed tool loses every message", `{"messages":["a","b","c"],"tools":[20]}`, 0, 0.1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var prompts [][]byte
			for _, body := range []string{first, tt.next} {
				prompt, err := cacheable([]byte(body))
				if err != nil {
					t.Fatal(err)
				}
				prompts = append(prompts, prompt)
			}
			if whole, bytes := extension(prompts); whole != tt.whole || bytes != tt.bytes {
				t.Errorf("extension = %v, %v; want %v, %v", whole, bytes, tt.whole, tt.bytes)
			}
		})
	}
}

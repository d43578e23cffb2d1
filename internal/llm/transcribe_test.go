package llm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"kalo/config"
)

func TestTranscribe(t *testing.T) {
	const key = "the-secret-key"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, file, err := r.FormFile("file")
		if err != nil || r.FormValue("model") != "whisper" {
			http.Error(w, "bad key "+key, http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"text":"%s %s %s %s"}`, r.URL.Path, file.Filename, r.Header.Get("Authorization"), r.Header.Get("X-Team"))
	}))
	defer server.Close()
	m := config.Model{ID: "whisper", API: config.APICompletions, BaseURL: server.URL + "/v1/", Key: key, Headers: map[string]string{"X-Team": "ours"}}

	got, err := New(nil).Transcribe(t.Context(), m, "voice.ogg", []byte("OggS"))
	if want := "/v1/audio/transcriptions voice.ogg Bearer " + key + " ours"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	m.ID = "other"
	if _, err = New(nil).Transcribe(t.Context(), m, "voice.ogg", nil); kindOf(err) != Auth || strings.Contains(err.Error(), key) {
		t.Errorf("a refusal that echoes the key gave %v", err)
	}
}

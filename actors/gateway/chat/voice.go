package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"kalo/config"
	"kalo/internal/llm"
)

// transcribe turns speech into text, through the OpenAI-style audio API of the transcription model.
func transcribe(ctx context.Context, source *config.Source, name string, audio []byte) (string, error) {
	settings, _ := source.Settings() // usable even beside an error
	if settings.TranscriptionModel == "" {
		return "", errors.New("set transcription_model in config.yaml to send voice messages, or type it")
	}
	model, err := source.Model(settings.TranscriptionModel)
	if err != nil {
		return "", err
	}
	heard, err := llm.New(source.HTTPClient()).Transcribe(ctx, model, cmp.Or(name, "voice.ogg"), audio)
	if err != nil {
		return "", fmt.Errorf("%s could not transcribe it: %w", model.Ref(), err)
	}
	return heard, nil
}

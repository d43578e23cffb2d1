package llm

import (
	"bytes"
	"context"
	"io"
	"net/http"

	openai "github.com/sashabaranov/go-openai"

	"kalo/config"
)

// Transcribe turns speech into text, through OpenAI's audio API. Providers
// tell the format by the file's name. The error is an *Error, or ctx.Err().
func (c *Client) Transcribe(ctx context.Context, m config.Model, name string, audio []byte) (string, error) {
	x := c.begin(ctx, withQuirks(m), 0)
	defer x.close()
	heard, err := openAIThrough(x, formDoer{x}).CreateTranscription(x.ctx, openai.AudioRequest{
		Model: m.ID, FilePath: name, Reader: bytes.NewReader(audio),
	})
	if err != nil {
		return "", x.explain(ctx, err)
	}
	return heard.Text, nil
}

// formDoer sends go-openai's own request, with the exchange's credentials, limits and errors.
type formDoer struct{ x *exchange }

func (d formDoer) Do(req *http.Request) (*http.Response, error) {
	if err := d.x.send(req); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(d.x)}, nil
}

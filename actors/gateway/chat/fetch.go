package chat

import (
	"context"
	"io"
	"strings"
	"time"

	"kalo/actors"
	"kalo/internal/attach"
)

const fetchTimeout = 3 * time.Minute // for all the files of a message

func (l *link) fetch(ctx context.Context, f fetch) (actors.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	if len(f.Files) > attach.MaxFiles {
		return fetched{Failure: l.words("A message may have at most %d files.", "一条消息最多带 %d 个文件。", attach.MaxFiles)}, nil
	}
	var got fetched
	for _, file := range f.Files {
		if err := l.fetchOne(ctx, file, &got); err != nil {
			return fetched{Failure: l.words("Your message was not passed on, because of %s: %s", "你的消息没有转交，因为 %s 出了问题：%s",
				file.Name, l.explain(err).Reason)}, nil
		}
	}
	return got, nil
}

func (l *link) fetchOne(ctx context.Context, file Attachment, got *fetched) error {
	data, err := l.download(ctx, file)
	for try := 1; err != nil && troubleOf(err).Trouble == Unreachable && try < 3; try++ {
		if Sleep(ctx, actors.Backoff(firstRetry, longestRetry, try)) == nil {
			data, err = l.download(ctx, file)
		}
	}
	if err != nil {
		return err
	}
	if !file.Voice {
		path, err := attach.Save(l.hub.Core.AttachmentDir, file.Name, data)
		got.Paths = append(got.Paths, path)
		return err
	}
	speech, err := transcribe(ctx, l.hub.Config, file.Name, data)
	if err == nil && strings.TrimSpace(speech) == "" {
		return Refused.Errorf("no words could be made out")
	}
	got.Speech += speech + "\n"
	return err
}

func (l *link) download(ctx context.Context, file Attachment) ([]byte, error) {
	listener, ok := l.open().(Listener)
	if !ok {
		return nil, Refused.Errorf("%s is no longer paired", l.Title)
	}
	body, err := listener.Download(ctx, file)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, attach.MaxFileBytes+1))
	if len(data) > attach.MaxFileBytes {
		return nil, Refused.Errorf("it is over %d MB", attach.MaxFileBytes>>20)
	}
	return data, err
}

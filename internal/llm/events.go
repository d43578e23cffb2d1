package llm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/tidwall/gjson"
)

const (
	maxEvent = 32 << 20
	maxNoise = 4 << 10
)

// events reads JSON objects from server-sent events, from lines of JSON, or
// from one plain JSON document, which some servers send in place of a stream.
type events struct {
	in      *bufio.Reader
	line    []byte
	afterCR bool
	batch   []gjson.Result // the rest of an array of events
	pending []byte         // an object that spans lines
	noise   []byte         // the start of what, since the last event, was neither an event nor a comment

	started bool // an event has arrived
	framed  bool // a line has begun with "data:"
	failing bool // the event that is arriving is named "error"
	done    bool // the stream ended with [DONE]
}

func newEvents(r io.Reader) *events {
	return &events{in: bufio.NewReader(r)}
}

// next returns the next event, io.EOF after the last, or the failure that an event reports.
func (e *events) next() (gjson.Result, error) {
	for len(e.batch) == 0 {
		if err := e.fill(); err != nil {
			return gjson.Result{}, err
		}
	}
	event := e.batch[0]
	e.batch = e.batch[1:]
	if e.failing {
		return event, readFailure(0, event)
	}
	return event, eventFailure(event)
}

// fill reads one event, or an array of them, which is how Gemini sends errors and some proxies everything.
func (e *events) fill() error {
	data, err := e.nextData()
	// A proxy may put its own words, and a [DONE], in place of the rest of a reply.
	if errors.Is(err, io.EOF) && len(e.noise) > 0 {
		return &failure{
			kind: Transient, what: "sent something other than a model's reply", words: pageTitle(string(e.noise)),
			remedy: "check the proxy and the provider's baseUrl",
		}
	}
	if err != nil {
		return err
	}
	e.started, e.noise, e.batch = true, nil, gjson.ParseBytes(data).Array()
	return nil
}

func (e *events) nextData() ([]byte, error) {
	for !e.done {
		line, err := e.readLine()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		data, isData := e.dataOf(line)

		switch {
		case len(data) == 0:
		case string(data) == "[DONE]":
			e.done = true
		case len(e.pending) > 0:
			if e.pending = append(e.pending, data...); len(e.pending) > maxEvent {
				return nil, errTooLarge("an event", maxEvent)
			}
		case data[0] != '{' && e.failing:
			return marshal(object{"message": string(data)}), nil
		case data[0] != '{' && data[0] != '[', !isData && len(e.noise) > 0 && !e.started:
			e.noise = append(append(e.noise, ' '), data...)
			e.noise = e.noise[:min(len(e.noise), maxNoise)]
		case json.Valid(data):
			return data, nil
		default:
			e.pending = append(e.pending, data...)
		}

		if len(e.pending) > 0 && (len(line) == 0 && e.framed || err != nil || e.done) {
			return e.takePending()
		}
		if err != nil {
			break
		}
	}
	if e.failing {
		return []byte("{}"), nil
	}
	return nil, io.EOF
}

// takePending ends an event that spans lines. To skip a broken one would leave a hole in the answer.
func (e *events) takePending() ([]byte, error) {
	data := e.pending
	e.pending = nil
	if !json.Valid(data) {
		return nil, &failure{kind: Transient, what: "sent a reply that was cut off or garbled"}
	}
	return data, nil
}

// dataOf returns what a line adds to an event: a data field's value, or all of a line that is no field.
func (e *events) dataOf(line []byte) (data []byte, isField bool) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(name) {
	case "data":
		e.framed = true
		return bytes.TrimSpace(bytes.TrimPrefix(value, []byte("data:"))), true // a proxy may frame it again
	case "error": // llama.cpp's own field
		e.failing = true
		return value, true
	case "event":
		e.failing = e.failing || string(value) == "error"
		return nil, true
	case "", "id", "retry":
		return nil, true
	}
	return line, false
}

// readLine returns a line that ends in LF, CRLF or CR, or the rest with an error.
func (e *events) readLine() ([]byte, error) {
	e.line = e.line[:0]
	for len(e.line) <= maxEvent {
		if _, err := e.in.Peek(1); err != nil {
			return e.line, err
		}
		buffered, _ := e.in.Peek(e.in.Buffered())
		skipLF := e.afterCR && buffered[0] == '\n'
		e.afterCR = false
		end := bytes.IndexAny(buffered, "\r\n")
		switch {
		case skipLF:
			_, _ = e.in.Discard(1)
		case end < 0:
			e.line = append(e.line, buffered...)
			_, _ = e.in.Discard(len(buffered))
		default:
			e.line = append(e.line, buffered[:end]...)
			e.afterCR = buffered[end] == '\r'
			_, _ = e.in.Discard(end + 1)
			return e.line, nil
		}
	}
	return nil, errTooLarge("an event", maxEvent)
}

// each hands events to read until it has seen the last that matters, or they end.
func each(next func() (gjson.Result, error), read func(gjson.Result) (last bool, err error)) error {
	for {
		event, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if last, err := read(event); last || err != nil {
			return err
		}
	}
}

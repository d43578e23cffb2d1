package session

import (
	"cmp"
	"context"
	"slices"

	"kalo/internal/fault"
	"kalo/internal/rpc"
	"kalo/internal/transcript"
)

const (
	defaultPageLines = 100
	maxPageLines     = 2000
)

// PageParams are the parameters of session.history.
type PageParams struct {
	Ref
	Before string `json:"before"` // the id of the line that follows the page
	Limit  int    `json:"limit,omitempty"`
	// Reach lengthens the page to take in the line with this id, unless that is too far back.
	Reach string `json:"reach,omitempty"`
}

// LinePage is the result of session.history.
type LinePage struct {
	Messages []Line `json:"messages"`
	Earlier  int    `json:"earlier"` // how many lines come before Messages
}

// RegisterReading adds the methods that page through a session and export it.
func (v *Service) RegisterReading(r *rpc.Registry) {
	rpc.Method(r, "session.history", func(_ context.Context, p PageParams) (LinePage, error) { return v.page(p) })
	rpc.Method(r, "session.export", func(_ context.Context, p ChatExportParams) (ChatExport, error) { return v.export(p) })
}

// page counts back from a line, not from the end, so a reply that arrives meanwhile shifts nothing.
func (v *Service) page(p PageParams) (page LinePage, err error) {
	if p.Limit < 0 || p.Limit > maxPageLines {
		return page, fault.Invalid.Errorf("a page has 1 to %d messages", maxPageLines)
	}
	now, err := v.peek(p.Session)
	if err != nil {
		return page, err
	}
	end := indexOfEntry(now.path, p.Before)
	if end < 0 {
		return page, fault.NotFound.Errorf("the conversation has no message %q; it may have been edited away", p.Before)
	}
	path, limit := now.path[:end], cmp.Or(p.Limit, defaultPageLines)
	if start := indexOfEntry(path, p.Reach); start >= 0 {
		if _, distance := linesOf(path[start:], 0); distance <= maxPageLines {
			limit = max(limit, distance)
		}
	}
	page.Messages, page.Earlier = linesOf(path, limit)
	return page, nil
}

func indexOfEntry(path []*transcript.Entry, id string) int {
	return slices.IndexFunc(path, func(e *transcript.Entry) bool { return e.ID == id })
}

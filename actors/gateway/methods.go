package gateway

import (
	"context"
	"slices"

	"kalo/actors"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

const defaultLimit = 50

// InboxQuery is the parameters of inbox.list.
type InboxQuery struct {
	Limit  int  `json:"limit,omitempty"`  // the newest so many
	Unread bool `json:"unread,omitempty"` // only those
}

// InboxList is the result of inbox.list. Its counts are of the whole inbox.
type InboxList struct {
	Notifications []InboxEntry `json:"notifications"` // newest first
	More          bool         `json:"more"`
	Unread        int          `json:"unread"`
	Undelivered   int          `json:"undelivered"`
	Problems      []string     `json:"problems"`
}

// InboxChoice names one notification, or all of them.
type InboxChoice struct {
	ID  string `json:"id,omitempty"`
	All bool   `json:"all,omitempty"`
}

// Register adds the inbox's methods and events.
func (v *Service) Register(r *rpc.Registry) {
	rpc.Method(r, "inbox.list", v.list)
	rpc.Method(r, "inbox.read", v.each(v.mark(true)))
	rpc.Method(r, "inbox.unread", v.each(v.mark(false)))
	rpc.Method(r, "inbox.remove", v.each(func(e InboxEntry) error { return v.Inbox.remove(e.ID) }))
	rpc.Method(r, "inbox.retry", v.retry)
	rpc.EventType[actors.Notification](r, EventAdded)
	rpc.EventType[rpc.Empty](r, EventChanged)
}

func (v *Service) list(_ context.Context, q InboxQuery) (list InboxList, err error) {
	entries, err := v.Inbox.find(func(InboxEntry) bool { return true })
	if err != nil {
		return list, err
	}
	for _, e := range entries {
		if !e.Read {
			list.Unread++
		}
		if e.has(Undelivered) {
			list.Undelivered++
		}
	}
	if q.Limit <= 0 {
		q.Limit = defaultLimit
	}
	entries = slices.DeleteFunc(entries, func(e InboxEntry) bool { return q.Unread && e.Read })
	slices.Reverse(entries)
	list.Notifications, list.Problems = v.Inbox.whole(entries, q.Limit)
	list.More = len(entries) > q.Limit
	return list, nil
}

// each returns a method that acts on the chosen notifications.
func (v *Service) each(act func(InboxEntry) error) func(context.Context, InboxChoice) (rpc.Empty, error) {
	return func(_ context.Context, choice InboxChoice) (rpc.Empty, error) {
		if choice.All == (choice.ID != "") {
			return rpc.Empty{}, fault.Invalid.Errorf("give either an id, or all")
		}
		entries, err := v.Inbox.find(func(e InboxEntry) bool { return choice.All || e.ID == choice.ID })
		if err == nil && len(entries) == 0 && !choice.All {
			err = fault.NotFound.Errorf("the inbox has no notification %q", choice.ID)
		}
		defer v.changed()
		for _, entry := range entries {
			if err == nil {
				err = act(entry)
			}
		}
		return rpc.Empty{}, err
	}
}

func (v *Service) mark(read bool) func(InboxEntry) error {
	return func(e InboxEntry) error {
		if e.Read == read {
			return nil
		}
		return v.Inbox.set(e.ID, "read", read)
	}
}

// retry queues what was given up again, and ends any backoff.
func (v *Service) retry(ctx context.Context, choice InboxChoice) (rpc.Empty, error) {
	_, err := v.each(v.requeue)(ctx, choice)
	if err == nil && v.Serving {
		err = v.Resume()
	}
	return rpc.Empty{}, err
}

func (v *Service) requeue(e InboxEntry) error {
	for channel, d := range e.Deliveries {
		if d.Status != Undelivered {
			continue
		}
		if err := v.Inbox.record(e.ID, channel, Delivery{Status: Pending, Since: v.System.Now()}); err != nil {
			return err
		}
	}
	return nil
}

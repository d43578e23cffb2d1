package chat

import (
	"context"
	"slices"
	"strings"

	"kalo/config"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

const maxAllowed = 50

// ChannelRef names a channel.
type ChannelRef struct {
	Name string `json:"name"`
}

// ChannelForm is the parameters of channels.pair.
type ChannelForm struct {
	ChannelRef
	Form map[string]string `json:"form"`
}

// ChannelQR is the result of channels.scan.
type ChannelQR struct {
	QR string `json:"qr"`
}

// ChannelDigits is the parameters of channels.digits.
type ChannelDigits struct {
	ChannelRef
	Digits string `json:"digits"`
}

// ChannelEdit is the parameters of channels.configure. An absent field keeps what is stored.
type ChannelEdit struct {
	ChannelRef
	Enabled *bool    `json:"enabled,omitempty"`
	Topics  []string `json:"topics,omitzero"`
	Allow   []string `json:"allow,omitzero"`
}

func (r ChannelRef) channel() string { return r.Name }

// Register adds the methods and the event of channels.
func (h *Hub) Register(r *rpc.Registry) {
	rpc.Method(r, "channels.list", h.list)
	rpc.Method(r, "channels.scan", func(ctx context.Context, p ChannelRef) (ChannelQR, error) {
		qr, err := h.Scan(ctx, p.Name)
		return ChannelQR{qr}, err
	})
	method(h, r, "channels.pair", func(ctx context.Context, l *link, p ChannelForm) error { return l.pair(ctx, p.Form) })
	method(h, r, "channels.digits", func(_ context.Context, l *link, p ChannelDigits) error { return l.enterDigits(p.Digits) })
	method(h, r, "channels.cancel", func(_ context.Context, l *link, _ ChannelRef) error { l.cancelScan(); return nil })
	method(h, r, "channels.unpair", func(_ context.Context, l *link, _ ChannelRef) error { return l.unpair() })
	method(h, r, "channels.configure", func(_ context.Context, l *link, p ChannelEdit) error { return l.configure(p) })
	method(h, r, "channels.retry", func(_ context.Context, l *link, _ ChannelRef) error { return l.refresh(true) })
	method(h, r, "channels.test", func(_ context.Context, l *link, _ ChannelRef) error { return l.test() })
	rpc.EventType[rpc.Empty](r, EventChanged)
}

// method adds a method that acts on one channel.
func method[P interface{ channel() string }](h *Hub, r *rpc.Registry, name string, act func(context.Context, *link, P) error) {
	rpc.Method(r, name, func(ctx context.Context, p P) (rpc.Empty, error) {
		l, err := h.link(p.channel())
		if err == nil {
			err = act(ctx, l, p)
		}
		return rpc.Empty{}, err
	})
}

func checkTopics(topics []string) error {
	for _, topic := range topics {
		if !slices.Contains(allTopics(), topic) {
			return fault.Invalid.Errorf("%q is not a topic; use %s", topic, strings.Join(allTopics(), ", "))
		}
	}
	return nil
}

func (l *link) configure(edit ChannelEdit) error {
	if err := checkTopics(edit.Topics); err != nil {
		return err
	}
	if len(edit.Allow) > maxAllowed || slices.ContainsFunc(edit.Allow, func(id string) bool { return len(strings.Fields(id)) != 1 }) {
		return fault.Invalid.Errorf("allow takes at most %d user ids, each one word", maxAllowed)
	}
	err := l.hub.Config.EditChannel(l.Name, func(c *config.Channel) {
		if edit.Enabled != nil {
			c.Off = !*edit.Enabled
		}
		if edit.Topics != nil {
			c.Topics = edit.Topics
		}
		if edit.Allow != nil {
			c.Allow = edit.Allow
		}
	})
	if err != nil {
		return err
	}
	return l.refresh(false)
}

// test posts a message, whose delivery shows what became of it.
func (l *link) test() error {
	if !l.hub.Gateway.Serving {
		return fault.Unavailable.Errorf("a test message needs the server; start it with kalo serve")
	}
	if !slices.Contains(l.hub.Reachable(), l.Name) {
		return fault.Conflict.Errorf("pair %s and switch it on first", l.Title)
	}
	text := l.words("This is a test message from Kalo.", "这是来自 Kalo 的测试消息。")
	return l.hub.system().Interject(l.path(), "", letter{To: l.saved().Owner, Text: text, Plain: true})
}

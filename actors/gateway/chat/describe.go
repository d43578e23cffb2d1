package chat

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/skip2/go-qrcode"

	"kalo/actors/gateway"
	"kalo/config"
	"kalo/internal/rpc"
)

// The states of a channel.
const (
	stateUnpaired   = "unpaired"
	stateOff        = "off"
	stateReady      = "ready" // of one that only sends, and so holds no connection
	stateConnecting = "connecting"
	stateConnected  = "connected"
	stateDown       = "down"
	stateExpired    = "expired"
)

// ChannelList is the result of channels.list.
type ChannelList struct {
	Channels []ChannelInfo `json:"channels"`
	Topics   []string      `json:"topics"` // all that there are
}

// ChannelInfo describes a channel on the settings page. It holds no secret.
type ChannelInfo struct {
	Name    string         `json:"name"`
	Title   string         `json:"title"`
	Fields  []ChannelField `json:"fields"` // none, if it has no form
	CanScan bool           `json:"can_scan"`

	// State is unpaired, off, ready, connecting, connected, down or expired.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	Bot    string `json:"bot,omitempty"`
	Owner  string `json:"owner,omitempty"`
	// Code makes the owner of whoever sends it to the bot.
	Code       string            `json:"code,omitempty"`
	Allow      []string          `json:"allow"`
	Strangers  []ChannelStranger `json:"strangers"`
	Topics     []string          `json:"topics"`
	Scan       *ChannelScan      `json:"scan"`
	Deliveries []ChannelDelivery `json:"deliveries"` // newest first
}

// ChannelStranger is someone who has written to the bot since Kalo started, and was ignored.
type ChannelStranger struct {
	ID   string    `json:"id"`
	Name string    `json:"name,omitempty"`
	Time time.Time `json:"time"`
}

// ChannelScan is a pairing by QR code that is under way, or has failed.
type ChannelScan struct {
	Step  string `json:"step"` // waiting, scanned, digits or failed
	QR    string `json:"qr"`
	Image []byte `json:"image,omitempty"` // the code, as a PNG
	Error string `json:"error,omitempty"`
}

// ChannelDelivery is how far one message has got.
type ChannelDelivery struct {
	ID     string    `json:"id"`
	Text   string    `json:"text"`   // its start
	Status string    `json:"status"` // pending, held, delivered or undelivered
	Reason string    `json:"reason,omitempty"`
	Time   time.Time `json:"time"`
}

func (h *Hub) list(context.Context, rpc.Empty) (ChannelList, error) {
	list := ChannelList{Channels: []ChannelInfo{}, Topics: allTopics()}
	for _, l := range h.links {
		info, err := l.describe()
		if err != nil {
			return list, err
		}
		if info.Scan != nil && info.Scan.Step == stepWaiting {
			info.Scan.Image, _ = qrcode.Encode(info.Scan.QR, qrcode.Medium, -1) // too long a text is still shown
		}
		list.Channels = append(list.Channels, info)
	}
	return list, nil
}

func (l *link) describe() (ChannelInfo, error) {
	var c channel
	_, err := l.hub.system().Inspect(l.path(), &c)
	saved := l.saved()
	info := ChannelInfo{
		Name: l.Name, Title: l.Title, Fields: append([]ChannelField{}, l.Fields...), Bot: saved.Bot, Owner: saved.Owner,
		Allow: append([]string{}, saved.Allow...), Topics: saved.Topics, Deliveries: c.deliveries(),
	}
	_, info.CanScan = l.service.(ScanPairer)
	info.State, info.Reason = l.state(saved, &c)
	if saved.Topics == nil {
		info.Topics = allTopics()
	}
	if saved.Owner == "" {
		info.Code = saved.Code
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	info.Strangers = slices.DeleteFunc(append([]ChannelStranger{}, l.strangers...), func(s ChannelStranger) bool {
		return s.ID == saved.Owner || slices.Contains(saved.Allow, s.ID)
	})
	if l.scan != nil && l.scan.shown.Step != "" {
		info.Scan = new(l.scan.shown)
	}
	if info.State == stateUnpaired {
		info.Reason = l.unadopted
	}
	return info, err
}

func (l *link) state(saved config.Channel, c *channel) (state, reason string) {
	switch {
	case !saved.Paired():
		return stateUnpaired, ""
	case saved.Off:
		return stateOff, ""
	case saved.Problem != "" || c.Expired != "":
		return stateExpired, cmp.Or(saved.Problem, c.Expired)
	case !l.listens():
		return stateReady, ""
	case l.up.Load():
		return stateConnected, ""
	case c.Outage != "":
		return stateDown, c.Outage
	}
	return stateConnecting, ""
}

func (o *outbox) deliveries() []ChannelDelivery {
	all := []ChannelDelivery{}
	for _, l := range slices.Backward(o.Letters) {
		d := ChannelDelivery{l.ID, l.Summary, gateway.Pending, l.Reason, l.Time}
		if o.Held != "" {
			d.Status, d.Reason = gateway.Held, o.Held
		}
		if l.Edit == "" {
			all = append(all, d)
		}
	}
	return append(all, o.Recent...)
}

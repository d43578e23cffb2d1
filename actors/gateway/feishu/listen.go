package feishu

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"runtime"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkevent "github.com/larksuite/oapi-sdk-go/v3/event"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"
	"github.com/tidwall/gjson"

	"kalo/actors/gateway/chat"
)

const eventMessage = "im.message.receive_v1"

// Listen implements chat.Listener. Package chat reconnects, not the SDK, which
// would wait for minutes and tell nobody.
func (c *conn) Listen(ctx context.Context, r chat.Receiver) error {
	client := c.newClient(r) // the SDK cannot start one again that has connected
	defer release(client)
	err := client.Start(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	refused, ok := errors.AsType[*larkws.ClientError](err)
	if !ok {
		return unreachable(err)
	}
	// The SDK does not tell a wrong secret from too many connections. Signing in does.
	if _, err := c.api.signIn(ctx); err != nil {
		return err
	}
	return chat.Unreachable.Errorf("Feishu refused the long connection (%v); check that the app is published, and that no other program uses it", refused)
}

func (c *conn) newClient(r chat.Receiver) *larkws.Client {
	var order sorter
	events := newDispatcher()
	// The SDK acknowledges an event when its handler returns, as failed if that is with an error.
	events.OnCustomizedEvent(eventMessage, func(ctx context.Context, pushed *larkevent.EventReq) error {
		event := gjson.GetBytes(pushed.Body, "event")
		return order.run(event.Get("message.create_time").Int(), func() error { return c.hear(ctx, event, r) })
	})
	events.OnP2CardActionTrigger(func(_ context.Context, pushed *callback.CardActionTriggerEvent) (*callback.CardActionTriggerResponse, error) {
		return &callback.CardActionTriggerResponse{}, r.Receive(pressOf(gjson.ParseBytes(pushed.Body)))
	})
	// Apps commonly subscribe to these. With no handler they would fail, and be pushed again for hours.
	for _, name := range []string{
		"im.message.message_read_v1", "im.message.recalled_v1", "im.message.reaction.created_v1", "im.message.reaction.deleted_v1",
		"im.chat.access_event.bot_p2p_chat_entered_v1", "im.chat.member.bot.added_v1", "im.chat.member.bot.deleted_v1",
	} {
		events.OnCustomizedEvent(name, func(context.Context, *larkevent.EventReq) error { return nil })
	}
	return larkws.NewClient(c.api.appID, c.api.secret,
		larkws.WithDomain(c.api.base()), larkws.WithEventHandler(events), larkws.WithAutoReconnect(false), larkws.WithLogger(silence{}),
		larkws.WithHttpClient(&http.Client{Transport: c.api.client.Transport, Timeout: callTimeout}), larkws.WithWebSocketDialer(c.dialer),
		larkws.WithOnReady(r.Connected))
}

// release ends the goroutine that tidies a client's cache. The SDK leaves that to
// a finalizer, which never runs, since the goroutine itself keeps the cache alive.
func release(client *larkws.Client) {
	cache := reflect.ValueOf(client).Elem().FieldByName("cache")
	runtime.SetFinalizer(exposed(cache).Interface(), nil)
	exposed(cache.Elem().FieldByName("cron").Elem().FieldByName("stop")).Close()
}

// exposed makes a private field of the SDK usable.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// newDispatcher does the work of the SDK's constructor, which prints a line to stdout whatever
// the logger. Scripts take the first line there to mean that the server is ready.
func newDispatcher() *dispatcher.EventDispatcher {
	events := &dispatcher.EventDispatcher{Config: &larkcore.Config{Logger: silence{}}}
	for _, field := range reflect.ValueOf(events).Elem().Fields() {
		if field.Kind() == reflect.Map { // a private table of handlers
			exposed(field).Set(reflect.MakeMap(field.Type()))
		}
	}
	return events
}

// silence is the SDK's logger. Its own prints to stdout, whole messages included.
type silence struct{}

func (silence) Debug(context.Context, ...any) {}
func (silence) Info(context.Context, ...any)  {}
func (silence) Warn(context.Context, ...any)  {}
func (silence) Error(context.Context, ...any) {}

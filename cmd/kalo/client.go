package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kalo/actors"
	"kalo/internal/instance"
	"kalo/internal/rpc"
	"kalo/persistence"
)

// client is a command's way to Kalo.
type client struct {
	rpc.Client
	local *app // nil when a server does the work
}

// withClient lends use the running server or, if there is none, actors in this
// process. Those never open the server's store, so they resume none of its work.
func withClient(cmd *cobra.Command, use func(client) error) error {
	source, err := sourceOf(cmd)
	if err != nil {
		return err
	}
	if server, ok := instance.Find(source.Home().Run()); ok {
		return use(client{Client: rpc.Remote(server.URL, server.Token)})
	}
	a, err := newApp(source, "", persistence.NewScratch())
	if err == nil {
		err = a.start()
	}
	if err != nil {
		return err
	}
	err = use(client{rpc.Local(a.methods, a.system.Subscribe), a})
	a.settle(cmd.Context())
	return errors.Join(err, a.stop())
}

// settle waits for accepted work, which would otherwise end with the process.
func (a *app) settle(ctx context.Context) {
	for ctx.Err() == nil {
		infos, err := a.system.List("")
		busy := func(info actors.Info) bool { return info.Mailbox > 0 || info.Status == "running" }
		if err != nil || !slices.ContainsFunc(infos, busy) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

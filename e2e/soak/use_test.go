//go:build linux && amd64

package soak

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"kalo/actors/evolver"
	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/rpc"
)

const (
	visitsPerDay = 12
	oldChats     = 3
	searchEvery  = 3 // days
	// idleTime is enough for actors, caches and helper processes to leave memory.
	idleTime = 15 * time.Minute
)

// pages are what the web app asks for as its owner looks around.
var pages = []string{
	"server.info", "session.list", "inbox.list", "job.list", "feeds.list", "schedule.list", "reminder.list",
	"notes.overview", "memory.list", "usage.report", "actors.tree",
}

// liveDay is a busy person's day. It ends with a server at rest.
func (w *world) liveDay(number int) {
	if number%searchEvery == 1 {
		w.search(number)
	}
	w.Call("inbox.remove", harness.Params{"all": true}, nil) // or it would take all month to reach its bound
	for i := range visitsPerDay {
		w.visit(number*visitsPerDay + i)
		w.pass(day/visitsPerDay - idleTime)
		w.pass(idleTime)
	}
	w.await("the channels to reconnect", w.isConnected)
	for range 3 { // it hands memory back once it has seen a few quiet seconds
		w.pass(2 * time.Second)
	}
}

func (w *world) visit(n int) {
	tab, err := rpc.Remote(w.Server.URL, w.Server.Token).Subscribe(w.t.Context(), rpc.Subscription{})
	check(w.t, err)
	if n%2 == 0 {
		defer tab.Close()
	} else {
		w.t.Cleanup(tab.Close) // its laptop sleeps, and never says goodbye
	}
	w.Call(pages[n%len(pages)], nil, nil)

	headline, reminder := w.publish(), fmt.Sprintf("Errand %d.", n)
	w.Call("reminder.add", harness.Params{"text": "in 30 minutes " + reminder}, nil)
	for range 2 {
		w.Call("job.run", harness.Params{"command": "seq 1000"}, nil)
	}
	w.chat(fmt.Sprint("old-", n%oldChats), fmt.Sprintf("What about %s?", headline))
	if n%2 == 0 {
		w.newChat(fmt.Sprint("new-", n), n/2)
	} else {
		w.text(w.phones[n/2%len(w.phones)], fmt.Sprint("Message", n))
	}
	if n%visitsPerDay == 0 {
		w.Call("notes.write", harness.Params{"path": fmt.Sprintf("diary/%d.md", n), "content": "# " + headline + "\n\nSee [[plans]].\n"}, nil)
		w.Call("notes.write", harness.Params{"path": "plans.md", "content": "# Plans\n\n" + reminder + "\n"}, nil)
		w.Call("notes.search", harness.Params{"query": "headline"}, nil)
		w.Call("session.search", harness.Params{"query": "headline"}, nil)
		w.chat("old-0", fmt.Sprintf("/remember On day %d I read %s", n/visitsPerDay, headline))
	}
}

// newChat has three turns with tools. One chat in six is then deleted.
func (w *world) newChat(id string, n int) {
	file := fmt.Sprintf("list-%d.txt", n%10)
	read := please("read_file", harness.Params{"path": file})
	w.chat(id, please("bash", harness.Params{"command": fmt.Sprintf("echo %s | tee -a %s", id, file)}))
	w.chat(id, read)
	w.chat(id, []string{
		please("write_file", harness.Params{"path": id + ".txt", "content": id}),
		please("spawn_subagent", harness.Params{"task": read}),
		please("bash", harness.Params{"command": "seq 20000"}),
	}[n%3])
	if n%6 == 0 {
		w.Call("session.delete", harness.Params{"session": id}, nil)
	}
}

// chat sends a message under an id, as the web app does, and approves what it leads to.
func (w *world) chat(id, text string) {
	w.t.Helper()
	w.Call("session.send", harness.Params{"session": id, "id": w.clock.now().Format(time.RFC3339Nano), "text": text}, nil)
	view := w.Settle(id)
	for view.Status == session.StatusWaiting {
		view = w.Approve(id)
	}
	if answer := harness.Answer(view); view.Error != nil || !strings.HasPrefix(text, "/") && !strings.HasPrefix(answer, "Heard") {
		w.t.Fatalf("%q left the session so: %+v", text, view)
	}
}

func (w *world) text(p phone, word string) {
	w.t.Helper()
	w.await("the channels to reconnect", w.isConnected)
	p.say(word)
	w.await("a reply on "+p.name, func() bool { return p.heard("Heard: " + word) })
}

// search runs an experiment whose programs print their own scores.
func (w *world) search(n int) {
	dir := filepath.Join(w.Project, fmt.Sprint("experiment-", n))
	harness.WriteFile(w.t, dir+"/era-run.json", `{"task": "Print a large number.", "seed": "seed", "eval": "sh program.sh", "budget": 4}`)
	harness.WriteFile(w.t, dir+"/seed/program.sh", "echo 0\n")
	var gate evolver.GateReport
	w.Call("evolve.verify", harness.Params{"dir": dir}, &gate)
	w.Call("evolve.start", harness.Params{"dir": dir, "approve": gate.Digest, "parallel": 2}, nil)
	w.await("the search to finish", func() bool {
		var list evolver.SearchList
		w.Call("evolve.runs", harness.Params{"dir": dir}, &list)
		return list.Runs[0].Status == "finished"
	})
}

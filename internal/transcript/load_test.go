package transcript

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestPendingLinesKeepTheirEntriesOnceWritten(t *testing.T) {
	l := NewLibrary(t.TempDir())
	file := l.dir + "/new.jsonl"
	a, b := said("1", "", "a"), said("2", "1", "b")
	early := load(t, l, file, headerLine, a)
	if early.Header().Cwd != "/app" {
		t.Errorf("header = %+v, want the pending one", early.Header())
	}
	write(t, file, lines(headerLine, a)+b[:30])
	late := load(t, l, file, headerLine, a, b)
	wantShown(t, late, "a b")
	if late.Entry("1") != early.Entry("1") {
		t.Error("an entry was parsed again")
	}
	if early.Entry("2") != nil || early.Leaf() != "1" {
		t.Error("an earlier snapshot changed")
	}
}

func TestPendingLineThatNeverArrivesIsForgotten(t *testing.T) {
	l, file := libraryWith(t, lines(headerLine, said("1", "", "a")))
	early := load(t, l, file, said("2", "1", "b"))
	wantShown(t, load(t, l, file), "a")
	appendTo(t, file, lines(said("2", "1", "other")))
	wantShown(t, load(t, l, file), "a other")
	wantShown(t, early, "a b")
}

func TestMessageAfterATornLineSurvives(t *testing.T) {
	l, file := libraryWith(t, lines(headerLine, said("1", "", "a"))+`{"type":"message","id":"2","par`)
	next := said("2", load(t, l, file).Leaf(), "b")
	appendTo(t, file, "\n"+lines(next))
	wantShown(t, load(t, l, file), "a b")
}

func TestLoadNoticesEdits(t *testing.T) {
	tests := []struct{ name, after, want string }{
		{"shortened", lines(said("1", "", "a")), "a"},
		{"rewritten at the same size", lines(said("1", "", "x"), said("2", "1", "b")), "x b"},
		{"rewritten longer", lines(said("1", "", "xyz"), said("2", "1", "b"), said("3", "2", "c")), "xyz b c"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			l, file := libraryWith(t, lines(said("1", "", "a"), said("2", "1", "b")))
			load(t, l, file)
			must(t, os.Chtimes(write(t, file, tt.after), noon(), noon()))
			wantShown(t, load(t, l, file), tt.want)
			must(t, os.Remove(file))
			wantShown(t, load(t, l, file), "")
		})
	}
}

// However the bytes trickle into the file, each reader sees every committed line once.
func TestLoadFollowsAWriter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	l, file := libraryWith(t, "")
	all := strings.SplitAfter(chain(100), "\n")
	written := 0
	for n := 1; n <= 100; n++ {
		committed := strings.Join(all[:n+1], "")
		next := written + random.IntN(len(committed)-written+1)
		appendTo(t, file, committed[written:next])
		written = next
		firstPending := random.IntN(strings.Count(committed[:written], "\n") + 1)
		var readers sync.WaitGroup
		for range 3 {
			readers.Go(func() {
				log := load(t, l, file, all[firstPending:n+1]...)
				if got := len(log.Path(log.Leaf())); got != n || len(log.Entries()) != n {
					t.Errorf("saw a path of %d in %d entries, want %d", got, len(log.Entries()), n)
				}
			})
		}
		readers.Wait()
	}
}

func TestLongSessionAllocatesNoMoreThanAShortOne(t *testing.T) {
	allocations := func(n int) float64 {
		l, file := libraryWith(t, chain(n))
		next := said("next", fmt.Sprint(n), "x")
		return testing.AllocsPerRun(20, func() {
			log := load(t, l, file, next)
			Context(log.Path(log.Leaf()))
		})
	}
	if short, long := allocations(100), allocations(1000); long > short {
		t.Errorf("%v allocations at 1,000 entries, %v at 100", long, short)
	}
}

func TestCacheLetsGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, file := libraryWith(t, chain(5))
		first := load(t, l, file).Entry("1")
		time.Sleep(maxCacheIdle + time.Second)
		second := load(t, l, file).Entry("1")
		if second == first {
			t.Error("an idle file stayed in memory")
		}
		l.readers.limit = 10
		load(t, l, file)
		if load(t, l, file).Entry("1") != second {
			t.Error("the file in use was dropped")
		}
		load(t, l, write(t, l.dir+"/other.jsonl", chain(5)))
		if load(t, l, file).Entry("1") == second {
			t.Error("the cache outgrew its limit")
		}
	})
}

func BenchmarkContext(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			l, file := libraryWith(b, chain(n))
			for b.Loop() {
				log := load(b, l, file)
				Context(log.Path(log.Leaf()))
			}
		})
	}
}

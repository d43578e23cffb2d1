package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kalo/e2e/harness"
	"kalo/internal/notes"
)

const noteBytes = 5000

// noteQueries are rare, common and absent, in both scripts. Each is rg's to find too.
var noteQueries = []string{"部署方案", "Redis", "e", "一", "no such phrase", "没有这句话"}

// writeNotes makes notes of Chinese and Latin words, with the frequencies of natural text.
func writeNotes(b *testing.B, k *harness.Kalo, count int) {
	random := rand.New(rand.NewPCG(1, 1))
	words := make([]string, 20_000)
	for i := range words {
		if i%2 == 0 {
			words[i] = string([]rune{'一' + rune(i/2%3000), '一' + random.Int32N(3000)})
			continue
		}
		for range 2 + random.IntN(7) {
			words[i] += string(rune('a' + random.IntN(26)))
		}
		words[i] += " "
	}
	common := rand.NewZipf(random, 1.1, 3, uint64(len(words)-1))
	for n := range count {
		var text strings.Builder
		fmt.Fprintf(&text, "---\ntitle: Note %d\ntags: [a, b]\ndate: 2026-09-%02d\n---\nSee [[Note %d]].\n", n, 1+n%28, n/2)
		for text.Len() < noteBytes {
			for range 20 {
				text.WriteString(words[common.Uint64()])
			}
			text.WriteString([]string{"，", "。\n", ". The ", "\n\n"}[random.IntN(4)])
		}
		if n%1000 == 0 {
			text.WriteString("周五讨论了部署方案和redis迁移\n")
		}
		path := k.InHome(fmt.Sprintf("knowledge/d%d/n%d.md", n%50, n))
		must(b, os.MkdirAll(filepath.Dir(path), 0o700))
		must(b, os.WriteFile(path, []byte(text.String()), 0o600)) // a sync for each would take minutes
	}
}

func timed(do func()) float64 {
	start := time.Now()
	do()
	return millis(time.Since(start))
}

// BenchmarkNoteSearch calls notes.search on a server, in turn with ripgrep on the same files.
func BenchmarkNoteSearch(b *testing.B) {
	smaller := 0.0
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			k := harness.New(b)
			writeNotes(b, k, count)
			k.Start()
			var found notes.NoteHits
			search := func(query string) float64 {
				return timed(func() { k.Call("notes.search", harness.Params{"query": query}, &found) })
			}
			ripgrep := func(query string) float64 {
				return timed(func() {
					cmd := exec.CommandContext(b.Context(), "rg", "-niF", "-m3", query, k.InHome("knowledge"))
					if _, err := cmd.Output(); cmd.ProcessState.ExitCode() != 1 {
						must(b, err)
					}
				})
			}
			ripgrep(noteQueries[0]) // warms the disk cache
			theirFirst, first := ripgrep(noteQueries[0]), search(noteQueries[0])
			second := search(noteQueries[0]) // while the catalog is being read
			if found.Matching != count/1000 {
				b.Fatalf("%d notes match", found.Matching)
			}
			k.Call("notes.overview", nil, nil) // waits for the catalog
			var mean, theirMean, worstRatio float64
			for _, query := range noteQueries {
				var ours, theirs []float64
				for range 5 {
					ours, theirs = append(ours, search(query)), append(theirs, ripgrep(query))
				}
				mean, theirMean = mean+median(ours)/float64(len(noteQueries)), theirMean+median(theirs)/float64(len(noteQueries))
				worstRatio = max(worstRatio, median(ours)/median(theirs))
			}
			figures := map[string]float64{
				"first/ripgrep": first / theirFirst, "second/ripgrep": second / theirFirst,
				"search-ms": mean, "ripgrep-ms": theirMean, "worst/ripgrep": worstRatio,
				"resident-MB": megabytes(b, k.Server.PID, "VmRSS"),
			}
			if smaller > 0 {
				figures["search/smaller"] = mean / smaller
			}
			smaller = mean
			report(b, figures)
		})
	}
}

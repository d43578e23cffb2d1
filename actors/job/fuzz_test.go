package job

import (
	"errors"
	"reflect"
	"slices"
	"testing"
)

func FuzzMetricsAreTheSameHoweverTheOutputArrives(f *testing.F) {
	f.Add([]byte("loss: 1e6\rloss: NaN\r\nloss: 中文\nloss: 0.5"), uint8(3))
	f.Fuzz(func(t *testing.T, printed []byte, size uint8) {
		metricsOf := func(size int) []JobMetric {
			o := order{Folder: folder{Dir: t.TempDir()}, ID: "a"}
			o.Rules = []JobRule{{Metric: "loss", Match: `loss: (\S+)`}}
			out, err := newOutput(o, (*boundedFile).halve)
			if err != nil {
				t.Fatal(err)
			}
			for part := range slices.Chunk(printed, size) {
				err = errors.Join(err, out.meter.read(part))
			}
			if err := errors.Join(err, out.meter.close(), out.log.close()); err != nil {
				t.Fatal(err)
			}
			return o.Folder.metrics(o.ID)
		}
		if got, want := metricsOf(int(size)+1), metricsOf(len(printed)+1); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v in parts, and %v whole", printed, got, want)
		}
	})
}

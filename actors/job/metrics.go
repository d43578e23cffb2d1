package job

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"
)

const (
	maxMetrics = 2 << 20  // the file
	maxLine    = 16 << 10 // how much of a line the rules see
	maxPoints  = 200      // in one JobMetric
)

// reading is a line of <id>.metrics.jsonl.
type reading struct {
	At     int64  `json:"at"`
	Metric string `json:"metric"`
	Value  any    `json:"value"` // a number if it is one, and otherwise text
}

// meter applies a job's rules to its output.
type meter struct {
	matchers []matcher
	file     *boundedFile
	line     opening
}

// read takes the next output. A carriage return ends a line too, as progress bars have it.
func (m *meter) read(p []byte) (err error) {
	for len(m.matchers) > 0 {
		end := bytes.IndexAny(p, "\r\n")
		if end < 0 {
			_, _ = m.line.Write(p)
			break
		}
		_, _ = m.line.Write(p[:end])
		p, err = p[end+1:], cmp.Or(err, m.endLine())
	}
	return err
}

func (m *meter) endLine() error {
	if len(m.line) == 0 {
		return nil
	}
	var lines bytes.Buffer
	for _, rule := range m.matchers {
		if match := rule.pattern.FindSubmatch(m.line); match != nil {
			value := valueOf(string(bytes.TrimSpace(match[min(1, len(match)-1)])))
			_ = json.NewEncoder(&lines).Encode(reading{time.Now().UnixMilli(), rule.metric, value}) // text or a finite number
		}
	}
	m.line = m.line[:0]
	return m.file.append(lines.Bytes())
}

func (m *meter) close() error {
	if m.file == nil {
		return nil
	}
	return cmp.Or(m.endLine(), m.file.close())
}

func valueOf(text string) any {
	if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
		return n
	}
	return fmt.Sprintf("%.120s", text)
}

// JobMetric is what one rule has read so far.
type JobMetric struct {
	Name   string `json:"name"`
	Latest string `json:"latest"`
	// Points are its numbers in order, thinned evenly where there are many.
	Points []float64 `json:"points"`
}

// metrics returns a job's metrics, in the order in which they first appear.
func (f folder) metrics(id string) []JobMetric {
	metrics := []JobMetric{}
	file, err := os.Open(f.path(id, metricsFile))
	if err != nil {
		return metrics
	}
	defer file.Close()
	text, _, _, _ := readRange(file, -maxMetrics, maxMetrics) // what cannot be read shows as nothing

	for line := range bytes.Lines(text) {
		var r reading
		if json.Unmarshal(line, &r) != nil {
			continue // it is being written
		}
		i := slices.IndexFunc(metrics, func(m JobMetric) bool { return m.Name == r.Metric })
		if i < 0 {
			i, metrics = len(metrics), append(metrics, JobMetric{Name: r.Metric, Points: []float64{}})
		}
		latest, _ := json.Marshal(r.Value) // it has just been JSON; fmt would write a million as 1e+06
		switch value := r.Value.(type) {
		case string:
			metrics[i].Latest = value
		case float64:
			metrics[i].Latest, metrics[i].Points = string(latest), append(metrics[i].Points, value)
		}
	}
	for i, m := range metrics {
		metrics[i].Points = thin(m.Points)
	}
	return metrics
}

// thin keeps the first point, the last, and evenly spaced ones between.
func thin(points []float64) []float64 {
	if len(points) <= maxPoints {
		return points
	}
	kept := make([]float64, maxPoints)
	for i := range kept {
		kept[i] = points[i*(len(points)-1)/(maxPoints-1)]
	}
	return kept
}

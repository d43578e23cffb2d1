package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/actors/tool/shell"
	"kalo/internal/jsonfile"
)

// MaxBudget is the most expansions that a run may have.
const MaxBudget = 100_000

const (
	maxSeconds = 7 * 24 * 3600
	maxWords   = 64 << 10 // bytes, of a text for the agent
)

// Spec is the content of era-run.json.
type Spec struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Task    string `json:"task"`
	Seed    string `json:"seed"`

	Eval          string  `json:"eval"`
	MetricGoal    string  `json:"metricGoal"`
	EvalTimeout   Seconds `json:"evalTimeout"`
	EvalMemoryMB  int     `json:"evalMemoryMB"`
	EvalRepeats   int     `json:"evalRepeats"`
	EvalAggregate string  `json:"evalAggregate"`
	HoldoutEval   string  `json:"holdoutEval"`
	HoldoutWhen   string  `json:"holdoutWhen"`
	Contract      string  `json:"contract"`

	Budget         int     `json:"budget"`
	BestBy         string  `json:"bestBy"`
	LcbZ           float64 `json:"lcbZ"`
	CPuct          float64 `json:"cPuct"`
	RecombineEvery int     `json:"recombineEvery"`

	MutateTimeout    Seconds `json:"mutateTimeout"`
	MaxSteps         int     `json:"maxSteps"`
	Ideas            string  `json:"ideas"`
	ExtraInstruction string  `json:"extraInstruction"`

	Evolves      []string `json:"evolves"`
	ScoreMeaning string   `json:"scoreMeaning"`
	EraBin       any      `json:"eraBin"` // another program's setting
}

// Seconds is a time limit as the files give it.
type Seconds float64

// Duration converts it.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

func parseSpec(text string) (Spec, error) {
	s := Spec{
		Version: 1, Budget: 20, EvalTimeout: 300, EvalMemoryMB: 4096, EvalRepeats: 1,
		LcbZ: 1, CPuct: 1, RecombineEvery: 4, MutateTimeout: 1200, MaxSteps: 20,
	}
	if err := decode(text, &s); err != nil {
		return s, err
	}
	s.Name = cmp.Or(s.Name, "run")
	return s, cmp.Or(
		checkVersion(s.Version),
		CheckName(s.Name),
		required("task", s.Task), required("seed", s.Seed), required("eval", s.Eval),
		shell.Check("eval", s.Eval), shell.Check("holdoutEval", cmp.Or(s.HoldoutEval, s.Eval)),
		short("task", s.Task), short("extraInstruction", s.ExtraInstruction), short("scoreMeaning", s.ScoreMeaning),
		// A misspelt "min" must not send the search the other way for hours.
		oneOf("metricGoal", &s.MetricGoal, "max", "min"),
		oneOf("evalAggregate", &s.EvalAggregate, "mean", "median", "min", "max"),
		oneOf("bestBy", &s.BestBy, "mean", "lcb"),
		oneOf("holdoutWhen", &s.HoldoutWhen, "best", "all", "end"),
		within("budget", s.Budget, MaxBudget),
		within("evalTimeout", s.EvalTimeout, maxSeconds),
		within("mutateTimeout", s.MutateTimeout, maxSeconds),
		within("evalMemoryMB", s.EvalMemoryMB, 1<<24),
		within("evalRepeats", s.EvalRepeats, 1000),
		within("maxSteps", s.MaxSteps, 10_000),
		within("recombineEvery", s.RecombineEvery, 1<<30),
		within("lcbZ", s.LcbZ, 1000),
		within("cPuct", s.CPuct, 1e6),
	)
}

// decode refuses a key that the struct lacks, which is most likely a misspelt one.
func decode[T any](text string, into *T) error {
	text = string(jsonfile.Plain([]byte(text)))
	if err := jsonfile.Decode([]byte(text), into); err != nil {
		return err
	}
	var known []string
	for field := range reflect.TypeFor[T]().Fields() {
		known = append(known, field.Tag.Get("json"))
	}
	for key := range gjson.Parse(text).Map() {
		if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }) {
			return fmt.Errorf("%.80q is not a key; use %s", key, strings.Join(known, ", "))
		}
	}
	return nil
}

func checkVersion(version int) error {
	if version != 1 {
		return fmt.Errorf("version is %d, and Kalo knows only 1", version)
	}
	return nil
}

// CheckName refuses what cannot be the name of a run's folder.
func CheckName(name string) error {
	if ok, _ := regexp.MatchString(`^[^./\\:*?"<>|\pC\s][^/\\:*?"<>|\pC]{0,63}$`, name); !ok {
		return fmt.Errorf("name is %.80q; use up to 64 characters that can name a folder, with no dot first", name)
	}
	return nil
}

func required(key, value string) error {
	if strings.TrimSpace(value) == "" {
		return errors.New(key + " is missing")
	}
	return nil
}

func short(key, value string) error {
	if len(value) > maxWords {
		return fmt.Errorf("%s is over the limit of %d KB; put long text in a file of the seed", key, maxWords>>10)
	}
	return nil
}

// oneOf tidies a choice. The first is the default.
func oneOf(key string, value *string, choices ...string) error {
	if *value = cmp.Or(strings.ToLower(strings.TrimSpace(*value)), choices[0]); !slices.Contains(choices, *value) {
		return fmt.Errorf("%s is %.80q; use %s", key, *value, strings.Join(choices, " or "))
	}
	return nil
}

func within[N int | float64 | Seconds](key string, value, limit N) error {
	if value <= 0 || value > limit {
		return fmt.Errorf("%s is %v; use a number above 0 and at most %v", key, value, limit)
	}
	return nil
}

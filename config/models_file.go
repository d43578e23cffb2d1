package config

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/internal/jsonfile"
)

// modelsFile is what models.json says, in its order.
type modelsFile struct {
	providers []providerSpec
	warnings  []string
}

type providerSpec struct {
	id             string
	Name           string
	BaseURL        string
	API            string
	APIKey         string
	AuthHeader     bool
	Headers        map[string]string
	Compat         compatSpec
	Models         []modelSpec
	ModelOverrides map[string]modelSpec
}

type modelSpec struct {
	ID               string
	Name             string
	API              string
	Reasoning        *bool
	Input            []string
	ContextWindow    float64 // some programs write 128000.0
	MaxTokens        float64
	Cost             *Price
	Headers          map[string]string
	Compat           compatSpec
	SamplingParams   map[string]json.RawMessage
	ThinkingLevelMap map[string]*string
}

// compatSpec is a Compat that tells false from unset, so that one layer can undo another.
type compatSpec struct {
	SupportsReasoningEffort          *bool
	SupportsUsageInStreaming         *bool
	MaxTokensField                   string
	RequiresToolResultName           *bool
	RequiresAssistantAfterToolResult *bool
	RequiresThinkingAsText           *bool
	RequiresReasoningContent         *bool
	ThinkingFormat                   string
}

func parseModels(text []byte) (modelsFile, error) {
	var f modelsFile
	var decoded struct{ Providers map[string]providerSpec }
	if err := jsonfile.Decode(text, &decoded); err != nil {
		return f, err
	}
	root := gjson.ParseBytes(text)
	f.warnOfTypos(text, root, "providers")
	_, providers := member(root, "providers")
	if !providers.IsObject() {
		return f, nil
	}
	providers.ForEach(func(id, value gjson.Result) bool {
		spec := decoded.Providers[id.Str]
		spec.id = id.Str
		f.providers = append(f.providers, spec)
		f.warnOfTypos(text, value, "baseUrl", "apiKey", "authHeader", "headers", "compat", "models", "modelOverrides")
		_, models := member(value, "models")
		models.ForEach(func(_, model gjson.Result) bool {
			if _, id := member(model, "id"); model.IsObject() && strings.TrimSpace(id.Str) == "" {
				f.warn(text, model, `a model has no "id", and is ignored`)
			}
			f.warnOfTypos(text, model, "contextWindow", "maxTokens", "reasoning", "samplingParams", "thinkingLevelMap")
			return true
		})
		return true
	})
	return f, nil
}

// warnOfTypos reports keys that are nearly known ones. Others may belong to another program.
func (f *modelsFile) warnOfTypos(text []byte, object gjson.Result, known ...string) {
	object.ForEach(func(key, _ gjson.Result) bool {
		if meant, distance := nearest(key.Str, known); distance == 1 || distance == 2 {
			f.warn(text, key, fmt.Sprintf("%q is not a known field, and is ignored; the nearest is %q", key.Str, meant))
		}
		return true
	})
}

func (f *modelsFile) warn(text []byte, at gjson.Result, warning string) {
	if len(f.warnings) < maxWarnings {
		f.warnings = append(f.warnings, fmt.Sprintf("line %d: %s", jsonfile.LineAt(text, at.Index), warning))
	}
}

// authFile is what auth.json says, by provider.
type authFile map[string]credential

type credential struct {
	Type         string
	Key          string
	EncryptedKey string
	// An OAuth sign-in is not used, but its tokens are secrets.
	Access, Refresh string
}

func parseAuth(text []byte) (authFile, error) {
	var f authFile
	err := jsonfile.Decode(text, &f)
	return f, err
}

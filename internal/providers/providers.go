// Package providers holds the RPC methods with which a person sets up models.
package providers

import (
	"context"
	"time"

	"kalo/config"
	"kalo/internal/fault"
	"kalo/internal/llm"
	"kalo/internal/rpc"
	"kalo/internal/transcript"
)

// probeTimeout leaves a local server time to load its model.
const probeTimeout = 2 * time.Minute

// PresetList is the result of providers.presets.
type PresetList struct {
	Presets []config.Preset `json:"presets"`
}

// ProviderList is the result of providers.list.
type ProviderList struct {
	Providers []config.ProviderInfo `json:"providers"`
}

// ModelList is the result of providers.models.
type ModelList struct {
	Models []string `json:"models"`
}

// TestResult is the result of providers.test.
type TestResult struct {
	Reply string `json:"reply"`
}

// ProviderRef names a provider.
type ProviderRef struct {
	ID string `json:"id"`
}

// ModelRef names a model as "provider/model".
type ModelRef struct {
	Model string `json:"model"`
}

// Register adds the methods.
func Register(r *rpc.Registry, source *config.Source, client *llm.Client) {
	rpc.Method(r, "providers.presets", func(context.Context, rpc.Empty) (PresetList, error) {
		return PresetList{config.Presets()}, nil
	})
	rpc.Method(r, "providers.list", func(context.Context, rpc.Empty) (ProviderList, error) {
		list, err := source.Providers()
		return ProviderList{list}, err
	})
	rpc.Method(r, "providers.save", func(_ context.Context, edit config.ProviderEdit) (rpc.Empty, error) {
		return rpc.Empty{}, source.SaveProvider(edit)
	})
	rpc.Method(r, "providers.delete", func(_ context.Context, p ProviderRef) (rpc.Empty, error) {
		return rpc.Empty{}, source.DeleteProvider(p.ID)
	})
	rpc.Method(r, "providers.default", func(_ context.Context, p ModelRef) (rpc.Empty, error) {
		return rpc.Empty{}, source.SetDefaultModel(p.Model)
	})
	rpc.Method(r, "providers.models", probe(source, func(ctx context.Context, model config.Model) (ModelList, error) {
		models, err := client.ListModels(ctx, model)
		return ModelList{models}, err
	}))
	rpc.Method(r, "providers.test", probe(source, func(ctx context.Context, model config.Model) (TestResult, error) {
		if model.ID == "" {
			return TestResult{}, fault.Invalid.Errorf("name a model to test")
		}
		hello := &transcript.Message{Role: transcript.RoleUser, Content: transcript.Text("Say hello in three words.")}
		reply, err := client.Stream(ctx, llm.Request{Model: model, Messages: []*transcript.Message{hello}}, nil)
		return TestResult{reply.Content.Text()}, err
	}))
}

// probe makes a method that tries an edit before it is saved.
func probe[R any](source *config.Source, try func(context.Context, config.Model) (R, error)) func(context.Context, config.ProviderEdit) (R, error) {
	return func(ctx context.Context, edit config.ProviderEdit) (result R, err error) {
		model, err := source.Preview(edit)
		if err != nil {
			return result, err
		}
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		return try(ctx, model)
	}
}

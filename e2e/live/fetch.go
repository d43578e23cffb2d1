//go:build live

package live

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

const (
	// Qwen can call tools, and its makers publish it ready to serve.
	qwenRepo = "Qwen/Qwen2.5-0.5B-Instruct-GGUF"
	qwenFile = "qwen2.5-0.5b-instruct-q4_k_m.gguf"
	// SmolLM2 can only chat, and must be converted.
	smolRepo = "HuggingFaceTB/SmolLM2-135M-Instruct"
	smolFile = "smollm2-135m-instruct-f16.gguf"
)

//go:embed convert.py
var converter string

// findServer returns the llama-server on PATH, or else installs conda-forge's.
func findServer(t testing.TB, cache string) string {
	if path, err := exec.LookPath("llama-server"); err == nil {
		return path
	}
	prefix := filepath.Join(cache, "llama")
	path := filepath.Join(prefix, "bin", "llama-server")
	if exists(path) {
		return path
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		t.Fatal("put llama-server on PATH, or micromamba to install it with")
	}
	spec := "llama.cpp"
	if runtime.GOOS == "linux" {
		spec += "=*=cpu*" // the builds for GPUs bring gigabytes of libraries
	}
	run(t, "micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", spec)
	return path
}

// findModel returns $KALO_LIVE_MODEL, or else the best small model that the hub will give.
func findModel(t testing.TB, cache string) string {
	if path := os.Getenv("KALO_LIVE_MODEL"); path != "" {
		return path
	}
	err := download(t, qwenRepo, qwenFile, cache)
	if err == nil {
		return filepath.Join(cache, qwenFile)
	}
	t.Logf("using %s instead: %v", smolRepo, err)

	model := filepath.Join(cache, smolFile)
	if exists(model) {
		return model
	}
	weights := filepath.Join(cache, filepath.Base(smolRepo))
	for _, file := range []string{"config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"} {
		check(t, download(t, smolRepo, file, weights))
	}
	venv := filepath.Join(cache, "python")
	python := filepath.Join(venv, "bin", "python")
	run(t, "python3", "-m", "venv", venv)
	run(t, python, "-m", "pip", "install", "--quiet", "gguf==0.19.0")
	run(t, python, "-c", converter, weights, model+".part")
	check(t, os.Rename(model+".part", model))
	check(t, os.RemoveAll(weights))
	return model
}

// download puts a file of a Hugging Face repository in dir, unless it is there.
func download(t testing.TB, repo, file, dir string) error {
	path := filepath.Join(dir, file)
	if exists(path) {
		return nil
	}
	url := cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co") + "/" + repo + "/resolve/main/" + file
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	check(t, err)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, resp.Status)
	}
	check(t, os.MkdirAll(dir, 0o700))
	part, err := os.Create(path + ".part")
	check(t, err)
	defer part.Close()
	if _, err := io.Copy(part, resp.Body); err != nil {
		return fmt.Errorf("download %s: %w", url, err)
	}
	check(t, part.Close())
	return os.Rename(part.Name(), path)
}

func run(t testing.TB, program string, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

//go:build peers && linux

package peers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// nodeVersion is new enough for OpenClaw, and pi runs on it too.
const nodeVersion = "26.10.0"

func cached(path ...string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		panic(err)
	}
	return filepath.Join(cache, "kalo-bench", filepath.Join(path...))
}

// installOnce runs the commands that fill a folder, unless they have all succeeded before.
func installOnce(dir string, commands ...[]string) error {
	mark := filepath.Join(dir, "installed")
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	fmt.Println("Installing", dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for _, args := range commands {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "PATH="+nodeBin()+":"+os.Getenv("PATH"))
		if log, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, log)
		}
	}
	return os.WriteFile(mark, nil, 0o600)
}

func nodeBin() string { return cached("node-"+nodeVersion, "bin") }

// installFromNPM runs none of the package's scripts, only the commands in after.
func installFromNPM(dir, spec string, after ...[]string) error {
	node := filepath.Dir(nodeBin())
	if err := installOnce(node, []string{"micromamba", "create", "-q", "-y", "-p", node, "-c", "conda-forge", "nodejs=" + nodeVersion}); err != nil {
		return err
	}
	npm := []string{filepath.Join(nodeBin(), "npm"), "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", spec}
	return installOnce(dir, append([][]string{npm}, after...)...)
}

// Package process builds programs and runs them as children of a test, so that it can kill, freeze and restart them.
package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/berth/berth/internal/testdb"
)

// The packages of the daemon and of the command line.
const (
	Berthd = "github.com/berth/berth/cmd/server"
	Berth  = "github.com/berth/berth/cmd/berth"
)

var built struct {
	sync.Mutex
	dir   string
	paths map[string]string // by package
}

// Main is the TestMain of a package that uses this one.
func Main(m *testing.M) {
	var err error
	if built.dir, err = os.MkdirTemp("", "berth-bin-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	built.paths = map[string]string{}
	code := testdb.Run(m)
	_ = os.RemoveAll(built.dir)
	os.Exit(code)
}

// Build returns the path of a main package's program, which is built once.
func Build(tb testing.TB, pkg string) string {
	tb.Helper()
	built.Lock()
	defer built.Unlock()
	if built.paths[pkg] == "" {
		path := filepath.Join(built.dir, filepath.Base(pkg))
		if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, pkg).CombinedOutput(); err != nil {
			tb.Fatalf("build %s: %v\n%s", pkg, err, out)
		}
		built.paths[pkg] = path
	}
	return built.paths[pkg]
}

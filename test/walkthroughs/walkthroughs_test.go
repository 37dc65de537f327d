package walkthroughs_test

import (
	"os/exec"
	"path"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
	"github.com/berth/berth/internal/testdb/process"
	"github.com/berth/berth/internal/testdb/zktest"
)

func TestMain(m *testing.M) { process.Main(m) }

// programs returns a folder with berth in it.
func programs(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"bash", "curl"} {
		_, err := exec.LookPath(name)
		testdb.Need(t, err, exec.ErrNotFound)
	}
	return path.Dir(process.Build(t, process.Berth))
}

func TestDatabase(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) { follow(t, "docs/walkthroughs/database.md", s) })
}

func TestGPUFleet(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) { follow(t, "docs/walkthroughs/gpu-fleet.md", s) })
}

func TestZooKeeper(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		follow(t, "docs/walkthroughs/zookeeper.md", s, "localhost:2181", zktest.Start(t))
	})
}

func TestReferencePages(t *testing.T) {
	for _, name := range []string{
		"README.md", "docs/api.md", "docs/cli.md", "docs/nodes.md", "docs/requests.md", "docs/state-store.md", "docs/storm.md",
		"docs/task-infos.md", "docs/what-if.md", "docs/yarn.md",
	} {
		t.Run(path.Base(name), func(t *testing.T) { follow(t, name, apitest.Start(t, testdb.SQLite(t), apitest.Options{})) })
	}
}

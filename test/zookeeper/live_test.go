package zookeeper_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-zookeeper/zk"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb/process"
	"github.com/berth/berth/internal/testdb/zktest"
	"github.com/berth/berth/internal/znode"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shared(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../shared/data", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("there is no ../shared")
	}
	must(t, err)
	return data
}

// startZooKeeper runs a server on loopback that holds the nodes, and returns its address. Nobody may change or delete them.
func startZooKeeper(t *testing.T, nodes tree) string {
	t.Helper()
	address := zktest.Start(t)
	must(t, znode.Write(address, nodes, zk.PermRead|zk.PermCreate))
	return address
}

func TestTheCommandImportsALiveTree(t *testing.T) {
	var nodes tree
	var offers map[string]jsontext.Value
	must(t, json.Unmarshal(shared(t, "zookeeper-dump.json"), &nodes))
	must(t, json.Unmarshal(shared(t, "zookeeper-offers.json"), &offers))
	written, address, berth := shared(t, "zookeeper-svc.yml"), startZooKeeper(t, nodes), process.Build(t, process.Berth)
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		command := func(root string, more ...string) *exec.Cmd {
			cmd := exec.Command(berth, append([]string{"import", "zookeeper", "--servers", address, "--root", root}, more...)...)
			cmd.Env = []string{"BERTH_URL=" + s.URL}
			return cmd
		}
		run := func(outcome string, more ...string) {
			t.Helper()
			cmd := command("/dcos-service-ledger/", append(more, "-o", "json")...)
			cmd.Stderr = t.Output()
			out, err := cmd.Output()
			must(t, err)
			var got report
			must(t, json.Unmarshal(out, &got))
			equal(t, got, report{[]imported{{"ledger", outcome, 3, 29, 0, 4, 4}}, []apitest.Fault{}})
		}
		if out, err := command("/none").CombinedOutput(); err == nil || !bytes.Contains(out, []byte("/none: zk: node does not exist")) {
			t.Errorf("a wrong root: %v: %s", err, out)
		}
		run("created", "--dry-run")
		s.Get("/v1/services/ledger").Want(404)
		run("created")
		run("repeated")

		s.Restart()
		for _, name := range []string{"as_dumped", "all_tasks_ended"} {
			equal(t, cleanup(s, "ledger", `{"offers":`+string(offers[name])+"}"), [2]int{})
		}
		relaunch := func(more string) {
			t.Helper()
			for _, pod := range []string{"store-0", "store-1", "gateway-0"} {
				got := apitest.As[placement](s.Post("/v1/services/ledger/pods/"+pod+"/place", "{"+more+`"offers":`+string(offers["all_tasks_ended"])+"}"))
				equal(t, got.types(), []string{"LAUNCH_GROUP"})
			}
		}
		relaunch(`"dry_run":true,`)
		target := string(s.Get("/v1/services/ledger/target").Body)
		for _, part := range []string{`UNIQUE`, `GROUP_BY`, `"REPLICAS":"2"`, `"env-key":"PORT_METRICS"`} {
			if !strings.Contains(target, part) {
				t.Errorf("the spec lacks %s: %s", part, target)
			}
		}
		// The file that the tree was written for asks for the very same.
		s.Put("/v1/services/ledger", written).Want(200)
		relaunch("")
	})
}

package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func start(tb testing.TB) *apitest.Server {
	tb.Helper()
	return apitest.Start(tb, testdb.SQLite(tb), apitest.Options{})
}

// populate makes a small cluster with something for each view of nodes and requests.
func populate(s *apitest.Server) *apitest.Server {
	s.Put("/v1/config", `{"resource_types": [{"name": "scratch", "unit": "G"}],
		"queues": [{"name": "root.ml", "guaranteed": {"gpus": 2}, "maximum": {"gpus": 4}}, {"name": "root.default"}]}`).OK()
	s.Post("/v1/nodes", `{"nodes": [
		{"id": "a1", "hostname": "a1.example", "zone": "a", "rack": "/r1", "attributes": {"model": "T4"}, "ports": "31000-31009",
		 "resources": {"cpus": 8, "mem": "32Gi", "gpus": 2, "scratch": 50},
		 "mounts": [{"root": "/mnt/a", "size": "500Gi", "profile": "nvme"}, {"root": "/mnt/b", "size": "2Ti"}]},
		{"id": "a2", "zone": "a", "rack": "/r2", "resources": {"cpus": 8, "mem": "32Gi"}},
		{"id": "b1", "zone": "b", "state": "cordoned", "resources": {"cpus": 16, "mem": "64Gi"}},
		{"id": "b2", "zone": "b", "state": "down", "resources": {"cpus": 16, "mem": "64Gi"}},
		{"id": "c1", "zone": "c", "partition": "batch", "resources": {"cpus": 8, "mem": "32Gi"}}]}`).OK()
	s.Post("/v1/requests", `{"id": "db", "queue": "ml", "resources": {"cpus": 4, "mem": "8Gi", "gpus": 0.5}, "ports": [{"name": "http"}],
		"volumes": [{"path": "data", "type": "MOUNT", "size": "100Gi", "profiles": ["nvme"]}]}`).OK()
	s.Post("/v1/requests", `{"id": "train", "queue": "ml", "resources": {"gpus": 2}}`).OK()
	return s
}

// addNodes registers n nodes in four zones and racks of 40, with the ids n000000 and on.
func addNodes(s *apitest.Server, n int) {
	nodes := make([]string, n)
	for i := range nodes {
		nodes[i] = fmt.Sprintf(`{"id":"n%06d","zone":"z%d","rack":"/r%d","resources":{"cpus":64,"mem":"256Gi","disk":"2Ti","gpus":4}}`, i, 4*i/n, i/40)
	}
	s.Post("/v1/nodes", `{"nodes":[`+strings.Join(nodes, ",")+`]}`).OK()
}

// addServices deploys "store" on nodes, and shows "legacy" an offer with a volume that none of its pods holds.
func addServices(s *apitest.Server) {
	const spec = `{"name": %q, "pods": {"data": {"count": 2, "tasks": {"server": {"goal": "RUNNING", "cmd": "./serve", "cpus": 1, "memory": 1024}}}}}`
	for _, name := range []string{"store", "legacy"} {
		s.Put("/v1/services/"+name, fmt.Sprintf(spec, name)).OK()
	}
	s.Put("/v1/nodes/s1", `{"resources": {"cpus": 2, "mem": "2Gi", "disk": "10Gi"}}`).OK()
	s.Post("/v1/services/store/pods/data-0/place", `{}`).OK()
	s.Post("/v1/services/legacy/cleanup", `{"offers": [{
		"id": {"value": "o1"}, "framework_id": {"value": "f1"}, "agent_id": {"value": "agent-7"}, "hostname": "mesos-7.example",
		"resources": [{"name": "disk", "type": "SCALAR", "scalar": {"value": 51200},
			"disk": {"persistence": {"id": "old-log"}, "volume": {"container_path": "log", "mode": "RW"}},
			"reservations": [{"type": "DYNAMIC", "role": "legacy-role", "principal": "legacy-principal",
				"labels": {"labels": [{"key": "resource_id", "value": "left-behind"}]}}]}]}]}`).OK()
}

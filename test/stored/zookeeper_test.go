package stored_test

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/znode"
)

// zooKeeperTree is an import of one pod, whose executor another scheduler started.
func zooKeeperTree() string {
	const root = "/dcos-service-moved"
	m := znode.Message
	cpus := func(field int, id string) []byte {
		return m(field, m(1, "cpus", 2, 0, 3, m(1, 1.0), 13, m(1, "ops", 2, znode.Labels("resource_id", id), 3, "moved-role", 4, 2)))
	}
	body, _ := json.Marshal(map[string]map[string][]byte{"tree": {
		root + "/SchemaVersion": []byte("1"), root + "/FrameworkID": m(1, "f2"), root + "/ConfigTarget": []byte("v1"),
		root + "/Configurations/v1": []byte(`{"name":"moved","role":"moved-role","principal":"ops","user":"nobody","pod-specs":[{"type":"db","count":1,"task-specs":[
			{"name":"main","goal":"RUNNING","command-spec":{"value":"serve"},
			 "resource-set":{"id":"main-resource-set","resource-specifications":[{"name":"cpus","value":{"scalar":{"value":1.0}}}]}}]}]}`),
		root + "/Tasks/db-0-main/TaskStatus": m(1, m(1, "old-task"), 2, 1),
		root + "/Tasks/db-0-main/TaskInfo": slices.Concat(
			m(1, "db-0-main", 2, m(1, "old-task"), 3, m(1, "a4"), 5, slices.Concat(m(1, m(1, "old-executor"), 8, m(1, "f2"), 15, 1), cpus(5, "old-executor-cpus"))),
			cpus(4, "old-cpus"), m(10, znode.Labels("task_type", "db", "index", "0", "target_configuration", "v1", "offer_hostname", "a4"))),
	}}, json.Deterministic(true))
	return string(body)
}

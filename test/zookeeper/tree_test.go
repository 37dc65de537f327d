package zookeeper_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb/process"
	"github.com/berth/berth/internal/znode"
)

func TestMain(m *testing.M) { process.Main(m) }

type tree map[string][]byte

type report struct {
	Services []imported      `json:"services"`
	Ignored  []apitest.Fault `json:"ignored"`
}

type imported struct {
	ID           string `json:"id"`
	Outcome      string `json:"outcome"`
	Pods         int    `json:"pods"`
	Reservations int    `json:"reservations"`
	Orphans      int    `json:"orphans"`
	Launches     int    `json:"launches"`
	Properties   int    `json:"properties"`
}

func post(s *apitest.Server, nodes tree) *apitest.Response {
	s.TB.Helper()
	return s.Post("/v1/imports/zookeeper", map[string]tree{"tree": nodes})
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

var message, labels = znode.Message, znode.Labels

// reserved is a scalar of one pod, reserved for the role that the services of the tree share.
type reserved struct {
	use, name string
	amount    float64
}

var (
	ofTask     = []reserved{{"cpus", "cpus", 1}, {"volume", "disk", 100}}
	ofExecutor = []reserved{{"e-cpus", "cpus", 0.1}, {"e-mem", "mem", 32}, {"e-disk", "disk", 256}}
	ofSidecar  = []reserved{{"s-cpus", "cpus", 0.5}}
)

func resources(field int, pod string, list []reserved) (out []byte) {
	for _, r := range list {
		encoded := message(1, r.name, 2, 0, 3, message(1, r.amount),
			13, message(1, "ops", 2, labels("resource_id", pod+r.use, "namespace", "ns"), 3, "shared-role", 4, 2))
		if r.use == "volume" {
			encoded = append(encoded, message(7, message(1, message(1, pod+"data", 2, "ops"), 2, message(1, "data", 3, 1)))...)
		}
		out = append(out, message(field, encoded)...)
	}
	return out
}

// offers is the body of a call with one offer of reservations of a pod.
func offers(id, pod, executors string, list ...reserved) string {
	var written []string
	for _, r := range list {
		disk := ""
		if r.use == "volume" {
			disk = fmt.Sprintf(`,"disk":{"persistence":{"id":%q,"principal":"ops"},"volume":{"container_path":"data","mode":"RW"}}`, pod+"data")
		}
		written = append(written, fmt.Sprintf(`{"name":%q,"type":"SCALAR","scalar":{"value":%v},"reservations":[{"type":"DYNAMIC","role":"shared-role",
			"principal":"ops","labels":{"labels":[{"key":"resource_id","value":%q},{"key":"namespace","value":"ns"}]}}]%s}`, r.name, r.amount, pod+r.use, disk))
	}
	return fmt.Sprintf(`"offers":[{"id":{"value":%q},"framework_id":{"value":"f"},"agent_id":{"value":%[2]q},"hostname":%[2]q,
		"allocation_info":{"role":"shared-role"},"executor_ids":[%s],"resources":[%s]}]`, id, "agent-"+pod, executors, strings.Join(written, ","))
}

const root = "/dcos-service-multi"

const config = `{"name":%q,"role":"shared-role","principal":"ops","user":"nobody","pod-specs":[{"type":"db","count":2,"pre-reserved-role":"*",
	"placement-rule":{"@type":"AndRule","rules":[{"@type":"MaxPerHostnameRule","max":1},{"@type":"TaskTypeRule","type":"web"}]},
	"task-specs":[
		{"name":"main","goal":"RUNNING","command-spec":{"value":"serve"},"resource-set":{"id":"main-resource-set",
			"resource-specifications":[{"name":"cpus","value":{"scalar":{"value":1.0}}}],
			"volume-specifications":[{"type":"ROOT","container-path":"data","value":{"scalar":{"value":100.0}}}]}},
		{"name":"side","goal":"FINISHED","command-spec":{"value":"dump"},"resource-set":{"id":"side-resource-set",
			"resource-specifications":[{"name":"cpus","value":{"scalar":{"value":0.5}}}]}}]}]}`

// addPod stores a pod whose main task runs, and whose other task was never launched. Its ids begin with the service and its index.
func (nodes tree) addPod(service string, index int, more ...string) {
	pod := fmt.Sprint(service, index)
	for task, list := range map[string][]reserved{"main": ofTask, "side": ofSidecar} {
		name, id := fmt.Sprint("db-", index, "-", task), ""
		at := root + "/Services/" + service + "/Tasks/" + name
		if task == "main" {
			id = pod + "-task"
			nodes[at+"/TaskStatus"] = message(1, message(1, id), 2, 1, 6, 1.5, 9, 1, 10, 9)
		}
		executor := append(message(1, message(1, pod+"-executor"), 8, message(1, "f"), 15, 1, 14, labels("DCOS_SPACE", "/")), resources(5, pod, ofExecutor)...)
		nodes[at+"/TaskInfo"] = bytes.Join([][]byte{
			message(1, name, 2, message(1, id), 3, message(1, "agent-"+pod), 5, executor), resources(4, pod, list),
			message(10, labels(append(more, "task_type", "db", "index", fmt.Sprint(index), "target_configuration", "v1", "offer_hostname", "agent-"+pod)...)),
		}, nil)
	}
}

// multi is a tree of schema 2, with the services a and team/b.
func multi() tree {
	nodes := tree{
		root + "/SchemaVersion": []byte("2"), root + "/FrameworkID": message(1, "f"), root + "/ServiceList/a/Context": []byte("opaque"),
		root + "/backup-2020-01-01-000000/SchemaVersion": []byte("1"), root + "/Services/a/Properties/plan": {0, 0xff},
		root + "/Services/a/Tasks/db-0-main/Metadata/goal-state-override": []byte("PAUSED"),
		root + "/Services/a/Tasks/db-0-main/Metadata/override-status":     []byte("IN_PROGRESS"),
	}
	for id, name := range map[string]string{"a": "a", "team__b": "/team/b"} {
		nodes[root+"/Services/"+id+"/ConfigTarget"] = []byte("v1")
		nodes[root+"/Services/"+id+"/Configurations/v1"] = fmt.Appendf(nil, config, name)
		nodes.addPod(id, 0)
	}
	return nodes
}

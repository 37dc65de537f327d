package mutation_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/apitest"
)

// call has the parameters of its path in braces.
type call struct{ method, path, body string }

var parameter = regexp.MustCompile(`\{([^}]*)\}`)

// examples returns a call for each operation of a cluster, with its example as the body.
func examples(t *testing.T) (calls []call) {
	t.Helper()
	document, err := apitest.Document()
	if err != nil {
		t.Fatal(err)
	}
	known := strings.NewReplacer("nodes/{id}", "nodes/{n1}", "requests/{id}", "requests/{held}", "tasks/{id}", "tasks/{held.0}",
		"applications/{id}", "applications/{app}", "agents/{id}", "agents/{a0}", "{service}", "{db}", "{pod}", "{data-0}", "{name}", "{web}",
		"node-resources", "node-resources?node={n1}")
	for _, path := range slices.Sorted(maps.Keys(document.Paths.Map())) {
		if !strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, "/v1/tokens") || path == "/v1/events" {
			continue
		}
		operations := document.Paths.Value(path).Operations()
		for _, method := range slices.Sorted(maps.Keys(operations)) {
			c := call{method: method, path: known.Replace(path)}
			if body := operations[method].RequestBody; body != nil {
				example := body.Value.Content[slices.Min(slices.Collect(maps.Keys(body.Value.Content)))].Example
				if c.body, _ = example.(string); c.body == "" {
					text, err := json.Marshal(example, json.Deterministic(true))
					if err != nil {
						t.Fatal(err)
					}
					c.body = string(text)
				}
			}
			calls = append(calls, c)
		}
	}
	return calls
}

const (
	scalars = `{"name":"cpus","type":"SCALAR","scalar":{"value":4}},{"name":"mem","type":"SCALAR","scalar":{"value":8192}},
		{"name":"disk","type":"SCALAR","scalar":{"value":20000}},{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":31000,"end":31009}]}}`
	offer = `{"id":{"value":"o"},"framework_id":{"value":"f1"},"agent_id":{"value":"a1"},"hostname":"a1","executor_ids":[{"value":"e"}],
		"domain":{"fault_domain":{"region":{"name":"eu"},"zone":{"name":"a"}}},
		"attributes":[{"name":"rack","type":"TEXT","text":{"value":"r"}},{"name":"s","type":"SET","set":{"item":["x"]}}],"resources":[` + scalars + `,
		{"name":"disk","type":"SCALAR","scalar":{"value":900},"disk":{"source":{"type":"MOUNT","mount":{"root":"/m"}}}},
		{"name":"disk","type":"SCALAR","scalar":{"value":10},"disk":{"persistence":{"id":"p"},"volume":{"container_path":"d","mode":"RW"}},
			"reservations":[{"type":"DYNAMIC","role":"db-role","principal":"db-principal","labels":{"labels":[{"key":"resource_id","value":"lost"}]}}]}]}`
	info = `{"name":"web","task_id":{"value":"web-1"},"resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":1}}],
		"labels":{"labels":[{"key":"k","value":"v"}]},"other":{"kept":[1]},
		"executor":{"executor_id":{"value":"x"},"command":{"value":"run"},"resources":[{"name":"mem","type":"SCALAR","scalar":{"value":32}}]}}`
	service = `{"name":"db","scheduler":{"principal":"db-principal","user":"nobody"},"pods":{"data":{"count":3,"placement":"hostname:UNIQUE",
		"resource-sets":{"main":{"cpus":1,"memory":256,"ports":{"http":{"port":0,"env-key":"PORT"}},"volume":{"path":"data","type":"ROOT","size":100}}},
		"tasks":{"server":{"goal":"RUNNING","cmd":"./serve","resource-set":"main","env":{"A":"b"}}}}}}`
	machine = `"zone":"a","attributes":{"model":"T4"},"ports":"31000-31099","resources":{"cpus":32,"mem":"256Gi","disk":"1Ti","gpus":8},
		"mounts":[{"root":"/mnt/a","size":"500Gi","profile":"nvme"}]`
)

// start is the cluster that each mutant meets.
var start = []call{
	{"POST", "/v1/nodes", `{"nodes":[{"id":"n1",` + machine + `},{"id":"n2",` + machine + `}]}`},
	{"POST", "/v1/requests", `{"id":"held","resources":{"cpus":1},"node":"n1","ttl_seconds":3600}`},
	{"POST", "/v1/requests", `{"id":"waiting","resources":{"cpus":33}}`},
	{"PUT", "/v1/services/db", service},
	{"POST", "/v1/services/db/pods/data-1/place", `{"offers":[{"id":{"value":"o0"},"framework_id":{"value":"f1"},"agent_id":{"value":"a0"},"hostname":"a0","resources":[` + scalars + `]}]}`},
	{"PUT", "/v1/services/db/task-infos/web", info},
	{"PUT", "/v1/services/local", strings.Replace(service, `"db"`, `"local"`, 1)},
	{"POST", "/v1/yarn/applications", `{"id":"app"}`},
}

// fuller has the fields that the examples leave out.
var fuller = []call{
	{"POST", "/v1/requests", `{"id":"r","queue":"default","priority":1,"count":2,"gang":true,"wait":true,"explain":true,"policy":"spread","label_expression":"",
		"resources":{"cpus":1},"tags":["t"],"ttl_seconds":3600,"ports":[{"name":"p","within":"31000-31005"},{"name":"q","port":31050}],
		"volumes":[{"path":"d","size":5}],"shared":[{"name":"s","resources":{"mem":1}}],"locality":{"hosts":["n1"],"racks":["r"],"relax":true},
		"constraints":[["zone","GROUP_BY","1"],["model","MAX_PER","5"]],
		"affinity":[{"any":[{"tag":"t","scope":"zone","min":0,"max":5,"except":"u"},{"constraint":["model","IS","T4"]}]}]}`},
	{"POST", "/v1/requests", `{"node":"n1","members":[{"name":"a","count":2,"resources":{"gpus":0.5},"devices":[1]},{"name":"b","resources":{"mem":1}}]}`},
	{"POST", "/v1/requests", `{"id":"more-than-a-node-can-have","resources":{"gpus":2000}}`},
	{"PATCH", "/v1/requests/{waiting}", `{"pending":2,"resources":{"cpus":1}}`},
	{"PUT", "/v1/nodes/{n1}", `{"partition":"p","attributes":{"a":1.5,"b":["x"],"c":[[1,5]]},"resources":{"cpus":1,"seats":2}}`},
	{"PUT", "/v1/config", `{"policy":"spread","resource_types":[{"name":"cpus","minimum":1,"increment":1,"maximum":64}],"partitions":[{"name":"p","exclusive":false}],
		"queues":[{"name":"default","weight":2,"guaranteed":{"*":"50%"},"maximum":{"cpus":40},"quotas":{"p":{"guaranteed":{"mem":"2w"}}},
		"task_maximum":{"cpus":50},"preemption":true,"grace_seconds":5,"default_label_expression":"p","partitions":["p"]}]}`},
	{"PUT", "/v1/services/{db}", service},
	{"POST", "/v1/services/{db}/offers", `{"id":"c","offers":[` + offer + `]}`},
	{"POST", "/v1/services/{local}/pods/{data-0}/place", `{"id":"c","tasks":["server"],"replace":false}`},
	{"POST", "/v1/services/{plain}/task-infos/place", `{"task_infos":[` + info + `],"offers":[` + offer + `]}`},
	{"POST", "/v1/services/{db}/statuses", `{"task_id":{"value":"web-1"},"state":"TASK_RUNNING","agent_id":{"value":"a1"},"executor_id":{"value":"x"},
		"message":"m","uuid":"AAAAAAAAAAAAAAAAAAAAAA==","timestamp":1.5,"healthy":true,"other":{}}`},
	{"POST", "/v1/drains", `{"id":"d","zone":"a","parallel":2}`},
	{"POST", "/v1/yarn/applications/{app}/allocate", `{"responseId":0,"release":[],"ask":[
		{"priority":1,"allocationRequestId":7,"resourceName":"*","numContainers":2,"relaxLocality":true,"nodeLabelExpression":"",
			"capability":{"memory":1024,"vCores":1},"executionTypeRequest":{"executionType":"GUARANTEED"}},
		{"priority":1,"allocationRequestId":7,"resourceName":"n1","numContainers":1,"capability":{"memory":1024,"vCores":1}},
		{"priority":2,"allocationRequestId":8,"numContainers":1,"capability":{"memory":1024,"vCores":1},"allocationTags":["zk"],"placementConstraint":"NOTIN,NODE,zk"}]}`},
	{"PUT", "/v1/storm/topologies/{t}", `{"slots":true,"conf":{"topology.priority":5,"topology.worker.max.heap.size.mb":512,"topology.scheduler.favored.nodes":["n1"]},
		"components":[{"id":"a","parallelism":3,"shared_memory":[{"name":"c","on_heap":10,"off_heap_node":20}],
		"conf":{"topology.component.resources.onheap.memory.mb":64,"topology.component.resources.map":{"gpu.count":1}}}]}`},
}

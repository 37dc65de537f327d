package api_test

import (
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

// Bodies that use every field of the contract.
const (
	fullNode = `{"id": "n1", "hostname": "n1.example", "rack": "/r1", "zone": "a", "region": "eu", "partition": "gpu",
 "attributes": {"model": "T4"}, "resources": {"cpus": 32, "mem": "256Gi", "disk": "1Ti", "gpus": 8},
 "ports": "31000-32000", "mounts": [{"root": "/mnt/a", "size": "500Gi", "profile": "nvme"}]}`

	fullRequest = `{"id": "train-7", "queue": "root.ml", "priority": 0, "count": 2, "gang": false, "wait": true, "dry_run": false,
 "profile": "small", "resources": {"cpus": 4, "mem": "16Gi", "gpus": 0.5}, "label_expression": "gpu",
 "ports": [{"name": "http", "port": 0}], "volumes": [{"path": "data", "type": "MOUNT", "size": "100Gi"}],
 "constraints": [["model", "LIKE", "T4|V100.*"], ["@hostname", "UNIQUE"]],
 "locality": {"hosts": ["n1.example"], "racks": ["/r1"], "relax": true}}`

	fullConfig = `{"resource_types": [{"name": "mem", "minimum": 1024, "increment": 512, "maximum": "64Gi"}, {"name": "scratch", "unit": "G"}],
 "profiles": {"small": {"cpus": 1, "mem": "2Gi"}},
 "partitions": [{"name": "gpu", "exclusive": true}],
 "queues": [{"name": "root.ml", "weight": 2, "guaranteed": {"gpus": 8}, "maximum": {"gpus": 32},
             "partitions": ["gpu"], "default_label_expression": "gpu"}]}`
)

func TestContract(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Put("/v1/config", fullConfig).Want(200)
		addNodes(s, fullNode)
		equal(t, "capacity", getNode(s, "n1").Resources, amounts{"cpus": 32, "mem": 262144, "disk": 1048576, "gpus": 8})
		size := amounts{"cpus": 4, "mem": 16384, "gpus": 0.5}
		equal(t, "size", submit(s, fullRequest).Resources, size)

		// The volume lists no profile, so a disk without one is sure to suit it.
		addNodes(s, strings.Replace(fullNode, `, "profile": "nvme"`, "", 1))
		s.Restart()
		r := getRequest(s, "train-7")
		if len(r.Tasks) != 1 || len(r.Tasks[0].Volumes) != 1 {
			t.Fatalf("want one task with one volume, got %+v", r)
		}
		equal(t, "task", r.Tasks[0], task{
			ID: "train-7.0", Request: "train-7", Node: "n1", Resources: size, Devices: []int{0}, Ports: map[string]int{"http": 31000},
			Volumes: []volume{{ID: r.Tasks[0].Volumes[0].ID, Path: "data", Root: "/mnt/a", Size: 512000}},
		})
		equal(t, "pending", r.Pending, 1)
		equal(t, "reasons", r.Reasons, []reason{{"constraint", "", 1}})
		equal(t, "the task by its id", apitest.As[task](s.Get("/v1/tasks/train-7.0")), r.Tasks[0])
	})
}

func TestWhatIsReadCanBePutBack(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		config := s.Put("/v1/config", fullConfig).OK().Body
		addNodes(s, fullNode, `{"id":"n2","resources":{"scratch":"2T"},"attributes":{"a":1.5,"b":100,"c":0,"d":["x","y"],"e":[[1,5]],"f":true,"g":""}}`)
		place(s, `{"queue":"ml","resources":{"gpus":1},"ports":[{"name":"p"}]}`)
		s.Restart()
		equal(t, "config", string(s.Get("/v1/config").OK().Body), string(config))
		unchanged(s, func() {
			equal(t, "config put back", string(s.Put("/v1/config", config).OK().Body), string(config))
			s.Put("/v1/config", strings.Replace(fullConfig, `"weight": 2`, `"weight": "2"`, 1)).OK()
			for _, path := range []string{"/v1/nodes/n1", "/v1/nodes/n2"} {
				read := s.Get(path).OK().Body
				equal(t, path, string(s.Put(path, read).Want(200).Body), string(read))
			}
		})
	})
}

func TestConfigSizesTasks(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Put("/v1/config", fullConfig).OK()
		addNodes(s, `{"id":"n1","resources":{"cpus":32,"mem":"256Gi","scratch":"1T"}}`)
		for request, want := range map[string]amounts{
			`{"profile":"small"}`:                          {"cpus": 1, "mem": 2048},
			`{"profile":"small","resources":{"mem":2049}}`: {"cpus": 1, "mem": 2560},
			`{"resources":{"cpus":1}}`:                     {"cpus": 1, "mem": 1024},
			`{"resources":{"scratch":"1500M"}}`:            {"scratch": 1.5, "mem": 1024},
		} {
			equal(t, request, place(s, request).Resources, want)
		}
		unchanged(s, func() {
			s.Post("/v1/requests", `{"resources":{"mem":"65Gi"}}`).Refused(422, "resources.mem", "above_maximum")
			s.Put("/v1/config", `{"resource_types":[{"name":"scratch","unit":"M"}]}`).Refused(409, "resource_types", "unit_in_use")
			s.Put("/v1/config", `{"resource_types":[{"name":"scratch","unit":"G"}],"queues":[{"name":"default.child"}]}`).Refused(409, "queues", "queue_in_use")
		})
	})
}

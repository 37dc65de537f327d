package main

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestImportNodesOfEveryFormat(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	const samples = "../../internal/format/nodelist/testdata/"
	sh.do(0, "import nodes ../../examples/fleet/nodes.csv", "Imported 12 nodes: 12 new, 0 known.")
	sh.do(0, "import nodes --from Mesos --roles db "+samples+"slaves.json", "3 new", "persistent volumes are left out")
	sh.do(0, "import nodes "+samples+"kubernetes.json -o json", `"created": 5`)
	sh.do(0, "import nodes --id flags --resources cpus:4;mem:1024;ports:[1-9] --attributes rack:a", "1 new")
	sh.stdin = `{"nodes":{"node":[{"id":"h1:8041","state":"RUNNING","totalResource":{"memory":8192,"vCores":3}}]}}`
	sh.do(0, "import nodes - --dry-run", "h1:8041 ready", "nothing changed")
	s.Get("/v1/nodes/h1:8041").Want(404)
	sh.do(0, "import nodes -", "Imported 1 node.")
	sh.stdin, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Fleet\r\nName\tCPU\r\nsaved\t2,5\r\n")
	sh.do(0, "import nodes -", "1 new")
	for id, cpus := range map[string]float64{"a100-1": 96, "a1.example": 16, "worker": 7.91, "flags": 4, "h1:8041": 3, "saved": 2.5} {
		if n := apitest.As[client.Node](s.Get("/v1/nodes/" + id)); n.Resources["cpus"] != cpus {
			t.Errorf("%s has %v, want %v cpus", id, n.Resources, cpus)
		}
	}
	sh.stdin = sh.do(0, "nodes list -o json")
	sh.do(0, "import nodes - --cluster copy", "23 new")
	if from, to := sh.do(0, "nodes list"), sh.do(0, "nodes list --cluster copy"); from != to {
		t.Errorf("the copy of\n%s\nis\n%s", from, to)
	}
}

func TestImportNodesIsAllOrNothing(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	sh.stdin = "id,cpus,mem\nn1,4,8Gi\nn2,four,8Gi\nn3,4,8g\n"
	sh.do(exitRefused, "import nodes -", `line 3, column "cpus"`, `line 4, column "mem"`)
	sh.stdin = "id;mem\nn1;1.024\n"
	sh.do(exitRefused, "import nodes -", "--decimal")
	dry := sh.do(0, "import nodes - --decimal comma --dry-run -o json", "nothing changed")
	s.Get("/v1/nodes/n1").Want(404)
	s.Post("/v1/nodes", dry).OK()
	sh.do(0, "nodes list", "0/1Gi")
	for _, line := range []string{"", "- --id a --resources cpus:1", "--resources cpus:1", "- --attributes a:b", "- --from xml", "- --decimal dot"} {
		sh.do(exitUsage, "import nodes "+line, "--help")
	}
}

func TestImportNodesPutsNoneBackInServiceUnasked(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	s.Post("/v1/nodes", `{"nodes":[{"id":"n1","state":"down","resources":{}},{"id":"n2","state":"cordoned","resources":{}}]}`).OK()
	sh.stdin = "id,cpus,state\nn1,4,\nn2,4,ready\n"
	sh.do(0, "import nodes -", "n1: stays down")
	sh.do(0, "nodes list", "n1 down", "n2 ready")
}

func TestImportNodesFromAnotherSystemLiftsNoCordon(t *testing.T) {
	const samples = "../../internal/format/nodelist/testdata/"
	s, sh := serve(t, testdb.SQLite(t))
	sh.stdin = `{"nodes":{"node":[{"id":"h1:8041","state":"RUNNING","totalResource":{"memory":8192,"vCores":3}}]}}`
	for id, file := range map[string]string{"a1.example": samples + "slaves.json", "worker": samples + "kubernetes.json", "h1:8041": "-"} {
		s.Put("/v1/nodes/"+id, `{"state":"down","resources":{}}`).OK()
		sh.do(0, "import nodes "+file)
		sh.do(0, "nodes list", id+" ready")
		s.Post("/v1/nodes/"+id+"/cordon", nil).OK()
		sh.do(0, "import nodes "+file)
		sh.do(0, "nodes list", id+" cordoned")
	}
}

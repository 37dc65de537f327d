package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestLifeOfANode(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put n1 --cpus 8 --mem 32Gi --disk 1.5Ti --gpus 2 --resource seats=3 --zone a --rack /r1 --ports 80-81 --attribute model=T4 --mount /a:500Gi:nvme",
		"n1 ready a /r1 - 0/8 0/32Gi 0/1.5Ti 0/2 model=T4")
	sh.fed("resources: {cpus: 1}\npartition: spare").do(0, "nodes put n2 -f -", "n2 ready - - spare 0/1")
	sh.fed("resources: {cpus: -1}").do(exitRefused, "nodes put n2 -f -", "standard input: resources.cpus:")
	sh.do(0, "place --id db --mem 1536 --gpus 0.25 --port http=81 --volume data:1Gi:mount:nvme")
	sh.do(0, "nodes get n1", "FREE-PORTS 80", "mem 32Gi 1.5Gi 30.5Gi seats 3 0 3", "0 0.75 db.0 1 1 -", "/a 500Gi nvme taken", "db.0 placed n1", "attached n1 data MOUNT")
	if list := jsonOf[client.NodeList](sh, 0, "nodes list --partition="); len(list.Nodes) != 1 || list.Nodes[0].ID != "n1" {
		t.Errorf("the default partition has %v", list.Nodes)
	}
	sh.do(exitRefused, "nodes delete n1")
	sh.do(0, "nodes delete n2", "Deleted the node n2.")
	sh.do(exitNotFound, "nodes get n2")
	sh.do(exitNotFound, "nodes get n1 --cluster other")

	before := string(s.Get("/v1/nodes/n1").Body)
	sh.do(0, "nodes down n1")
	if after := string(s.Get("/v1/nodes/n1").Body); after != strings.Replace(before, "ready", "down", 1) {
		t.Errorf("more than the state changed:\n%s\n%s", before, after)
	}
	sh.do(exitUsage, "nodes write-off n1", "--yes")
	sh.do(0, "nodes write-off n1 --yes", "1 task, 1 volume and 0 pods", "db.0")
}

func TestJSONKeepsEveryDigit(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	const amount = "9007199254740993.001"
	for _, line := range []string{"nodes put n1 --resource bits=" + amount, "nodes get n1", "nodes list"} {
		sh.do(0, line+" -o json", amount)
	}
}

// manyNodes is a manifest of more nodes than one page holds.
func manyNodes() (ids []string, manifest string) {
	for i := range 2500 {
		ids = append(ids, fmt.Sprintf("n%04d", i))
	}
	return ids, "nodes:\n- {resources: {cpus: 1}, id: " + strings.Join(ids, "}\n- {resources: {cpus: 1}, id: ") + "}\n"
}

func TestListsGoThroughEveryPage(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	ids, manifest := manyNodes()
	sh.fed(manifest).do(0, "apply -f -", "2500 new")
	lines := slices.Collect(strings.Lines(sh.do(0, "nodes list")))
	if got := each(lines[1:], func(line string) string { return strings.Fields(line)[0] }); !slices.Equal(got, ids) {
		t.Errorf("the table has %d nodes", len(got))
	}
	list := jsonOf[client.NodeList](sh, 0, "nodes list")
	if got := each(list.Nodes, func(n client.Node) string { return n.ID }); !slices.Equal(got, ids) || list.Revision != 1 || list.Next != nil {
		t.Errorf("the JSON has %d nodes at revision %d", len(got), list.Revision)
	}
	sh.fed(sh.do(0, "nodes list -o json")).do(0, "apply -f - --cluster copy", "2500 new")
	if empty := jsonOf[client.NodeList](sh, 0, "nodes list --state down"); len(empty.Nodes) != 0 {
		t.Errorf("%d nodes are down", len(empty.Nodes))
	}
	if stdout := sh.do(exitRefused, "nodes list --state lost -o json", "state:"); stdout != "" {
		t.Errorf("a refused list prints %q", stdout)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	const hostile = "a\x1b[2J\u009b\u202e\tb\nc\U000e0001"
	s.Put("/v1/nodes/n1", map[string]any{"resources": map[string]int{"cpus": 1}, "zone": "東京", "attributes": map[string]string{"note": hostile}}).OK()
	s.Put("/v1/nodes/n2", `{"resources":{"cpus":1},"zone":"west"}`).OK()
	for _, args := range [][]string{{"nodes", "list"}, {"nodes", "get", "n1"}, {"nodes", "list", "-o", "json"}, {"nodes", "get", "n1", "-o", "json"}} {
		if stdout, _ := sh.want(0, args...); strings.ContainsAny(stdout, "\x1b\u009b\u202e\t\U000e0001") {
			t.Errorf("berth %s prints %q", args, stdout)
		}
	}
	want := `ID  STATE  ZONE  RACK  PARTITION  CPUS  MEM  DISK  GPUS  ATTRIBUTES
n1  ready  東京  -     -          0/1   -    -     -     note=a\x1b[2J\u009b\u202e\tb\nc\U000e0001
n2  ready  west  -     -          0/1   -    -     -     -
`
	if got := sh.do(0, "nodes list"); got != want {
		t.Errorf("the table is\n%s", got)
	}
	if got := (*jsonOf[client.Node](sh, 0, "nodes get n1").Attributes)["note"]; got != hostile {
		t.Errorf("JSON changed the value to %q", got)
	}
	sh.fed(`{"x\u001b[2J": 1}`).do(exitRefused, "apply -f -", `x\x1b[2J: is not a known field`)
}

func TestCompletions(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	_, manifest := manyNodes()
	sh.fed(manifest+"requests: [{id: web, resources: {cpus: 1}}]\nconfig: {queues: [{name: root.ml}], partitions: [{name: gpu}]}").do(0, "apply -f -")
	sh.do(0, "nodes put n249 --cpus 1")
	sh.do(0, "nodes put far --cpus 1 --cluster other")
	s.Put("/v1/services/store/properties/leader", "n1").OK()
	for line, want := range map[string]string{
		"nodes get n249":                 "n249 n2490 n2491 n2492 n2493 n2494 n2495 n2496 n2497 n2498 n2499",
		"nodes drain n1 n2499":           "n2499",
		"nodes get n1 n":                 "",
		"nodes get --cluster other f":    "far",
		"explain w":                      "web",
		"tasks release w":                "web.0",
		"tasks list --request w":         "web",
		"place --queue root.m":           "root.ml",
		"place --partition g":            "gpu",
		"properties get store l":         "leader",
		"properties get no-such-thing l": "",
	} {
		names, _, _ := strings.Cut(sh.do(0, "__complete "+line), ":4")
		if got := strings.Join(strings.Fields(names), " "); got != want {
			t.Errorf("%s completes to %q, want %q", line, got, want)
		}
	}
	sh.do(0, "completion bash", "__start_berth")
}

func TestConfigAndQueues(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put n1 --cpus 8 --mem 8Gi")
	sh.fed(`{profiles: {"007": {mem: 1Gi}}, partitions: [{name: gpu}], queues: [{name: ml, guaranteed: {cpus: 2}, maximum: {"*": 50%}}]}`).do(0, "config put -")
	sh.fed(sh.do(0, "config get")).do(0, "config put - --cluster copy")
	if first, second := s.Get("/v1/config").Body, s.Get("/v1/config?cluster=copy").Body; string(first) != string(second) {
		t.Errorf("a config that is printed and put back differs:\n%s\n%s", first, second)
	}
	sh.do(0, "place --queue ml --cpus 2 --profile 007")
	sh.do(0, "queues list", "root.ml 1 1 0 25% cpus=2,mem=1Gi cpus=2 cpus=4,mem=4Gi", "--partition: gpu")
	sh.do(0, "queues list --partition gpu", "root.ml 1 0 0 0%")
	sh.fed("queues: [{name: ml, wieght: 2}]").do(exitRefused, "config put -", "standard input: queues[0].wieght")
}

func TestImportYarn(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	xml := func(pairs ...string) shell {
		var properties strings.Builder
		for pair := range slices.Chunk(pairs, 2) {
			fmt.Fprintf(&properties, "<property><name>%s</name><value>%s</value></property>", pair[0], pair[1])
		}
		return sh.fed("<configuration>" + properties.String() + "</configuration>")
	}
	xml("yarn.resource-types", "fpga", "other.key", "1").do(0, "import yarn resource-types -", "type fpga", "Ignored: other.key")
	sh.fed(`{"default":{"memory-mb":1024,"vcores":1}}`).do(0, "import yarn resource-profiles -", "profile default")
	sh.fed("spot(exclusive=false),gpu").do(0, "import yarn node-labels - --dry-run", "label gpu exclusive", "nothing changed")
	if partitions := apitest.As[client.Config](s.Get("/v1/config")).Partitions; partitions != nil {
		t.Errorf("a dry run made %v", partitions)
	}
	const root = "yarn.scheduler.capacity.root."
	xml(root+"queues", "etl", root+"etl.capacity", "100").do(0, "import yarn capacity-scheduler -", "queue root.etl RUNNING")
	sh.fed(`{"nodes":{"node":[{"id":"h1:8041","state":"RUNNING","totalResource":{"memory":8192,"vCores":4}}]}}`).do(0, "import yarn nodes -", "node h1:8041 ready")
	xml("yarn.nodemanager.resource-type.fpga", "2").do(0, "import yarn node-resources h1:8041 -", "fpga=2")
	sh.fed("<configuration>").want(exitRefused, "import", "yarn", "resource-types", "-")
}

package main

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

const fleetManifest = `# The fleet.
---
profiles: {small: {cpus: 1, mem: 2Gi}}
--- # What runs on it, before what it runs on.
requests:
  - {id: web, count: 2, profile: small}
  - {id: big, resources: {cpus: 64}}
nodes:
  - &first {id: n1, resources: {cpus: 4, mem: 16Gi}, attributes: {note: "--- é"}}
  - {<<: *first, id: n2}
...
---
---
` + storeSpec

func TestApply(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.fed(fleetManifest).do(0, "apply -f -", "config yes 0 resource types, 1 profile",
		"nodes yes 2 new, 0 known standard input, document 2 (line 4) requests yes placed=1,waiting=1", "service yes data__store: replica=2")
	sh.do(0, "services get data__store -o json", `"007"`)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fleetManifest)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"the same": fleetManifest, "CRLF": strings.ReplaceAll(fleetManifest, "\n", "\r\n"), "CR": strings.ReplaceAll(fleetManifest, "\n", "\r"),
		"a byte order mark": "\ufeff" + fleetManifest, "UTF-16": utf16, "trailing blanks": strings.ReplaceAll(fleetManifest, "\n", "  \n"),
		"a directive": "%YAML 1.2\n" + fleetManifest,
	} {
		report := jsonOf[struct {
			Applied []applied `json:"applied"`
		}](sh.fed(saved), 0, "apply -f -")
		if got := commas(each(report.Applied, func(a applied) bool { return a.Changed })); got != "false,false,false,false" {
			t.Errorf("%s: changed: %s", name, got)
		}
	}
	sh.do(0, "queues list", "root.default 1 2 1 ")
	sh.fed("{\n\t\"nodes\": [{\"id\": \"n1\", \"resources\": {\"cpus\": 64}}]}").do(0, "apply -f -", "nodes yes 0 new, 1 known")
}

func TestApplyNamesWhatIsWrong(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	const good = "nodes: [{id: n1, resources: {cpus: 1}}]\n---\n"
	for manifest, fault := range map[string]string{
		"# nothing\n":                           "standard input is empty",
		good + "- a":                            "document 2 (line 2): must be a mapping",
		good + "node: []":                       "document 2 (line 2): node: is not a known field",
		good + "\nnodes: [\n  a: b: c":          "line 5",
		good + "nodes: []\nnodes: []":           "nodes: is given twice",
		good + "nodes: {id: n2}":                "nodes: must be a list",
		good + "config:":                        "config: must be a mapping",
		good + "{}":                             "has no config, nodes or requests",
		good + "pods: {}":                       "name: must be",
		good + "requests: [{profile: a}]":       "requests[0].id: is required",
		good + "requests: [{id: a}, {id: a}]":   `requests[1].id: "a" is also the id of requests[0]`,
		good + "queues: []\n---\nconfig: {}":    "document 3 (line 4): a config is replaced whole",
		"config: {queues: [{name: a, max: 1}]}": "standard input: config: queues[0].max",
		"nodes: [{id: a, resources: {cpus: 1}}, {id: b, resources: {mem: 4g}}]":                    "standard input: nodes[1].resources.mem",
		"requests: [{id: a, resources: {cpus: 1}}, {id: b, resources: {cpus: -1}}, {id: c, x: 1}]": "requests[1].resources.cpus: -1 is negative requests[2].x:",
		strings.Replace(storeSpec, "cpus: 2", "cpus: lots", 1):                                     "standard input: pods.replica.tasks.server.cpus",
	} {
		sh.fed(manifest).do(exitRefused, "apply -f -", fault)
	}
	if revision := apitest.As[client.NodeList](s.Get("/v1/nodes")).Revision; revision != 0 {
		t.Errorf("refused files made %d changes", revision)
	}
	sh.fed(good+"requests: [{id: a, queue: none, resources: {cpus: 1}}]").do(exitRefused, "apply -f -", "nodes yes 1 new", "document 2 (line 2): requests[0].queue")
	sh.do(exitFailed, "apply -f absent.yaml", "absent.yaml")
}

func TestApplySplitsWhatOneBatchCannotHold(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	var manifest strings.Builder
	manifest.WriteString("requests:\n")
	for i := range 1100 {
		fmt.Fprintf(&manifest, "- {id: r%d, count: 300, resources: {cpus: 1}}\n", i)
	}
	sh.fed(manifest.String()+"- {id: bad}").do(exitRefused, "apply -f -", "requests[1100].")
	sh.do(exitNotFound, "requests get r0")
	sh.fed(manifest.String()).do(0, "apply -f -", "waiting=1100")
}

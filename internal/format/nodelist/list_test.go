package nodelist

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// describe spells a line for each node and then for each note, or else the error.
func describe(l *List, err error) string {
	var nodes []*Node
	if err == nil {
		nodes, err = l.Check()
	}
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, n := range nodes {
		at := n.Location
		line := fmt.Sprintln(n.ID, n.State, at.Hostname, at.Region, at.Zone, at.Rack, n.Partition, "|", n.Resources, "|", n.Ports, n.Mounts, at.Attributes)
		lines = append(lines, strings.Join(strings.Fields(strings.ReplaceAll(line, "[]", "")), " "))
	}
	return strings.Join(append(lines, l.Notes()...), "\n")
}

func sample(t *testing.T, name string, options Options) string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return describe(Read(text, options))
}

func TestMesosAgents(t *testing.T) {
	const want = `a1.example ready a1.example eu eu-a r7 | 12 cpus, 100000 disk, 2 gpus, 65536 mem | 31000-32000 [{/mnt/a 500000 nvme}] [disks:{ssd,hdd} keys:[1000-1500,2000-2000] level:10.000 rack:r7]
a1.example:5052 cordoned a1.example | 2.5 cpus |
a2.example down a2.example | 4 cpus | 80,9000-9100
a1.example: running tasks are not imported, so their unreserved room counts as free
a1.example and 1 more: revocable cpus is left out
a1.example: PATH disks are left out; a node has its root disk, and MOUNT disks that have a root
a1.example and 1 more: what is reserved for the role "db" is left out; --roles takes it in
a1.example: persistent volumes are left out, since they hold data
a1.example: an inactive agent at the same address is left out
a2.example: the file has sums only, so disk may include mount disks and volumes; /master/slaves tells them apart
a3.example: left out, since it has not registered with this master yet`
	if diff := cmp.Diff(want, sample(t, "slaves.json", Options{})); diff != "" {
		t.Error(diff)
	}
	if got := sample(t, "slaves.json", Options{Roles: []string{"db"}}); !strings.Contains(got, "| 16 cpus, 100000 disk,") || !strings.Contains(got, "| 5 cpus |") {
		t.Errorf("with the role, its cpus count and its volume does not:\n%s", got)
	}
}

func TestKubernetesNodes(t *testing.T) {
	const want = `control cordoned control | 2 cpus |
drained cordoned drained | 4 cpus, 953.674 disk, 1024 mem |
gpu ready gpu nvidia-com-gpu-present | 48 cpus, 1000 example.com/fpga, 2 gpus | [nvidia.com/gpu.replicas:4]
lost down lost | 4 cpus, 1 gpus |
worker ready w1 eu eu-a | 7.91 cpus, 91125.182 disk, 31099.851 mem | [kubernetes.io/arch:arm64]
pods are not imported, daemon sets included, so their room counts as free
control: takes no work, for the taint "node-role.kubernetes.io/control-plane"
control: has no allocatable, so its whole capacity is taken, with what the system needs
gpu: is tainted, and so goes in the partition nvidia-com-gpu-present, which a request must ask for
gpu: advertises each gpu 4 times; only the devices are imported, which requests may share
lost: takes no work, for the taint "node.kubernetes.io/unreachable"
worker: the taint "spot" is only a preference, and is ignored
worker: "pods" is left out`
	if diff := cmp.Diff(want, sample(t, "kubernetes.json", Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestFiles(t *testing.T) {
	for text, want := range map[string]string{
		"sn,cpu_milli,memory_mib,gpu,model\nn1,1500,2048,2,T4\n":                       "n1 ready n1 | 1.5 cpus, 2 gpus, 2048 mem | [model:T4]",
		"Host,State,Mem (GB),Ports,Mounts\nh1,Down,1,\"80,90-99\",/a:1Gi:ssd | /b:5\n": "h1 down h1 | 953.674 mem | 80,90-99 [{/a 1024 ssd} {/b 5 }]",
		"id,cpus,Memroy,attribute:OS\nn1,1,4Gi,linux\n":                                "[OS:linux memroy:4Gi]\nthe column \"Memroy\" is neither",
		"zone,cpus\na,1\n":                                "no column id",
		"id,cpus\nn1,1\n\nn1,2\n":                         `line 4, column "id": "n1" is given twice`,
		"id,Memory\nn1,4g\n":                              `line 2, column "Memory": 4g has two readings`,
		"id,gpus\nn1,0.5\n":                               `line 2, column "gpus": must be a whole number`,
		"id,cpus,mounts\nn1,1,/a:0\n":                     `line 2, column "mounts": must be given`,
		"id,cpus,mounts\nn1,1,/a:1Ti;/b:1Ti:ssd\n":        "put | between disks",
		"id,cpus\nn1,1\nchecked in May\n":                 "line 3: gives no resources",
		"id,cpus\n" + strings.Repeat("n,1\n", MaxNodes+1): "more than 100000 nodes",
		`{"kind":"Node","metadata":{"name":"k"},"status":{"allocatable":{"memory":1048576}}}`: "k down k | 1 mem",
		`{"kind":"List","items":[{"kind":"Pod"}]}`:                                            `items[0].kind: is "Pod"`,
		`{"kind":"Node","metadata":{"name":"k"},"status":{"allocatable":{"cpu":"many"}}}`:     "status.allocatable.cpu: ",
		`{"slaves":[]}`: "read as mesos, the file has no nodes",
		`{"slaves":[{"hostname":"h","attributes":{"rack":7.0},"resources":{"cpus":1}}]}`:           "h ready h 7 | 1 cpus | [rack:7.000]\nh: the file has totals only",
		`{"nodes":{"node":[{"id":"h:1","state":"LOST","totalResource":{"memory":8,"vCores":1}}]}}`: "h:1 down h /default-rack | 1 cpus, 8 mem",
		`{"nodes":[{"id":"b","resources":{"cpus":2},"zome":"a"}],"next":"b"}`:                      "one page of a longer list\nb: the field \"zome\" is ignored",
		`{"machines":[]}`:        "--from names the format",
		`{"slaves":[{"hostname"`: "is not JSON",

		`{"slaves":[{"hostname":"h","active":true,"resources":{"cpus":1},"attributes":{"vm":5.577006791947779e+18}}]}`: "5577006791947779000.000",

		"```json\n{\"slaves\":[]}\n```\n":        "JSON starts on line 2",
		"# dump\n{\"slaves\":[]}":                "JSON starts on line 2",
		"[prod] cpus, mem\n\n{\n\"nodes\":[]}\n": "JSON starts on line 3",
		"\n{\"slaves\":[]}":                      "read as mesos",
		"Fleet\n{draft}\nid,cpus\nn1,1\n":        "n1 ready n1 | 1 cpus",
	} {
		if got := describe(Read([]byte(text), Options{})); !strings.Contains(got, want) {
			t.Errorf("%.100q gives\n%s\nwant %s", text, got, want)
		}
	}
}

func TestAgentFlags(t *testing.T) {
	for _, c := range []struct{ resources, attributes, want string }{
		{"cpus:4; cpus(*):0.5;cpus( db ):2;mem:1024;ports:[1-2, 5-6];", "zone:a;url:http://x;n:1.5", "n1 ready n1 a | 6.5 cpus, 1024 mem | 1-2,5-6 [n:1.500 url:http://x zone:a]\n--resources does not name disk"},
		{"cpus:1;cpus(web):2;bugs:{b,a}", "", "\"web\" is left out; --roles takes it in\nn1: bugs is left out"},
		{` [{"name":"disk","type":"SCALAR","scalar":{"value":9},"disk":{"source":{"type":"MOUNT","mount":{"root":"/a"}}}}]`, "", "| | [{/a 9 }]"},
		{`[{"name":"cpus","type":"SCALAR"}]`, "", "--resources[0]"},
		{"mem:4Gi", "", `--resources mem: "4Gi" is not a number`},
		{"cpus:-1", "", "at least 0"},
		{"cpus:4,mem:8", "", "put ; between"},
		{"ports:[9-1]", "", "begins after it ends"},
		{"gpus:0.5", "", "whole"},
		{" ", "", "names no resource"},
		{"cpus:1", "rack", "is not name:value"},
		{"cpus:1", "a:1;a:2", "given twice"},
	} {
		if got := describe(ReadFlags("n1", c.resources, c.attributes, []string{"db"})); !strings.Contains(got, c.want) {
			t.Errorf("%q and %q give\n%s\nwant %s", c.resources, c.attributes, got, c.want)
		}
	}
}

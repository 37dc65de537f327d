// Command zookeeper writes what a dcos-commons scheduler would have stored for a made-up service, to try an import on.
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/go-zookeeper/zk"

	"github.com/berth/berth/internal/znode"
)

const root = "/dcos-service-mail"

const config = `{"name": "mail", "role": "mail-role", "principal": "mail-principal", "user": "nobody", "pod-specs": [{
	"type": "broker", "count": 2, "pre-reserved-role": "*", "placement-rule": {"@type": "MaxPerHostnameRule", "max": 1},
	"task-specs": [{"name": "server", "goal": "RUNNING", "command-spec": {"value": "./broker --data data"}, "resource-set": {
		"id": "server-resource-set",
		"resource-specifications": [{"name": "cpus", "value": {"scalar": {"value": 2}}}, {"name": "mem", "value": {"scalar": {"value": 4096}}}],
		"volume-specifications": [{"type": "ROOT", "container-path": "data", "value": {"scalar": {"value": 10240}}}]}}]}]}`

// The numbers given to message are those of the fields in mesos.proto.
var message, labels = znode.Message, znode.Labels

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: zookeeper HOST:PORT")
		os.Exit(2)
	}
	tree := map[string][]byte{
		root + "/SchemaVersion":                    []byte("1"),
		root + "/FrameworkID":                      message(1, "mail-framework"),
		root + "/ConfigTarget":                     []byte("v1"),
		root + "/Configurations/v1":                []byte(config),
		root + "/Properties/last-completed-update": []byte("DEPLOY"),
	}
	for index := range 2 {
		at := fmt.Sprintf("%s/Tasks/broker-%d-server", root, index)
		tree[at+"/TaskInfo"], tree[at+"/TaskStatus"] = running(index)
	}
	if err := znode.Write(os.Args[1], tree, zk.PermAll); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("Wrote", root)
}

// running returns the TaskInfo and the TaskStatus of a broker.
func running(index int) (info, status []byte) {
	pod, agent := fmt.Sprint("broker-", index), fmt.Sprint("agent-", index)
	reserved := func(use, name string, amount float64) []byte {
		return message(1, name, 2, 0, 3, message(1, amount), 13, message(1, "mail-principal", 2, labels("resource_id", pod+"-"+use), 3, "mail-role", 4, 2))
	}
	volume := slices.Concat(reserved("disk", "disk", 10240), message(7, message(1, message(1, pod+"-data", 2, "mail-principal"), 2, message(1, "data", 3, 1))))
	executor := message(1, message(1, pod+"-executor"), 8, message(1, "mail-framework"), 15, 1,
		5, reserved("executor-cpus", "cpus", 0.1), 5, reserved("executor-mem", "mem", 32), 5, reserved("executor-disk", "disk", 256))
	id := message(1, pod+"-server__1")
	info = message(1, pod+"-server", 2, id, 3, message(1, agent), 5, executor, 4, reserved("cpus", "cpus", 2), 4, reserved("mem", "mem", 4096), 4, volume,
		10, labels("task_type", "broker", "index", fmt.Sprint(index), "target_configuration", "v1", "offer_hostname", agent+".example"))
	return info, message(1, id, 2, 1)
}

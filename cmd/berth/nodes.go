package main

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) nodesCommand() *cobra.Command {
	return noun("nodes", "Register, inspect, drain and remove nodes",
		listCommand(a, "list", "List nodes, with what is used of each resource", listOf(a.api.ListNodes), nodeColumns(), "state=ready, cordoned or down", "partition"),
		verb("get NODE", "Show a node with its devices, ports, disks and tasks", a.getNode),
		a.putNodeCommand(),
		verb("cordon NODE...", "Keep new work off nodes", a.changeNodes(byID(a.api.CordonNode))),
		verb("uncordon NODE...", "Let nodes take work again", a.changeNodes(byID(a.api.UncordonNode))),
		a.drainCommand(),
		verb("down NODE...", "Mark nodes as down; each keeps its tasks until it is written off", a.changeNodes(byID(a.api.MarkNodeDown))),
		verb("up NODE...", "Mark nodes that were down as back", a.changeNodes(byID(a.api.MarkNodeUp))),
		verb("delete NODE...", "Remove nodes that hold nothing", inTurn(a.done(byID(a.api.DeleteNode), "Deleted", "node"))),
		a.destructive("removes the node %s with its tasks and volumes",
			verb("write-off NODE", "Remove a node that is down, with all that it holds", show(a, byID(a.api.WriteOffNode), lossRows))))
}

func nodeColumns() columns[client.Node] {
	return columns[client.Node]{"ID STATE ZONE RACK PARTITION CPUS MEM DISK GPUS ATTRIBUTES", func(n client.Node) []string {
		use := func(name string) string {
			return when(n.Resources[name] > 0 || n.Used[name] > 0, amount(name, n.Used[name])+"/"+amount(name, n.Resources[name]))
		}
		return []string{
			n.ID, nodeState(n), value(n.Zone), value(n.Rack), value(n.Partition),
			use("cpus"), use("mem"), use("disk"), use("gpus"), pairs(value(n.Attributes), verbatim),
		}
	}}
}

func nodeState(n client.Node) string { return string(n.State) + when(n.Deficit != nil, ",deficit") }

func nodeRow(n client.Node) [][]string { return nodeColumns().table(n) }

// changeNodes shows in one table the nodes that it changed, also if a later one fails.
func (a *app) changeNodes(change call) action {
	return func(cmd *cobra.Command, args []string) error {
		var changed []client.Node
		err := inTurn(show(a, change, func(n client.Node) [][]string {
			changed = append(changed, n)
			return nil
		}))(cmd, args)
		if a.json() || len(changed) == 0 {
			return err
		}
		return cmp.Or(a.print(cmd, nil, nodeColumns().table(changed...)...), err)
	}
}

func (a *app) getNode(cmd *cobra.Command, args []string) error {
	got, err := fetch[client.Node](cmd.Context(), byID(a.api.GetNode), args...)
	if err != nil {
		return err
	}
	if a.json() {
		return a.print(cmd, got.text)
	}
	tasks, errTasks := client.All[client.Task](cmd.Context(), a.api.ListTasks, &client.ListTasksParams{Node: &args[0]})
	volumes, errVolumes := client.All[client.Volume](cmd.Context(), a.api.ListVolumes, &client.ListVolumesParams{Node: &args[0]})
	if err := cmp.Or(errTasks, errVolumes); err != nil {
		return err
	}
	return a.print(cmd, nil, slices.Concat(describeNode(got.value, tasks), taskColumns().section(tasks), volumeColumns().section(volumes))...)
}

func describeNode(n client.Node, tasks []client.Task) [][]string {
	deficit := value(n.Deficit)
	resources := columns[string]{"RESOURCE TOTAL USED FREE", func(name string) []string {
		return []string{name, amount(name, n.Resources[name]), amount(name, n.Used[name]), amount(name, n.Free[name])}
	}}
	mounts := columns[client.Mount]{"MOUNT SIZE PROFILE STATE", func(m client.Mount) []string {
		return []string{m.Root, mebibytes(m.Size), value(m.Profile), cmp.Or(when(slices.Contains(value(n.FreeMounts), m.Root), "free"), "taken")}
	}}
	users := map[int][]string{}
	for _, task := range tasks {
		for _, device := range task.Devices {
			users[device] = append(users[device], task.ID)
		}
	}
	var devices [][]string
	for i, free := range value(n.FreeDevices) {
		devices = append(devices, []string{strconv.Itoa(i), decimal(free), commas(users[i])})
	}
	return slices.Concat(
		fields("ID", n.ID, "STATE", nodeState(n), "HOSTNAME", n.Hostname, "REGION", value(n.Region), "ZONE", value(n.Zone), "RACK", value(n.Rack),
			"PARTITION", value(n.Partition), "ATTRIBUTES", pairs(value(n.Attributes), verbatim), "PORTS", value(n.Ports), "FREE-PORTS", value(n.FreePorts),
			"MISSING", amounts(value(deficit.Resources)), "MISSING-GPUS", commas(value(deficit.Devices)),
			"MISSING-PORTS", value(deficit.Ports), "MISSING-MOUNTS", commas(value(deficit.Mounts))),
		resources.section(slices.Sorted(maps.Keys(n.Resources))),
		columns[[]string]{"GPU FREE TASKS", slices.Clone[[]string]}.section(devices),
		mounts.section(value(n.Mounts)))
}

func lossRows(loss client.Loss) [][]string {
	pods := each(loss.Pods, func(p client.PodName) string { return p.Service + "/" + p.Name })
	return append(say("Written off, with %s, %s and %s.", count(len(loss.Tasks), "task"), count(len(loss.Volumes), "volume"), count(len(pods), "pod")),
		fields("TASKS", commas(loss.Tasks), "VOLUMES", commas(loss.Volumes), "PODS", commas(pods))...)
}

// nodeFlags returns the node that its flags describe.
func nodeFlags(cmd *cobra.Command) *client.NodeSpec {
	n := &client.NodeSpec{Resources: resourceFlags(cmd), Attributes: &client.Attributes{}}
	optional(cmd, &n.Rack, "rack", "the node's `rack`")
	optional(cmd, &n.Zone, "zone", "the node's `zone`")
	optional(cmd, &n.Region, "region", "the node's `region`")
	optional(cmd, &n.Partition, "partition", "the node's `partition`")
	optional(cmd, &n.Ports, "ports", "the `ranges` that tasks may get ports from, such as 80,31000-32000")
	cmd.Flags().Var(parsed(func(text string) error { return setPair(*n.Attributes, text, func(v string) any { return v }) }),
		"attribute", "an attribute of text, as `NAME=VALUE`; may be repeated")
	repeated(cmd, &n.Mounts, "mount", "a whole disk, as `ROOT:SIZE[:PROFILE]`", func(text string) (m client.MountSpec, _ error) {
		parts := strings.Split(text, ":")
		if len(parts) < 2 || len(parts) > 3 {
			return m, usageError("it must be ROOT:SIZE or ROOT:SIZE:PROFILE")
		}
		if m.Root, m.Size = parts[0], client.QuantityOf(parts[1]); len(parts) == 3 {
			m.Profile = &parts[2]
		}
		return m, nil
	})
	return n
}

func (a *app) putNodeCommand() *cobra.Command {
	cmd := verb("put NODE", "Add a node, or replace its whole description", nil)
	cmd.Example = "  berth nodes put n1 --cpus 32 --mem 256Gi --gpus 8 --zone a --attribute model=T4 --mount /mnt/a:500Gi:nvme"
	spec := nodeFlags(cmd)
	optional(cmd, &spec.Hostname, "hostname", "the node's `hostname` (default its id)")
	optional(cmd, &spec.State, "state", "its `state`: ready (the default), cordoned or down")
	node := describedBy(cmd, "node", spec)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return node(func(document object) error {
			return show(a, func(ctx context.Context, _ []string) (*http.Response, error) {
				return a.api.PutNodeWithBody(ctx, args[0], nil, jsonType, bytes.NewReader(encode(document)))
			}, nodeRow)(cmd, nil)
		})
	}
	return cmd
}

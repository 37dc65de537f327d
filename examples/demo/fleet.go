//go:build unix

package main

import (
	"fmt"
	"strings"

	"github.com/berth/berth/client"
)

// The smallest fleet has every kind of node in every zone.
const minNodes, maxNodes = 120, 50_000

var zones = []string{"eu-1a", "eu-1b", "eu-1c"}

var gpuModels = []struct {
	name            string
	cpus, gib, gpus int
}{{"A100", 96, 1024, 8}, {"T4", 48, 192, 4}, {"H100", 128, 2048, 8}, {"L4", 64, 256, 4}}

const config = `
partitions:
  - {name: gpu, exclusive: true}
queues:
  - {name: root.web, weight: 3, guaranteed: {cpus: 30%, mem: 20%}, partitions: []}
  - {name: root.data, weight: 2, guaranteed: {cpus: 15%, mem: 25%}, partitions: []}
  - {name: root.batch, guaranteed: {cpus: 15%, mem: 15%}, maximum: {cpus: 60%}, partitions: []}
  - {name: root.ci, guaranteed: {cpus: 32}, maximum: {cpus: 96}, partitions: []}
  - {name: root.ml, weight: 2, guaranteed: {gpus: 100%}, default_label_expression: gpu}
  - {name: root.ml.research, guaranteed: {gpus: 60%}, default_label_expression: gpu}
  - {name: root.ml.serving, weight: 2, guaranteed: {gpus: 30%}, default_label_expression: gpu}
`

// nodeAt describes the i-th node. Zones take turns, and of every ten nodes in a zone two have gpus, one has disks and
// one has much memory.
func nodeAt(i int) client.NodeSpec {
	const perRack = 20
	zone, place := zones[i%len(zones)], i/len(zones)
	n := client.NodeSpec{
		Zone: &zone, Region: new("eu-1"), Rack: new(fmt.Sprintf("/%s/r%02d", zone, place/perRack+1)), Ports: new("31000-32000"),
		Resources: size(32, 128, 0),
	}
	kind := "general"
	n.Attributes = &client.Attributes{}
	switch place % 10 {
	case 6:
		kind, n.Resources = "highmem", size(64, 512, 0)
	case 7:
		kind = "storage"
		n.Mounts = &[]client.MountSpec{
			{Root: "/mnt/nvme0", Size: client.QuantityOf("2Ti"), Profile: new("nvme")}, {Root: "/mnt/nvme1", Size: client.QuantityOf("2Ti"), Profile: new("nvme")},
			{Root: "/mnt/hdd0", Size: client.QuantityOf("8Ti"), Profile: new("hdd")},
		}
	case 8, 9:
		model := gpuModels[(place/10*2+place%2)%len(gpuModels)]
		kind, n.Partition, n.Resources = strings.ToLower(model.name), new("gpu"), size(model.cpus, model.gib, float64(model.gpus))
		(*n.Attributes)["model"] = model.name
	}
	(*n.Attributes)["class"] = kind
	n.Resources["disk"] = client.QuantityOf("1Ti")
	n.ID = new(fmt.Sprintf("%s-%s%03d", kind, zone[len(zone)-1:], place+1))
	return n
}

func size(cpus, gib int, gpus float64) client.Quantities {
	amounts := client.Quantities{"cpus": client.QuantityOf(fmt.Sprint(cpus)), "mem": client.QuantityOf(fmt.Sprint(gib, "Gi"))}
	if gpus > 0 {
		amounts["gpus"] = client.QuantityOf(fmt.Sprint(gpus))
	}
	return amounts
}

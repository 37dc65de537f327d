// Package node is a machine's capacity, what is claimed of it, and what is left.
package node

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// State says whether a node takes new work. It keeps what it has in every state.
type State string

// The states of a node.
const (
	Ready    State = "ready"
	Cordoned State = "cordoned"
	Down     State = "down"
)

// MaxDevices limits the gpus of one node.
const MaxDevices = 1024

// Node is a registered machine.
type Node struct {
	ID        string              `json:"id"`
	State     State               `json:"state"`
	Location  constraint.Location `json:"location"`
	Partition string              `json:"partition,omitempty"`
	Resources resource.Amounts    `json:"resources"` // gpus are whole: each is a device, numbered from 0
	Ports     resource.Ranges     `json:"ports,omitempty"`
	Mounts    []Mount             `json:"mounts,omitempty"` // roots are distinct
	// Cordon is set by a call of its own or by a drain. It outlasts a description that gives no state.
	Cordon bool   `json:"cordon,omitzero"`
	Drain  string `json:"drain,omitempty"` // that is emptying it
}

// Key is the node's id.
func (n *Node) Key() string { return n.ID }

// Mount is a disk that one volume takes whole.
type Mount struct {
	Root    string          `json:"root"`
	Size    resource.Amount `json:"size"`
	Profile string          `json:"profile,omitempty"`
}

// SortMounts puts disks in the order in which they are handed out: smallest first.
func SortMounts(mounts []Mount) {
	slices.SortFunc(mounts, func(a, b Mount) int { return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Root, b.Root)) })
}

// Room is what a node or an offer has free.
type Room struct {
	Scalars resource.Vector
	// Devices holds what is free of each gpu. An offer does not number its gpus, and has none here.
	Devices []resource.Amount
	Ports   resource.Ranges
	Mounts  []Mount // in SortMounts order
}

// Idle counts the devices that nothing uses, and gives the most that is free on any one.
func (r *Room) Idle() (devices int, largest resource.Amount) {
	for _, free := range r.Devices {
		if free == resource.One {
			devices++
		}
		largest = max(largest, free)
	}
	return devices, largest
}

// Claim is what one task, volume or reservation holds on a registered node.
type Claim struct {
	Node      string
	Resources resource.Amounts
	Devices   []int // they share the gpus of Resources equally
	Ports     []int64
	Mount     *Mount
}

// MaxPort is the highest port.
const MaxPort = 65535

// ParsePorts reads a list of ports such as "80,31000-32000".
func ParsePorts(text string) (resource.Ranges, error) {
	ports, err := resource.ParseRanges(text)
	if n := len(ports); n > 0 && (ports[0].Begin < 1 || ports[n-1].End > MaxPort) {
		return nil, problem.New(problem.Invalid, "out_of_range", "ports are from 1 to %d", MaxPort)
	}
	return ports, err
}

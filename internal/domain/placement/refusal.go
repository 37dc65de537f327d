package placement

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// Code names a reason for a refusal. Codes are part of the API.
type Code string

// The reasons that a room or a node can give. Other packages add their own.
const (
	Insufficient Code = "insufficient"
	Fragmented   Code = "fragmented"
	DeviceTaken  Code = "device_unavailable"
	PortTaken    Code = "port_unavailable"
	NoPorts      Code = "no_free_port"
	NoMount      Code = "no_mount_disk"
	Constraint   Code = "constraint"
	Partition    Code = "partition"
	Locality     Code = "locality"
	Earmarked    Code = "earmarked"
	Cordoned     Code = "cordoned"
	Down         Code = "down"
	Overdrawn    Code = "deficit"
	NoNodes      Code = "no_nodes"
)

// Reason is one cause of a refusal, and how many nodes or offers it rules out.
type Reason struct {
	Code     Code   `json:"code"`
	Resource string `json:"resource,omitempty"`
	Nodes    int    `json:"nodes"`
	Message  string `json:"message"`
}

// Nearest is the node that came closest.
type Nearest struct {
	Node  string `json:"node"`
	Codes []Code `json:"codes"`
	// Shortfall is what the node lacks. Ports and mounts are counted in ports and disks.
	Shortfall resource.Amounts `json:"shortfall"`
}

// Refusal says why work was not placed.
type Refusal struct {
	// Never is set when no release could help: the work would not fit even on empty nodes.
	Never   bool     `json:"never,omitzero"`
	Reasons []Reason `json:"reasons"`
	Nearest *Nearest `json:"nearest,omitempty"`
}

// Refuse returns a refusal with one reason that concerns no node in particular.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Reasons: []Reason{{Code: code, Message: fmt.Sprintf(format, args...)}}}
}

// Never is Refuse for a cause that no release can mend.
func Never(code Code, format string, args ...any) *Refusal {
	refusal := Refuse(code, format, args...)
	refusal.Never = true
	return refusal
}

// Bar is a reason to pass over a node before looking at its room. The zero value bars nothing.
type Bar struct {
	Code Code
	// Message completes "3 of 5 nodes: ...". Nodes with equal bars are counted together.
	Message string
}

// Tally builds a refusal from the nodes or offers that did not take a demand.
type Tally struct {
	registry *resource.Registry
	counts   []counted
	nodes    int
	nearest  candidate
}

type counted struct {
	miss
	nodes int
}

type candidate struct {
	node     string
	bar      Bar
	demand   *Demand
	room     *node.Room
	distance float64
}

// NewTally returns an empty tally of demands that were laid out by registry.
func NewTally(registry *resource.Registry) *Tally { return &Tally{registry: registry} }

// Distances that put any barred node behind any open one, and a node that is too small behind a busy one.
const (
	barred   = 1e6
	tooSmall = 1e3
)

// Add counts one node: under its bar if it has one, or else under each way in which its room falls short.
// The demand and the room must not change before Refusal is called.
func (t *Tally) Add(id string, bar Bar, demand *Demand, room *node.Room) {
	t.add(candidate{node: id, bar: bar, demand: demand, room: room})
}

func (t *Tally) add(c candidate) {
	t.nodes++
	if c.bar.Code != "" {
		t.count(miss{code: c.bar.Code, detail: c.bar.Message}, 1)
		c.distance += barred
		if t.nearest.demand != nil && c.distance > t.nearest.distance {
			return
		}
	}
	var devices [8]int
	c.demand.assign(c.room, devices[:0], func(m miss, lacking, wanted resource.Amount) {
		if c.distance += float64(lacking) / float64(wanted); c.bar.Code == "" {
			t.count(m, 1)
		}
	})
	t.consider(c)
}

func (t *Tally) consider(c candidate) {
	if t.nearest.demand == nil || c.distance < t.nearest.distance || c.distance == t.nearest.distance && c.node < t.nearest.node {
		t.nearest = c
	}
}

func (t *Tally) count(m miss, nodes int) {
	for i := range t.counts {
		if t.counts[i].miss == m {
			t.counts[i].nodes += nodes
			return
		}
	}
	if nodes > 0 {
		t.counts = append(t.counts, counted{m, nodes})
	}
}

// Refusal lists the reasons, commonest first. noun is "nodes" or "offers". At least one was added.
func (t *Tally) Refusal(noun string) *Refusal {
	refusal := &Refusal{Nearest: &Nearest{Node: t.nearest.node}}
	for _, c := range t.counts {
		name, message := t.describe(c.miss)
		refusal.Reasons = append(refusal.Reasons, Reason{c.code, name, c.nodes, fmt.Sprintf("%d of %d %s: %s", c.nodes, t.nodes, noun, message)})
	}
	slices.SortFunc(refusal.Reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(b.Nodes, a.Nodes), cmp.Compare(a.Message, b.Message))
	})
	nearest := refusal.Nearest
	if code := t.nearest.bar.Code; code != "" {
		nearest.Codes = append(nearest.Codes, code)
	}
	t.nearest.demand.assign(t.nearest.room, nil, func(m miss, lacking, _ resource.Amount) {
		name, _ := t.describe(m)
		if nearest.Shortfall = nearest.Shortfall.With(name, lacking); !slices.Contains(nearest.Codes, m.code) {
			nearest.Codes = append(nearest.Codes, m.code)
		}
	})
	return refusal
}

func (t *Tally) describe(m miss) (name, message string) {
	switch m.code {
	case Insufficient:
		name = t.registry.Name(m.slot)
		return name, "not enough free " + name
	case Fragmented:
		return resource.GPUs, "the free gpus are split over partly used devices"
	case DeviceTaken:
		return resource.GPUs, "a pinned device is in use or does not exist"
	case PortTaken:
		return resource.Ports, "port " + m.detail + " is in use or not available"
	case NoPorts:
		return resource.Ports, "not enough free ports"
	case NoMount:
		if m.detail != "" {
			return "mounts", fmt.Sprintf("a free mount disk is large enough, but the volume's profiles do not list its profile %q", m.detail)
		}
		return "mounts", "no free mount disk of the size and profile for each MOUNT volume"
	default:
		return "", m.detail
	}
}

package ledger

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// Ending says how a request came to hold and want nothing. It is empty while the request is live.
type Ending string

// The endings. An ended request stays as a tombstone, so that a late retry books nothing.
const (
	Released Ending = "released" // the caller released the request
	Finished Ending = "finished" // its last task was released
	Expired  Ending = "expired"  // it was a hold that nobody renewed or confirmed
)

// Request is a caller's wish for tasks on registered nodes.
type Request struct {
	ID      string `json:"id"`
	Digest  string `json:"digest"`  // of the terms as first asked; tells a retry from a conflict
	Arrival int64  `json:"arrival"` // orders requests by age
	Terms
	Pending  int       `json:"pending,omitzero"`
	Placed   int       `json:"placed,omitzero"` // tasks ever placed, and so the number of the next
	Promises []Promise `json:"promises,omitempty"`
	// Dropped is why tasks were dropped, when others were placed.
	Dropped *placement.Refusal `json:"dropped,omitzero"`
	Ending  Ending             `json:"ending,omitempty"`
	// Until is when a hold expires, or a tombstone goes.
	Until time.Time `json:"until,omitzero"`
}

// Key is the request's id.
func (r *Request) Key() string { return r.ID }

// State names how far the request has come.
func (r *Request) State() string {
	switch {
	case r.Ending != "":
		return string(r.Ending)
	case r.Pending > 0:
		return "waiting"
	case r.Placed == 0:
		return "dropped"
	}
	return "placed"
}

func (r *Request) due() time.Time { return r.Until }

// Terms is what a request asks for.
type Terms struct {
	// Members has more than one item only in a gang.
	Members   []Member `json:"members"`
	Gang      bool     `json:"gang,omitzero"`
	Drop      bool     `json:"drop,omitzero"` // what does not fit at once is dropped, not queued
	Queue     string   `json:"queue"`
	Partition string   `json:"partition,omitempty"`
	queue.Rank
	Policy   placement.Policy      `json:"policy,omitempty"`
	Node     string                `json:"node,omitempty"`
	Locality *Locality             `json:"locality,omitzero"`
	Rules    []constraint.Rule     `json:"constraints,omitempty"`
	Tags     []string              `json:"tags,omitempty"`
	Affinity []constraint.Affinity `json:"affinity,omitempty"`
	TTL      int32                 `json:"ttl_seconds,omitzero"`
	// NoBorrow keeps work without a label out of the partitions that lend.
	NoBorrow bool `json:"no_borrow,omitzero"`
}

// Member is some equal tasks.
type Member struct {
	Name      string           `json:"name,omitempty"`
	Count     int              `json:"count"`
	Profile   string           `json:"profile,omitempty"`
	Resources resource.Amounts `json:"resources"`
	Devices   []int            `json:"devices,omitempty"`
	Ports     []spec.Port      `json:"ports,omitempty"`
	Volumes   []VolumeAsk      `json:"volumes,omitempty"`
	Shared    []Region         `json:"shared,omitempty"`
}

// VolumeAsk asks for a new volume, or with an ID takes up one that was kept.
type VolumeAsk struct {
	spec.Volume
	ID   string `json:"id,omitempty"`
	Root string `json:"root,omitempty"`
	// AnyProfile lets a MOUNT volume that lists no profile take a disk that has one.
	AnyProfile bool `json:"any_profile,omitzero"`
}

// Region is resources that a request's tasks share. It is charged once on each node that has any of them.
type Region struct {
	Name      string           `json:"name"`
	Resources resource.Amounts `json:"resources"`
}

// Locality says where tasks should go: on the hosts, else in the racks, else with Relax anywhere.
type Locality struct {
	Hosts []Wish `json:"hosts,omitempty"`
	Racks []Wish `json:"racks,omitempty"`
	Relax bool   `json:"relax,omitzero"`
	// Counted makes each wish good for its Count of tasks, as in YARN: a host then counts only while
	// its rack is wished for too, and a task that meets a wish uses it up.
	Counted bool `json:"counted,omitzero"`
}

// Wish names a host or a rack.
type Wish struct {
	Name  string `json:"name"`
	Count int    `json:"count,omitzero"`
	// Strict closes a rack to all but its wished hosts.
	Strict bool `json:"strict,omitzero"`
}

// Promise is room on a node that passes to one task of a waiting request when its victims are released.
type Promise struct {
	Node   string `json:"node"`
	Member int    `json:"member,omitzero"`
}

// Demand lays out what one task of a member needs. Its amounts were checked when it was submitted.
func (m *Member) Demand(registry *resource.Registry) placement.Demand {
	demand := placement.Demand{Scalars: registry.Vector(m.Resources), Devices: m.Devices, Ports: m.Ports}
	for _, volume := range m.Volumes {
		switch {
		case volume.ID != "":
		case volume.Type == spec.Mount:
			demand.Mounts = append(demand.Mounts, placement.Mount{Volume: volume.Volume, Root: volume.Root, AnyProfile: volume.AnyProfile})
		default:
			demand.Scalars[resource.DiskSlot] += volume.Size
		}
	}
	return demand
}

// Counts reports whether the request's own tasks bear on where its next may go.
func (t *Terms) Counts() bool { return slices.ContainsFunc(t.Rules, constraint.Rule.Counts) }

// Shares reports whether any member has a shared region.
func (t *Terms) Shares() bool {
	return slices.ContainsFunc(t.Members, func(m Member) bool { return len(m.Shared) > 0 })
}

// Cost is the least that placing anything of the request adds to its queue's usage.
func (r *Request) Cost(registry *resource.Registry) (cost resource.Vector) {
	if !r.Gang {
		return registry.Vector(r.Members[0].Resources)
	}
	for _, member := range r.Members {
		cost = cost.Shift(registry.Vector(member.Resources), resource.Amount(member.Count))
	}
	return cost
}

// Turn returns what decides the request's turn.
func (r *Request) Turn(registry *resource.Registry) *queue.Waiter {
	return &queue.Waiter{
		Rank: r.Rank, ID: r.ID, Queue: r.Queue, Partition: r.Partition, Arrival: r.Arrival,
		Cost: r.Cost(registry), Promised: len(r.Promises) > 0,
	}
}

func (r *Request) waiter(registry *resource.Registry) *queue.Waiter {
	w := r.Turn(registry)
	for i := range r.Members {
		demand := r.Members[i].Demand(registry)
		if need := demand.Need(); i == 0 {
			w.Need = need
		} else {
			w.Need = w.Need.Min(need)
		}
	}
	terms := r.Terms
	if !r.Gang {
		terms.Members = slices.Clone(r.Members)
		terms.Members[0].Count = 0
	}
	shape, _ := json.Marshal(&terms)
	if w.Shape = string(shape); len(r.Promises) > 0 || r.Placed > 0 && (r.Counts() || len(r.Members[0].Shared) > 0) {
		w.Shape += r.ID
	}
	w.Watches = constraint.Watches(r.Affinity)
	return w
}

// Package drain empties nodes. It reserves each replacement before the old work is let go, and keeps all drains
// together from moving too much of one request or pod type at once.
package drain

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Limits on one drain.
const (
	MaxNodes    = 5000
	MaxParallel = 1000
)

// Tombstone is how long a drain is kept after it has ended.
const Tombstone = 24 * time.Hour

// Selection is the nodes that match every field that is given.
type Selection struct {
	Nodes  []string `json:"nodes"`
	Zone   string   `json:"zone"`
	Rack   string   `json:"rack"`
	Region string   `json:"region"`
}

// Given reports whether any field is.
func (s *Selection) Given() bool { return s.Nodes != nil || s.Zone+s.Rack+s.Region != "" }

// Select returns the nodes in order of id. It refuses a selection that has none.
func (s *Selection) Select(l *ledger.Ledger) (nodes []*node.Node, _ error) {
	var faults problem.Faults
	for i, id := range s.Nodes {
		if l.Nodes.Get(id) == nil {
			faults.Add(problem.Item("nodes", i), "unknown_node", "there is no node %.255q", id)
		}
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	add := func(n *node.Node) {
		if at := &n.Location; cmp.Or(s.Zone, at.Zone) == at.Zone && cmp.Or(s.Rack, at.Rack) == at.Rack && cmp.Or(s.Region, at.Region) == at.Region {
			nodes = append(nodes, n)
		}
	}
	for _, id := range resource.NewSet(s.Nodes...) {
		add(l.Nodes.Get(id))
	}
	if s.Nodes == nil {
		for n := range l.Nodes.After("") {
			add(n)
		}
	}
	if len(nodes) == 0 && s.Given() {
		field := "nodes"
		for _, named := range [][2]string{{"region", s.Region}, {"rack", s.Rack}, {"zone", s.Zone}} {
			if named[1] != "" {
				field = named[0]
			}
		}
		return nil, problem.At(problem.Invalid, field, "no_nodes", "selects no node")
	}
	return nodes, nil
}

// Ask is a drain as a caller words it.
type Ask struct {
	ID string `json:"id"`
	Selection
	Parallel *int `json:"parallel"`
}

func (a *Ask) read() (*ledger.Drain, error) {
	var faults problem.Faults
	d := &ledger.Drain{ID: a.ID, State: ledger.Draining, Parallel: *cmp.Or(a.Parallel, new(1))}
	if a.ID != "" {
		faults.Include("id", problem.CheckID(a.ID))
	}
	if !a.Given() {
		faults.Add("nodes", "required", "is required, unless zone, rack or region is given")
	} else if len(a.Nodes) > MaxNodes {
		faults.Include("nodes", problem.TooMany(len(a.Nodes), MaxNodes))
	}
	if d.Parallel < 1 || d.Parallel > MaxParallel {
		faults.Add("parallel", "out_of_range", "must be from 1 to %d", MaxParallel)
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	d.Digest = ledger.Digest(Ask{Selection: Selection{resource.NewSet(a.Nodes...), a.Zone, a.Rack, a.Region}, Parallel: &d.Parallel})
	return d, nil
}

// Start cordons nodes and starts the first moves. A repeat of the call changes nothing, and is not created.
func Start(tx *ledger.Tx, ask *Ask) (_ *ledger.Drain, created bool, _ error) {
	d, err := ask.read()
	if err != nil {
		return nil, false, err
	}
	if stored := tx.Drains.Get(d.ID); stored != nil && stored.Digest == d.Digest {
		return stored, false, nil
	} else if stored != nil {
		return nil, false, problem.At(problem.Conflict, "id", "id_in_use", "%q names a drain with another body", d.ID)
	}
	nodes, err := ask.Select(tx.Ledger)
	if err != nil {
		return nil, false, err
	}
	if len(nodes) > MaxNodes {
		return nil, false, problem.At(problem.Invalid, "nodes", "too_many", "%d nodes are selected; the limit is %d", len(nodes), MaxNodes)
	}
	if i := slices.IndexFunc(nodes, func(n *node.Node) bool { return n.Drain != "" }); i >= 0 {
		if other := tx.Drains.Get(nodes[i].Drain); d.ID == "" && other.Digest == d.Digest {
			return other, false, nil
		}
		return nil, false, Busy(nodes[i])
	}
	d.ID, d.Started = cmp.Or(d.ID, tx.NewID()), tx.Now
	for _, n := range nodes {
		d.Nodes = append(d.Nodes, n.ID)
		for range On(tx.Ledger, n.ID) {
			d.Total++
		}
		next := cordoned(n, true)
		next.Drain = d.ID
		tx.Put(&next)
	}
	tx.Put(d)
	Advance(tx)
	return tx.Drains.Get(d.ID), true, nil
}

// Busy is the error for what cannot be done to a node while a drain is emptying it.
func Busy(n *node.Node) error {
	return problem.New(problem.Conflict, "node_draining", "the drain %q is emptying the node %q; cancel it first", n.Drain, n.ID)
}

// Cancel starts no more moves. A task keeps its replacement, which may be running already; a pod's landing, on
// which nothing runs, is given back. With uncordon, the drain's nodes take work again, even if it had ended.
func Cancel(tx *ledger.Tx, id string, uncordon bool) (*ledger.Drain, error) {
	d := tx.Drains.Get(id)
	if d == nil {
		return nil, problem.Missing("drain", id)
	}
	for _, n := range slices.Collect(tx.NodesByDrain.Of(id)) {
		Free(tx, n)
	}
	if d.State == ledger.Draining {
		d = end(tx, d, ledger.Cancelled)
	}
	for i := 0; uncordon && i < len(d.Nodes); i++ {
		if n := tx.Nodes.Get(d.Nodes[i]); n != nil && n.Drain == "" {
			setCordon(tx, n, false)
		}
	}
	return d, nil
}

// Free takes a node out of its drain. It stays cordoned.
func Free(tx *ledger.Tx, n *node.Node) {
	for _, seat := range slices.Collect(tx.PodsByNode.Of(n.ID)) {
		if seat.Landing != nil {
			ledger.Edit(tx, seat, func(p *ledger.Pod) { p.Landing = nil })
		}
	}
	ledger.Edit(tx, n, func(n *node.Node) { n.Drain = "" })
}

func end(tx *ledger.Tx, d *ledger.Drain, state ledger.DrainState) *ledger.Drain {
	return ledger.Edit(tx, d, func(d *ledger.Drain) { d.State, d.Until = state, tx.Now.Add(Tombstone) })
}

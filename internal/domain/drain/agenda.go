package drain

import (
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/pod"
)

func (r *round) rebuild() {
	*r.Agenda = ledger.Agenda{Listed: map[ledger.Mover]bool{}, Queued: map[string][]ledger.Mover{}}
	for d := range r.Drains.After("") {
		if d.State == ledger.Draining {
			r.thinned[d.ID] = true
		}
		for n := range r.NodesByDrain.Of(d.ID) {
			r.enlist(n.ID)
		}
	}
}

// enlist puts all that is on a node on the agenda.
func (r *round) enlist(id string) {
	if r.touched[id] {
		return
	}
	r.touched[id] = true
	for task := range r.TasksByNode.Of(id) {
		if task.Request != "" {
			r.list(task.Mover())
		}
	}
	for seat := range r.PodsByNode.Of(id) {
		r.list(seat.Mover())
	}
}

func (r *round) list(m ledger.Mover) {
	if _, listed := r.Listed[m]; !listed {
		r.Listed[m], r.Due = false, append(r.Due, m)
	}
}

// turn calls up the first of a group's queued movers.
func (r *round) turn(group string) {
	if queued := r.Queued[group]; len(queued) > 0 {
		r.Due, r.Queued[group] = append(r.Due, queued[0]), queued[1:]
	}
	if len(r.Queued[group]) == 0 {
		delete(r.Queued, group)
	}
}

func (r *round) hear(change ledger.Change) {
	if claim := ledger.ClaimOf(change.Old); claim != nil {
		r.relieve(claim.Node)
	}
	switch record := change.Record().(type) {
	case *node.Node:
		old, _ := change.Old.(*node.Node)
		r.hearNode(record.ID, old)
	case *ledger.Task:
		if record.Run != nil && len(r.Queued) > 0 {
			r.turn(ledger.Scoped(record.Service, pod.TypeOf(record.Pod)))
		} else if old, _ := change.Old.(*ledger.Task); old != nil && old.Line().ReplacedBy != "" {
			r.turn(old.Request)
		}
		r.hearOf(record.Node, record.Mover(), change.New != nil && record.Request != "" && record.Line().ReplacedBy == "")
	case *ledger.Pod:
		if old, _ := change.Old.(*ledger.Pod); old != nil && old.Landing != nil {
			r.turn(old.Mover().Group)
		}
		r.hearOf(record.Node, record.Mover(), change.New != nil && record.Landing == nil)
	case *ledger.Drain:
		// What a cancelled drain left behind no longer holds a turn.
		if record.State == ledger.Cancelled && change.New != nil {
			for _, group := range slices.Sorted(maps.Keys(r.Queued)) {
				r.turn(group)
			}
		}
	}
}

func (r *round) hearOf(id string, m ledger.Mover, mayMove bool) {
	if r.drainOf(id) == "" {
		return
	}
	if _, noted := r.touched[id]; !noted {
		r.touched[id] = false
	}
	if mayMove {
		r.list(m)
	}
}

func (r *round) hearNode(id string, old *node.Node) {
	was := ""
	if old != nil && old.Drain != "" {
		was, r.thinned[old.Drain] = old.Drain, true
	}
	if now := r.drainOf(id); now != "" && now != was {
		r.enlist(id)
	}
	if !r.relieve(id) {
		pod.Recall(r.Tx, id)
	}
}

// relieve notes that a node may have more room, and reports whether it takes work.
func (r *round) relieve(id string) bool {
	a := r.Fleet.Account(id)
	ready := a != nil && a.State == node.Ready
	if ready {
		r.roomy[id] = true
	}
	return ready
}

package ledger

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
)

// ClaimOf returns what a record holds on a registered node, or nil.
func ClaimOf(record Record) *node.Claim {
	if holder, ok := record.(interface{ Claim() *node.Claim }); ok {
		return holder.Claim()
	}
	return nil
}

// apply swaps one record for another of the same key, and brings all that derives from it up to date.
// Either may be nil. apply(next, old) undoes it.
func (l *Ledger) apply(old, next Record) {
	record := cmp.Or(next, old)
	l.tableOf(record).replace(old, next)
	for _, e := range l.Hints.Earmarks {
		e.follow(old, -1)
		e.follow(next, 1)
	}
	switch r := record.(type) {
	case *placement.Mix:
		mix, _ := next.(*placement.Mix)
		l.Fleet.SetMix(r.Partition, mix)
	case *config.Config:
		if l.Config, _ = next.(*config.Config); l.Config == nil {
			l.Config = config.Default()
		}
		l.Queues.Configure(l.Config)
	case *node.Node:
		before, _ := old.(*node.Node)
		after, _ := next.(*node.Node)
		l.applyNode(before, after)
	default:
		l.count(old, -1)
		l.count(next, 1)
	}
}

func (l *Ledger) applyNode(old, next *node.Node) {
	defer l.Queues.Configure(l.Config)
	if next == nil {
		l.Fleet.Remove(old.ID)
		return
	}
	l.Fleet.Put(next)
	l.unpark(next.ID)
	if old != nil && (old.Location.Rack != next.Location.Rack || old.Location.Zone != next.Location.Zone) {
		for task := range l.TasksByNode.Of(old.ID) {
			l.Tags.Add(task.Tags, old.ID, &old.Location, -1)
			l.Tags.Add(task.Tags, old.ID, &next.Location, 1)
		}
	}
}

func (l *Ledger) unpark(id string) {
	if l.Queues.Waiting() > 0 {
		l.Queues.Unpark(placement.Supply(nil, &l.Fleet.Account(id).Empty))
	}
}

// count adds a record to the running totals when sign is 1, and takes it off when sign is -1.
func (l *Ledger) count(record Record, sign int) {
	if claim := ClaimOf(record); claim != nil {
		overdrawn := l.Fleet.Account(claim.Node).Overdrawn()
		if l.Fleet.Charge(claim, resource.Amount(sign)); overdrawn && sign < 0 {
			l.unpark(claim.Node)
		}
	}
	l.countTimer(record, sign)
	switch r := record.(type) {
	case *Task:
		if r.Request != "" {
			l.Queues.Book(r.Queue, r.Partition).Charge(l.Fleet.Registry.Vector(r.Resources), r.Rank, sign)
			l.Tags.Add(r.Tags, r.Node, &l.Fleet.Account(r.Node).Location, sign)
		}
	case *Request:
		l.countRequest(r, sign)
	case *Reservation:
		if view := r.Volume(); view != nil && sign > 0 {
			l.Volumes.replace(nil, view)
		} else if view != nil {
			l.Volumes.replace(view, nil)
		}
	case *Pod:
		key := Scoped(r.Service, r.Type)
		if l.peers[key] == nil {
			l.peers[key] = &constraint.Peers{}
		}
		l.peers[key].Add(&r.Location, sign)
	case *Property:
		l.PropertyBytes += sign * r.Weight()
	case *Receipt:
		for _, id := range r.Offers {
			key := Scoped(r.Service, id)
			if l.spent[key] += sign; l.spent[key] == 0 {
				delete(l.spent, key)
			}
		}
	}
	l.countMoves(record, sign)
}

func (l *Ledger) countRequest(r *Request, sign int) {
	l.arrivals = max(l.arrivals, r.Arrival)
	l.countShapes(r, sign)
	for _, promise := range r.Promises {
		holders := l.promised[promise.Node]
		i, listed := slices.BinarySearchFunc(holders, r.ID, func(holder Promisee, id string) int { return cmp.Compare(holder.ID, id) })
		switch {
		case sign > 0 && !listed:
			l.promised[promise.Node] = slices.Insert(holders, i, Promisee{r, []int{promise.Member}})
		case sign > 0:
			holders[i].Here = append(holders[i].Here, promise.Member)
		case listed && len(holders) == 1:
			delete(l.promised, promise.Node)
		case listed:
			l.promised[promise.Node] = slices.Delete(holders, i, i+1)
		}
	}
	switch {
	case r.Pending == 0:
	case sign > 0:
		l.Queues.Add(r.waiter(l.Fleet.Registry))
	default:
		l.Queues.Remove(r.ID)
	}
}

package request

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

// While a gang rests, its earmark stands from one command to the next, and is mended only on the nodes that change.
// For equal tasks that do not count each other, that gives the seats of a fresh trial. For others it may keep
// more or less, until the rest is over.

// maxStanding limits the earmarks that stand, since each follows every change.
const maxStanding = 16

// standingFor returns the earmark that stands for a request as it now is, or nil.
func (s *scheduler) standingFor(r *ledger.Request) *ledger.Earmark {
	if i := slices.IndexFunc(s.Hints.Earmarks, func(e *ledger.Earmark) bool { return e.Request == r }); i >= 0 {
		return s.Hints.Earmarks[i]
	}
	return nil
}

func (s *scheduler) stand(e *ledger.Earmark) {
	if len(s.Hints.Earmarks) == maxStanding {
		s.retire(s.Hints.Earmarks[0])
	}
	e.Changed, s.Hints.Earmarks = map[ledger.Record]int{}, append(s.Hints.Earmarks, e)
}

// retire ends the standing of an earmark. If that was out of date, its gang may have missed a chance.
func (s *scheduler) retire(e *ledger.Earmark) {
	if d := s.Hints.Debts[forRoom(e.Request.ID)]; d != nil && (e.Mended || len(e.Changed) > 0) {
		d.Missed = true
	}
	s.Hints.Earmarks = slices.DeleteFunc(s.Hints.Earmarks, func(other *ledger.Earmark) bool { return other == e })
	if e.Changed = nil; e.Contested {
		s.contest(e)
	}
}

// uncontest notes the nodes of the standing earmarks that have kept room from a waiter, and whose turn has passed.
func (s *scheduler) uncontest(n *news) {
	for _, e := range s.Hints.Earmarks {
		if e.Contested && !s.heads(e.Request) {
			e.Contested = false
			for id := range e.Keeps {
				note(&n.nodes, id)
			}
		}
	}
}

// heads reports whether a request, as it is given, is the head of its partition.
func (s *scheduler) heads(r *ledger.Request) bool {
	head := s.Queues.Next(r.Partition, queue.Opening{Hopeful: true})
	return head != nil && s.Requests.Get(head.ID) == r
}

// mend seats a gang anew on the nodes that have changed. It reports false if that took too much searching.
func (s *scheduler) mend(e *ledger.Earmark) bool {
	if len(e.Changed) == 0 {
		return true
	}
	changed := map[string]bool{}
	for record := range e.Changed {
		if n, ok := record.(*node.Node); ok {
			changed[n.ID] = true
		} else if claim := ledger.ClaimOf(record); claim != nil {
			changed[claim.Node] = true
		}
	}
	e.Changed, e.Mended = map[ledger.Record]int{}, true
	// All are vacated first, so that a seat which one node has lost can pass to any other.
	for id := range changed {
		for _, member := range e.Seats[id] {
			e.Lacking[member]++
		}
		delete(e.Seats, id)
		delete(e.Keeps, id)
	}
	r, spent := alone(e.Request), allowance{}
	for _, id := range slices.Sorted(maps.Keys(changed)) {
		p := s.unbound(r)
		p.own = spent
		p.reseatOn(e, id)
		if spent = p.own; spent.cut {
			return false
		}
	}
	return true
}

// alone returns a gang without the terms that its tasks can meet only with the help of those on other nodes.
func alone(gang *ledger.Request) *ledger.Request {
	r := *gang
	r.Rules = slices.DeleteFunc(slices.Clone(r.Rules), func(rule constraint.Rule) bool { return strings.EqualFold(rule.Row()[1], "GROUP_BY") })
	if lifts(&r) {
		r.Affinity = nil
	}
	return &r
}

// reseatOn gives a node's room to the tasks of a gang that have no seat.
func (p *placer) reseatOn(e *ledger.Earmark, id string) {
	if e.Next == id {
		e.Next = ""
	}
	defer p.Undo(p.Mark())
	for at, member := range e.Order {
		if e.Lacking[member] > 0 {
			p.seat(e, p.fillOn(id, member, e.Lacking[member]))
		}
		if e.Stuck = max(e.Stuck, at); at == e.Stuck && e.Lacking[member] > 0 {
			if e.Next == "" {
				p.keepNext(e, id)
			}
			return
		}
	}
}

// contest notes the nodes on which an earmark has kept room from a waiter. Those of a standing earmark are
// too many to go through after every change, so they wait until it is retired or loses its turn.
func (s *scheduler) contest(e *ledger.Earmark) {
	if e.Contested = true; e.Changed == nil {
		s.Hints.Contested = resource.NewSet(slices.AppendSeq(s.Hints.Contested, maps.Keys(e.Keeps))...)
	}
}

package request

import (
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

// The reasons that concern a request as a whole.
const (
	Gang       placement.Code = "gang"
	Preempting placement.Code = "preempting"
	// Unexplained stands for the reasons of the nodes, late in a batch that has had very many.
	Unexplained placement.Code = "unexplained"
	TooCostly   placement.Code = "too_costly"
	Deferred    placement.Code = "deferred"
)

// explain says why a request's next task, or its gang, has no place. It changes no record.
func (s *scheduler) explain(r *ledger.Request) *placement.Refusal {
	p := s.trial(r)
	cost := r.Cost(s.Fleet.Registry)
	p.noEarmarks = len(r.Promises) > 0
	refusal := &placement.Refusal{}
	add := func(code placement.Code, format string, args ...any) {
		refusal.Reasons = append(refusal.Reasons, placement.Refuse(code, format, args...).Reasons...)
	}
	if refusal.Reasons, refusal.Never = p.book.Explain(cost); len(refusal.Reasons) == 0 {
		if saver := p.saver(cost); saver != nil {
			add(placement.Earmarked, "the room beneath a maximum is kept for the request %q of %s, which is ahead", saver.ID, saver.Queue)
		}
	}
	if len(r.Promises) > 0 {
		add(Preempting, "the room passes to this request once its victims are released")
	}
	refusal.Never = refusal.Never || r.Gang && p.neverGang()

	if d := s.Hints.Debts[forVictims(r.ID)]; d != nil && d.Cut {
		add(TooCostly, "finding victims for it takes too much searching; ask for fewer tasks, or with simpler constraints")
	}

	defer s.Undo(s.Mark())
	p.noQuota = true
	tasks, stuck, cut := p.fillWithin()
	if cut {
		add(TooCostly, "placing the gang takes too much searching, so no room is kept for it; ask for fewer tasks, or with simpler constraints")
		return refusal
	}
	if stuck < 0 {
		switch {
		case len(refusal.Reasons) > 0:
		case s.Hints.Backlog != nil || s.resting(forRoom(r.ID)) != nil:
			add(Deferred, "it fits now, and is tried again shortly; searching for waiters is spread over time")
		default:
			add(queue.Exceeded, "with its shared regions, the request would pass the maximum of %s", r.Queue)
		}
		return refusal
	}
	if r.Gang && r.Pending > 1 {
		add(Gang, "only %d of the gang's %d tasks fit; the other reasons are for the next", len(tasks), r.Pending)
	}
	if s.terse || s.arriving.cut {
		add(Unexplained, "no node takes it; the batch has too many refusals to explain each, so get the request or try it alone")
		return refusal
	}
	nodes := s.Fleet.Explain(p.query(&r.Members[stuck]))
	if w := s.Queues.Waiter(r.ID); w != nil && nodes.Never && len(r.Members) == 1 {
		w.Found(false)
	}
	return &placement.Refusal{Never: refusal.Never || nodes.Never, Reasons: slices.Concat(refusal.Reasons, nodes.Reasons), Nearest: nodes.Nearest}
}

// neverGang reports whether a gang is surely too large for the fleet, even if that were empty.
func (p *placer) neverGang() bool {
	var capacity resource.Vector
	for _, partition := range p.reach() {
		capacity = capacity.Shift(p.Fleet.Totals(partition).Capacity, 1)
	}
	if !p.r.Cost(p.Fleet.Registry).FitsIn(capacity) {
		return true
	}
	holder := func(m *ledger.Member) func(*placement.Demand, int) bool {
		return p.Fleet.Holder(&placement.Query{Partitions: p.reach(), Tiers: p.tiers(m), Rules: p.r.Rules})
	}
	free := holder(&ledger.Member{})
	return slices.ContainsFunc(p.r.Members, func(m ledger.Member) bool {
		holds := free
		if volumeNode(p.Ledger, m) != "" {
			holds = holder(&m)
		}
		return !holds(new(m.Demand(p.Fleet.Registry)), m.Count)
	})
}

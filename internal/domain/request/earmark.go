package request

import (
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

// earmark is the room that a partition keeps for its head: the first waiter in turn that releases could
// make room for. It is kept on the node that lacks the least, so that lack only ever shrinks.
type earmark struct {
	*ledger.Earmark
	head *queue.Waiter
}

// earmark returns a partition's earmark if it binds work with this turn, or else nil.
func (s *scheduler) earmark(partition string, turn *queue.Waiter) *earmark {
	for {
		head := s.Queues.Next(partition, queue.Opening{Hopeful: true})
		if head == nil || !s.binds(head, turn) {
			return nil
		}
		if e := s.earmarks[partition]; e != nil && e.head == head {
			return e
		}
		keeps, hopeful := s.vet(head)
		if !hopeful {
			continue
		}
		if s.earmarks == nil {
			s.earmarks = map[string]*earmark{}
		}
		s.earmarks[partition] = &earmark{keeps, head}
	}
}

// binds reports whether work must leave the head its room. Borrowers and work without a turn always must,
// and work for which victims are making room never.
func (s *scheduler) binds(head, turn *queue.Waiter) bool {
	return turn == nil || !turn.Promised && (turn.Partition != head.Partition || head.Arrival < turn.Arrival && !s.Queues.Precedes(turn, head))
}

// keeps returns the room for those of a gang's tasks that fit now, and for the next task of any request.
// It is nil if no release of other work could make room for that task, or if it takes too much searching to tell.
func (s *scheduler) keeps(r *ledger.Request) *ledger.Earmark {
	switch d := s.resting(forRoom(r.ID)); {
	case len(r.Promises) > 0:
		return &ledger.Earmark{}
	case !r.Gang:
		return s.unbound(r).draw(r)
	case d != nil && (d.Cut || d.Hopeless):
		d.Missed = true
		return nil
	}
	before, e := s.Fleet.Effort, s.standingFor(r)
	if e != nil {
		if s.mend(e) {
			return e
		}
		s.retire(e)
		s.owe(forRoom(r.ID), ledger.Debt{Effort: s.Fleet.Effort - before, Cut: true})
		return nil
	}
	p := s.unbound(r)
	e = p.draw(r)
	s.owe(forRoom(r.ID), ledger.Debt{Effort: s.Fleet.Effort - before, Cut: p.cut(), Hopeless: e == nil})
	if e != nil && s.resting(forRoom(r.ID)) != nil {
		s.stand(e)
	}
	return e
}

// unbound starts a trial that heeds no maximum and no earmark. Its placements void none of the command's earmarks.
func (s *scheduler) unbound(r *ledger.Request) *placer {
	p := (&scheduler{Tx: s.Tx}).trial(r)
	p.noQuota, p.noEarmarks = true, true
	return p
}

// draw works out the earmark of a stored request from nothing.
func (p *placer) draw(r *ledger.Request) *ledger.Earmark {
	e := &ledger.Earmark{Request: r, Keeps: map[string][]placement.Keep{}, Order: p.order()}
	if r.Gang {
		if p.neverGang() {
			return nil
		}
		e.Seats, e.Lacking = map[string][]int{}, make([]int, len(r.Members))
		defer p.Undo(p.Mark())
		tasks, stuck := p.fillAll()
		for i := range r.Members {
			e.Lacking[i] = r.Members[i].Count
		}
		if p.seat(e, tasks); stuck < 0 {
			e.Stuck = len(e.Order) - 1
			return e
		}
		e.Stuck = slices.Index(e.Order, stuck)
	}
	if p.cut() || !p.keepNext(e, "") {
		return nil
	}
	return e
}

// seat keeps the room of a trial's tasks.
func (p *placer) seat(e *ledger.Earmark, tasks []*ledger.Task) {
	var keep placement.Keep
	member := -1
	for _, task := range tasks {
		if member < 0 || p.r.Members[member].Name != task.Name {
			member = slices.IndexFunc(p.r.Members, func(m ledger.Member) bool { return m.Name == task.Name })
			keep.Demand = p.r.Members[member].Demand(p.Fleet.Registry)
		}
		e.Keeps[task.Node], e.Seats[task.Node] = append(e.Keeps[task.Node], keep), append(e.Seats[task.Node], member)
		e.Lacking[member]--
	}
	p.spend(len(tasks) * taskEffort)
}

// keepNext keeps room for the first task that is stuck: on one node or, with "", on the one that lacks the least.
// It reports false if no release could make that room.
func (p *placer) keepNext(e *ledger.Earmark, id string) bool {
	own := ""
	if p.r.Gang {
		own = p.r.ID
	}
	q := p.queryOn(id, &p.r.Members[e.Order[e.Stuck]])
	closest := p.Fleet.Closest(q, func(a *node.Account) bool {
		cleared := node.Room{Scalars: p.releasable(a, own).Shift(a.Free.Scalars, 1), Devices: a.Empty.Devices, Ports: a.Empty.Ports, Mounts: a.Free.Mounts}
		return q.Demand.Fits(&cleared)
	})
	if closest != nil {
		e.Next = closest.ID
		e.Keeps[e.Next] = append(e.Keeps[e.Next], placement.Keep{Demand: q.Demand, Coming: p.coming(closest, own, q.Demand.Scalars)})
	}
	return closest != nil
}

// releasable sums what the tasks on a node hold, apart from those of one request.
func (s *scheduler) releasable(a *node.Account, except string) (sum resource.Vector) {
	for task := range s.TasksByNode.Of(a.ID) {
		if task.Request != "" && task.Request != except {
			sum = s.Fleet.Registry.Shift(sum, task.Resources, 1)
		}
	}
	return sum
}

// coming is the least of each scalar that must be freed on a node before a demand can start: what the
// tasks hold without whose end it cannot, or else the least that any task holds of those that are in its way.
func (s *scheduler) coming(a *node.Account, except string, demand resource.Vector) resource.Vector {
	lacking := a.Free.Scalars.Sub(demand).Deficit()
	slack := s.releasable(a, except).Sub(lacking)
	var needed, least, held resource.Vector
	for task := range s.TasksByNode.Of(a.ID) {
		if task.Request == "" || task.Request == except {
			continue
		}
		clear(held)
		held = s.Fleet.Registry.Shift(held, task.Resources, 1)
		inWay, must := false, false
		for slot, amount := range held {
			if amount > 0 && lacking.At(slot) > 0 {
				inWay, must = true, must || amount > slack.At(slot)
			}
		}
		if must {
			needed = needed.Shift(held, 1)
		}
		if inWay && least == nil {
			least = slices.Clone(held)
		}
		for slot := 0; inWay && slot < len(least); slot++ {
			least[slot] = min(least[slot], held.At(slot))
		}
	}
	return needed.Max(least)
}

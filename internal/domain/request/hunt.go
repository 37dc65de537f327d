package request

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/resource"
)

// hunt finds victims for the tasks of one member. It goes through the nodes once, keeping a few
// candidates at a time, so its cost grows with the fleet and the count, not with their product.
type hunt struct {
	*placer
	member     int
	cost       resource.Vector
	promised   []string // the nodes of the last proof, which are tried first
	after      string   // the last node looked at
	candidates [][]*ledger.Task
	ranked     []*ledger.Task // those whose end could ease a maximum, the first to go first
}

// enoughCandidates is how many nodes that could be cleared are compared for each task.
const enoughCandidates = 8

// What it costs, in looks at a node, to see whether a task could be a victim, and to weigh one that could.
const glanceEffort, preyEffort = 3, 20

func (p *placer) hunt(member int) *hunt {
	h := &hunt{placer: p, member: member, cost: p.Fleet.Registry.Vector(p.r.Members[member].Resources)}
	for _, promise := range p.r.Promises {
		if promise.Member == member {
			h.promised = append(h.promised, promise.Node)
		}
	}
	return h
}

// run places up to n tasks, taking victims away where it must.
func (h *hunt) run(n int) (tasks, victims []*ledger.Task) {
	tasks = h.fill(h.member, n)
	for len(tasks) < n && h.maySearch() {
		mark := h.Mark()
		var placed []*ledger.Task
		taken := h.ease()
		if !h.book.Allows(h.cost) {
			h.Undo(mark)
			break
		}
		if len(taken) > 0 {
			placed = h.fill(h.member, n-len(tasks))
		}
		for len(placed) == 0 {
			cleared, prey := h.Mark(), h.cheapest()
			if prey == nil {
				h.Undo(mark)
				return tasks, victims
			}
			for _, task := range prey {
				h.Delete(task)
			}
			if placed = h.fillOn(prey[0].Node, h.member, n-len(tasks)); len(placed) == 0 {
				h.spend(len(prey) * taskEffort)
				h.Undo(cleared)
			} else if taken = append(taken, prey...); len(h.promised) == 0 {
				h.consider(prey[0].Node)
			}
		}
		tasks, victims = append(tasks, placed...), append(victims, taken...)
	}
	return tasks, victims
}

// takes reports whether a task may be preempted, as the books now stand.
func (h *hunt) takes(task *ledger.Task) bool {
	ground := h.ground(task)
	return ground != safe && (task.Victim == nil || task.Victim.For == h.r.ID) && !h.carriesForOthers(task) &&
		(ground != overGuarantee || h.book.Reclaims(h.cost, h.Queues.Book(task.Queue, task.Partition), h.Fleet.Registry.Vector(task.Resources)))
}

// ease takes tasks away, from any node, until the queue's maximums allow one more task or none is left to take.
func (h *hunt) ease() (victims []*ledger.Task) {
	if h.book.Allows(h.cost) {
		return nil
	}
	eases := func(task *ledger.Task) bool {
		return h.ground(task) != safe && h.book.Eases(h.cost, h.Queues.Book(task.Queue, task.Partition), h.Fleet.Registry.Vector(task.Resources)) && h.takes(task)
	}
	if len(h.ranked) == 0 {
		h.spend(h.Tasks.Len() * glanceEffort)
		for task := range h.Tasks.After("") {
			if eases(task) {
				h.ranked = append(h.ranked, task)
			}
		}
		h.spend(len(h.ranked) * preyEffort)
		slices.SortFunc(h.ranked, h.expendable)
	}
	for ; len(h.ranked) > 0 && !h.book.Allows(h.cost); h.ranked = h.ranked[1:] {
		if task := h.ranked[0]; h.Tasks.Get(task.ID) != nil && eases(task) {
			h.Delete(task)
			victims = append(victims, task)
		}
	}
	return victims
}

func (h *hunt) consider(id string) {
	if victims := h.victimsOn(id); len(victims) > 0 {
		h.candidates = append(h.candidates, victims)
	}
}

// cheapest returns the victims on the candidate where they do the least harm, and drops that candidate.
func (h *hunt) cheapest() []*ledger.Task {
	for len(h.promised) > 0 && h.maySearch() {
		id := h.promised[0]
		h.promised = h.promised[1:]
		if victims := h.victimsOn(id); len(victims) > 0 {
			return victims
		}
	}
	for {
		for n := range h.Nodes.After(h.after) {
			if len(h.candidates) >= enoughCandidates || !h.maySearch() {
				break
			}
			h.after = n.ID
			h.consider(n.ID)
		}
		if len(h.candidates) == 0 || !h.maySearch() {
			return nil
		}
		slices.SortFunc(h.candidates, h.harm)
		id := h.candidates[0][0].Node
		h.candidates = slices.Delete(h.candidates, 0, 1)
		// The books and the peers may have changed since it was considered.
		if victims := h.victimsOn(id); len(victims) > 0 {
			return victims
		}
	}
}

// harm compares two lists of victims, each with its most important first: the best grounds, then the fewest.
func (h *hunt) harm(a, b []*ledger.Task) int {
	if order := cmp.Or(cmp.Compare(h.ground(a[0]), h.ground(b[0])), b[0].Compare(a[0].Rank), cmp.Compare(len(a), len(b))); order != 0 {
		return order
	}
	return h.expendable(a[0], b[0])
}

// victimsOn returns tasks whose end would let one more task fit on a node, and of which none could be spared.
func (h *hunt) victimsOn(id string) (victims []*ledger.Task) {
	a := h.Fleet.Account(id)
	if a == nil {
		return nil
	}
	var prey []*ledger.Task
	owed, most := h.book.Owed(h.cost), slices.Clone(a.Free.Scalars)
	h.spend(glanceEffort)
	for task := range h.TasksByNode.Of(id) {
		h.spend(glanceEffort)
		if ground := h.ground(task); ground != safe && (owed || ground != overGuarantee) {
			prey, most = append(prey, task), h.Fleet.Registry.Shift(most, task.Resources, 1)
		}
	}
	if len(prey) == 0 || !h.cost.FitsIn(most) {
		return nil
	}
	q := h.queryOn(id, &h.r.Members[h.member])
	if h.spend(preyEffort + constraint.Loosest(q.Rules, nil, true).Effort() + q.BarEffort); !h.Fleet.Admitter(q)(id) {
		return nil
	}
	h.spend(len(prey) * preyEffort)
	slices.SortFunc(prey, h.expendable)
	a = a.Clone()
	shift := func(task *ledger.Task, sign int) {
		a.Charge(task.Claim(), resource.Amount(sign))
		h.charge(task, sign)
	}
	fits := func() bool { return q.Fits(a) }
	var lifted []*ledger.Task
	for i := 0; i < len(prey) && !fits(); i++ {
		if h.takes(prey[i]) {
			shift(prey[i], -1)
			lifted = append(lifted, prey[i])
		}
	}
	enough := fits()
	for _, task := range slices.Backward(lifted) {
		if shift(task, 1); enough && !fits() {
			shift(task, -1)
			victims = append(victims, task)
		}
	}
	for _, task := range victims {
		h.charge(task, 1)
	}
	return victims
}

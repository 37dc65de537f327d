package request

import (
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
)

// maxPromises limits the tasks for which a request that is not a gang has victims at one time.
const maxPromises = 256

// preempt brings a stored request's victims and promises up to date. Victims that it already has are
// preferred, and those that it no longer needs are spared.
func (s *scheduler) preempt(r *ledger.Request) {
	if s.arriving.request == r.ID {
		s.pardon(r)
	}
	marked := slices.Collect(s.TasksByVictor.Of(r.ID))
	var promises []ledger.Promise
	victims := map[string]*ledger.Task{}
	leaf, w := s.Config.Queue(r.Queue), s.Queues.Waiter(r.ID)
	if w != nil && leaf.Preempts && !r.Opportunistic && !s.Hints.Spared[w.Shape] {
		if promises, victims = s.prove(r); len(promises)+len(r.Promises) == 0 && !s.dry {
			s.Hints.Spared[w.Shape] = true
		}
	}
	for _, task := range marked {
		if victims[task.ID] == nil {
			ledger.Edit(s.Tx, task, func(t *ledger.Task) { t.Victim = nil })
		}
	}
	for _, id := range slices.Sorted(maps.Keys(victims)) {
		if task := victims[id]; task.Victim == nil {
			ledger.Edit(s.Tx, task, func(t *ledger.Task) { t.Victim = &ledger.Victim{For: r.ID, Deadline: s.Now.Add(leaf.Grace)} })
		}
	}
	if !slices.Equal(promises, r.Promises) {
		ledger.Edit(s.Tx, r, func(r *ledger.Request) { r.Promises = promises })
		s.earmarks = nil
	}
}

// prove places a request for real with victims taken away, notes what that took, and undoes it all.
// It returns nothing unless some task, or the whole of a gang, finds a place thanks to a victim.
// A gang for which that takes too much searching gets none.
func (s *scheduler) prove(r *ledger.Request) (promises []ledger.Promise, victims map[string]*ledger.Task) {
	p := (&scheduler{Tx: s.Tx}).trial(r)
	p.noEarmarks, p.hunting = true, true
	if !p.hasPrey() {
		return nil, nil
	}
	defer func() { s.owe(forVictims(r.ID), ledger.Debt{Effort: p.own.effort, Cut: p.cut() && promises == nil}) }()
	defer s.Undo(s.Mark())
	defer p.anticipate()()
	var taken []*ledger.Task
	seated := map[string][]*ledger.Task{}
	for _, i := range p.order() {
		n := r.Members[i].Count
		if !r.Gang {
			n = min(r.Pending, maxPromises)
		}
		tasks, prey := p.hunt(i).run(n)
		if p.spend((len(tasks) + 2*len(prey)) * taskEffort); r.Gang && len(tasks) < n {
			return nil, nil
		}
		for _, task := range tasks {
			promises, seated[task.Node] = append(promises, ledger.Promise{Node: task.Node, Member: i}), append(seated[task.Node], task)
		}
		taken = append(taken, prey...)
	}
	victims = map[string]*ledger.Task{}
	cost := r.Cost(s.Fleet.Registry)
	slices.SortFunc(taken, p.expendable)
	for _, task := range slices.Backward(taken) {
		if r.Gang && !p.maySearch() {
			return nil, nil
		}
		if !p.reprieve(task, cost, seated) {
			victims[task.ID] = task
		}
	}
	if len(victims) == 0 {
		return nil, nil
	}
	return promises, victims
}

// anticipate makes the queues' books read as they will once other requests' victims and replaced tasks have made way,
// so that nobody reclaims an excess that is going anyway. The function returned puts them back.
func (p *placer) anticipate() (restore func()) {
	shift := func(sign int) {
		for task := range p.Replaced.Of(ledger.All) {
			p.charge(task, -sign)
		}
		for r := range p.Promising.Of(ledger.All) {
			if r.ID == p.r.ID {
				continue
			}
			for task := range p.TasksByVictor.Of(r.ID) {
				p.spend(glanceEffort)
				p.charge(task, -sign)
			}
			for _, promise := range r.Promises {
				p.Queues.Book(r.Queue, r.Partition).Charge(p.Fleet.Registry.Vector(r.Members[promise.Member].Resources), r.Rank, sign)
			}
		}
	}
	shift(1)
	return func() { shift(-1) }
}

func (s *scheduler) charge(task *ledger.Task, sign int) {
	s.Queues.Book(task.Queue, task.Partition).Charge(s.Fleet.Registry.Vector(task.Resources), task.Rank, sign)
}

// reprieve puts a victim back if the request's tasks can stay on the nodes where the trial has put them.
// seated is those tasks, by node.
func (p *placer) reprieve(victim *ledger.Task, cost resource.Vector, seated map[string][]*ledger.Task) bool {
	mark := p.Mark()
	if !p.reseat(victim, seated[victim.Node]) || p.book.Over(cost) || p.watches(victim, false) && !p.welcome(seated) {
		p.Undo(mark)
		return false
	}
	return true
}

// welcome reports whether the request's affinity would let the last of its tasks on each node in.
func (p *placer) welcome(seated map[string][]*ledger.Task) bool {
	effort := 4 * constraint.Effort(p.r.Affinity)
	for id := range seated {
		p.spend(effort)
		location := &p.Fleet.Account(id).Location
		p.Tags.Add(p.r.Tags, id, location, -1)
		allowed := p.Tags.Allow(p.r.Affinity, id, location)
		if p.Tags.Add(p.r.Tags, id, location, 1); !allowed {
			return false
		}
	}
	return true
}

// reseat puts a victim back, and gives the tasks beside it other devices and ports if they took its own.
func (p *placer) reseat(victim *ledger.Task, seated []*ledger.Task) bool {
	var q placement.Query
	p.room.Bind(&q)
	a, demand := p.Fleet.Account(victim.Node), victim.Demand(p.Fleet.Registry)
	if room := q.Room(a); len(seated) == 0 || demand.Fits(room) {
		p.Put(victim)
		return true
	} else if !demand.Scalars.FitsIn(room.Scalars) {
		return false
	}
	p.spend(2 * len(seated) * taskEffort)
	for _, task := range seated {
		p.Delete(task)
	}
	p.Put(victim)
	for _, task := range seated {
		m := memberOf(p.r, task)
		demand := placement.Demand{Scalars: p.Fleet.Registry.Vector(task.Resources), Devices: m.Devices, Ports: m.Ports}
		grant, fits := demand.Assign(q.Room(a))
		if !fits || a.Overdrawn() {
			return false
		}
		ledger.Edit(p.Tx, task, func(t *ledger.Task) { t.Devices, t.Ports = grant.Devices, portsOf(m, &grant) })
	}
	return true
}

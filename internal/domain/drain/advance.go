package drain

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// Settle must follow every command that changes anything. Room goes to the moves first, and then to the waiters.
func Settle(tx *ledger.Tx) {
	Advance(tx)
	request.Wake(tx)
}

// Pending reports whether another Advance, at a later time, could start a move without any further change.
func Pending(l *ledger.Ledger) bool { return len(l.Hints.Agenda.Due)+l.Hints.Agenda.Stale > 0 }

// round is one command's work on the drains.
type round struct {
	*ledger.Tx
	*ledger.Agenda
	touched map[string]bool // draining nodes that may now be empty; true for those that were enlisted
	thinned map[string]bool // drains that have lost a node
	roomy   map[string]bool // ready nodes that have more room
	spent   int
	wasted  int // on searches that found nothing
}

// Advance starts the moves that a command's changes allow, and ends the drains that are done.
// What it notes in the agenda cannot be undone, so nothing may fail after it.
func Advance(tx *ledger.Tx) {
	agenda := &tx.Hints.Agenda
	if tx.Draining() == 0 {
		*agenda = ledger.Agenda{}
		return
	}
	r := &round{Tx: tx, Agenda: agenda, touched: map[string]bool{}, thinned: map[string]bool{}, roomy: map[string]bool{}}
	if r.Listed == nil {
		r.rebuild()
	}
	// Hearing of a node may recall landings, which is news too.
	for heard := 0; heard < tx.Mark(); {
		r.hear(tx.Changes()[heard])
		heard++
	}
	if tx.Mark() > 0 {
		r.Stale = len(r.Blocked)
	}
	r.serve()
	r.retry()
	r.finish()
}

// drainOf returns the drain that is emptying a node, or "".
func (r *round) drainOf(id string) string {
	if a := r.Fleet.Account(id); a != nil {
		return a.Drain
	}
	return ""
}

func (r *round) serve() {
	for len(r.Due) > 0 && r.spent < budget {
		m := r.Due[0]
		r.Due = r.Due[1:]
		r.try(m, nil)
	}
}

// retry goes on through the blocked movers: those that the command has made room for or, in a sweep, all.
func (r *round) retry() {
	sweep := r.Stale > 0 && r.Now.Sub(r.Swept).Abs() >= SweepEvery
	if !sweep && len(r.roomy) == 0 {
		return
	}
	var free []resource.Vector
	waste, stale := r.wasted+retryBudget, r.Stale
	if sweep {
		r.Swept, waste = r.Now, budget
	} else if len(r.roomy) <= fewNodes {
		for id := range r.roomy {
			free = append(free, r.Fleet.Account(id).Free.Scalars)
		}
	}
	for ; stale > 0 && r.spent < budget && r.wasted < waste; stale-- {
		m := r.Blocked[0]
		r.Blocked = r.Blocked[1:]
		r.try(m, free)
		r.serve()
	}
	if r.Stale = stale; !sweep {
		r.Stale = len(r.Blocked)
	}
}

// try starts a mover's move if it can, and files it if not. Given free, it is searched for only if it fits one of those.
func (r *round) try(mover ledger.Mover, free []resource.Vector) {
	r.spent++
	delete(r.Listed, mover)
	m, task, seat := r.describe(mover)
	group, d := mover.Group, r.Drains.Get(r.drainOf(m.Node))
	switch victim := task != nil && task.Victim != nil && m.State == Stays; {
	case d == nil || m.State != Queued && !victim:
		// It may have been called up for a turn, which passes on.
		r.turn(group)
		return
	case !victim && (r.moving(mover) >= d.Parallel || task != nil && r.Tasks.Get(task.Line().Replaces) != nil):
		// In order of id, so that the turns depend neither on restarts nor on how often a mover was called up.
		at, _ := slices.BinarySearchFunc(r.Queued[group], mover, func(a, b ledger.Mover) int { return strings.Compare(a.ID, b.ID) })
		r.Listed[mover], r.Queued[group] = false, slices.Insert(r.Queued[group], at, mover)
		r.spent += (len(r.Queued[group]) - at) / 128
		return
	case victim || !r.mightFit(task, free) || !r.start(mover, task, seat):
		r.Listed[mover], r.Blocked = true, append(r.Blocked, mover)
	}
	if r.moving(mover) < d.Parallel {
		r.turn(group)
	}
}

// describe returns the zero Move for a mover that is gone.
func (r *round) describe(mover ledger.Mover) (m Move, task *ledger.Task, seat *ledger.Pod) {
	if mover.Service == "" {
		if task = r.Tasks.Get(mover.ID); task != nil {
			m = OfTask(r.Ledger, task)
		}
	} else if seat = r.Pods.Get(ledger.Scoped(mover.Service, mover.ID)); seat != nil && r.Services.Get(seat.Service).Source == ledger.Nodes {
		m = OfPod(r.Ledger, seat)
	}
	return m, task, seat
}

// moving counts the moves that are under way in a mover's group. A pod's lasts until its old launches have ended.
func (r *round) moving(m ledger.Mover) int {
	var left []string
	for task := range r.UnwantedByService.Of(m.Service) {
		if r.spent++; pod.TypeOf(task.Pod) == pod.TypeOf(m.ID) && r.drainOf(task.Node) != "" && pod.LeftBehind(r.Ledger, task) {
			left = append(left, task.Pod)
		}
	}
	return r.Moving(m.Group) + len(resource.NewSet(left...))
}

func (r *round) mightFit(task *ledger.Task, free []resource.Vector) bool {
	if task == nil || free == nil {
		return true
	}
	fits := slices.ContainsFunc(free, r.Fleet.Registry.Vector(request.Size(r.Ledger, task)).FitsIn)
	if !fits {
		r.wasted++
	}
	return fits
}

func (r *round) start(mover ledger.Mover, task *ledger.Task, seat *ledger.Pod) (started bool) {
	cost := charge(r.Ledger, mover, func() {
		if task != nil {
			started = request.Replace(r.Tx, task)
		} else if landing, _ := pod.Scout(r.Tx, seat); landing != nil {
			ledger.Edit(r.Tx, seat, func(p *ledger.Pod) { p.Landing = landing })
			started = true
		}
	})
	if r.spent += cost; !started {
		r.wasted += cost
	}
	return started
}

// finish takes the empty nodes out of their drains, and ends the drains that have none left.
func (r *round) finish() {
	for _, id := range slices.Sorted(maps.Keys(r.touched)) {
		if n := r.Nodes.Get(id); empty(r.Ledger, id) {
			r.thinned[n.Drain] = true
			Free(r.Tx, n)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.thinned)) {
		if d := r.Drains.Get(id); d.State == ledger.Draining && r.NodesByDrain.First(id) == nil {
			end(r.Tx, d, ledger.Drained)
		}
	}
}

func empty(l *ledger.Ledger, id string) bool {
	for range On(l, id) {
		return false
	}
	return true
}

package drain

import (
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/request"
)

// Counts counts moves by state.
type Counts struct {
	Moving  int `json:"moving"`
	Queued  int `json:"queued"`
	Blocked int `json:"blocked"`
	Tied    int `json:"tied"`
	Stays   int `json:"stays"`
}

// Total counts them all.
func (c Counts) Total() int { return c.Moving + c.Queued + c.Blocked + c.Tied + c.Stays }

func (c *Counts) of(state State) *int {
	switch state {
	case Moving:
		return &c.Moving
	case Queued:
		return &c.Queued
	case Blocked:
		return &c.Blocked
	case Tied:
		return &c.Tied
	}
	return &c.Stays
}

// MaxListed limits the moves that one report lists. It counts them all.
const MaxListed = 1000

// Report is some moves, and the volumes on their nodes.
type Report struct {
	Counts  Counts `json:"counts"`
	Moves   []Move `json:"moves"`
	Volumes int    `json:"volumes"`
}

// Add counts a move, and keeps it if it could be listed.
func (r *Report) Add(m Move) {
	n := r.Counts.of(m.State)
	if *n++; *n <= MaxListed {
		r.Moves = append(r.Moves, m)
	}
}

// List orders the moves by state, those of first before the rest, and keeps up to most.
func (r *Report) List(most int, first ...State) {
	order := slices.Concat(first, []State{Blocked, Tied, Stays, Queued, Moving})
	slices.SortStableFunc(r.Moves, func(a, b Move) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	r.Moves = r.Moves[:min(len(r.Moves), most)]
}

// CountVolumes adds the volumes on a registered node.
func (r *Report) CountVolumes(l *ledger.Ledger, id string) {
	for volume := range l.VolumesByNode.Of(id) {
		if volume.Reservation == nil || !volume.Reservation.Offered {
			r.Volumes++
		}
	}
}

// Survey reports what is left on a drain's nodes, and explains as much of what is blocked as a command has time for.
func Survey(tx *ledger.Tx, d *ledger.Drain) *Report {
	r := Remaining(tx.Ledger, d)
	r.List(MaxListed, Moving)
	spent := 0
	r.Explain(tx, func(cost int) bool {
		spent += cost
		return spent < budget
	})
	return r
}

// Remaining counts what is left on a drain's nodes.
func Remaining(l *ledger.Ledger, d *ledger.Drain) *Report {
	r := &Report{}
	for n := range l.NodesByDrain.Of(d.ID) {
		for m := range On(l, n.ID) {
			if m.State == Queued && l.Hints.Agenda.Listed[m.Mover()] {
				m.State = Blocked
			}
			r.Add(m)
		}
	}
	for _, id := range d.Nodes {
		r.CountVolumes(l, id)
	}
	return r
}

// Explain gives reasons to the blocked moves. After each search it tells more the cost, and asks whether to go on.
func (r *Report) Explain(tx *ledger.Tx, more func(cost int) bool) {
	known, searching := map[[3]string][]placement.Reason{}, true
	for i := range r.Moves {
		m := &r.Moves[i]
		if m.State != Blocked {
			continue
		}
		kind := [3]string{m.Mover().Group, m.Node, m.Resources.String()}
		if _, seen := known[kind]; !seen && searching {
			searching = more(charge(tx.Ledger, m.Mover(), func() { known[kind] = obstacle(tx, m) }))
		}
		m.Reasons = known[kind]
	}
}

func obstacle(tx *ledger.Tx, m *Move) []placement.Reason {
	var refusal *placement.Refusal
	if m.Service != "" {
		_, refusal = pod.Scout(tx, tx.Pods.Get(ledger.Scoped(m.Service, m.Pod)))
	} else {
		refusal = request.Obstacle(tx, tx.Tasks.Get(m.Task))
	}
	if refusal == nil {
		return nil // room has just appeared
	}
	return refusal.Reasons
}

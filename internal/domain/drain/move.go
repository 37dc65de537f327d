package drain

import (
	"iter"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// State is how far one move has come.
type State string

// The states of a move.
const (
	Moving  State = "moving"  // its replacement is reserved
	Queued  State = "queued"  // it waits for its turn
	Blocked State = "blocked" // it fits nowhere else
	Tied    State = "tied"    // it has a volume on the node
	Stays   State = "stays"   // only its owner can move it
)

// The reasons that a task stays.
const (
	Pinned    placement.Code = "pinned"
	Preempted placement.Code = "preempted"
	Adapted   placement.Code = "owner_moves"
)

// adapters start the ids of the requests whose owners speak a protocol that has no word for a replacement.
var adapters = []string{"yarn:", "storm:"}

// Move is a request's task, or a pod, that has to leave a node.
type Move struct {
	Task        string             `json:"task,omitempty"`
	Request     string             `json:"request,omitempty"`
	Service     string             `json:"service,omitempty"`
	Pod         string             `json:"pod,omitempty"`
	Node        string             `json:"node"`
	State       State              `json:"state"`
	To          string             `json:"to,omitempty"`
	Replacement string             `json:"replacement,omitempty"`
	Resources   resource.Amounts   `json:"resources"`
	Volumes     []string           `json:"volumes,omitempty"`
	Reasons     []placement.Reason `json:"reasons,omitempty"`
}

// Mover names what moves.
func (m *Move) Mover() ledger.Mover {
	if m.Service != "" {
		return ledger.Mover{Service: m.Service, ID: m.Pod, Group: ledger.Scoped(m.Service, pod.TypeOf(m.Pod))}
	}
	return ledger.Mover{ID: m.Task, Group: m.Request}
}

// On yields all that has to leave a node: tasks, then pods. What has yet to move is Queued.
func On(l *ledger.Ledger, id string) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		var left []*ledger.Task
		for task := range l.TasksByNode.Of(id) {
			if task.Request != "" && !yield(OfTask(l, task)) {
				return
			}
			if pod.LeftBehind(l, task) && !slices.ContainsFunc(left, func(t *ledger.Task) bool { return t.Service == task.Service && t.Pod == task.Pod }) {
				left = append(left, task)
			}
		}
		for seat := range l.PodsByNode.Of(id) {
			if l.Services.Get(seat.Service).Source == ledger.Nodes && !yield(OfPod(l, seat)) {
				return
			}
		}
		for _, task := range left {
			m := Move{Service: task.Service, Pod: task.Pod, Node: id, State: Moving, Resources: task.Resources}
			if seat := l.Pods.Get(ledger.Scoped(task.Service, task.Pod)); seat != nil {
				held, _ := pod.Holdings(l, seat)
				m.To, m.Resources = seat.Node, held.Resources
			}
			if !yield(m) {
				return
			}
		}
	}
}

// OfTask describes the move of a request's task.
func OfTask(l *ledger.Ledger, task *ledger.Task) Move {
	m := Move{Task: task.ID, Request: task.Request, Node: task.Node, State: Queued, Resources: task.Resources}
	stay := func(code placement.Code, message string) {
		m.State, m.Reasons = Stays, []placement.Reason{{Code: code, Message: message}}
	}
	for _, disk := range task.Volumes {
		m.Volumes = append(m.Volumes, disk.ID)
	}
	switch next := task.Line().ReplacedBy; {
	case next != "":
		m.State, m.Replacement, m.To = Moving, next, l.Tasks.Get(next).Node
	case len(m.Volumes) > 0:
		m.State = Tied
	case slices.ContainsFunc(adapters, func(prefix string) bool { return strings.HasPrefix(task.Request, prefix) }):
		stay(Adapted, "a YARN container or Storm worker stays until its owner releases it")
	case l.Requests.Get(task.Request).Node != "":
		stay(Pinned, "its request names this node")
	case task.Victim != nil:
		stay(Preempted, "it is to be released for the request "+task.Victim.For)
	}
	return m
}

// OfPod describes the move of a pod on a registered node.
func OfPod(l *ledger.Ledger, seat *ledger.Pod) Move {
	held, volumes := pod.Holdings(l, seat)
	m := Move{Service: seat.Service, Pod: seat.Name, Node: seat.Node, State: Queued, To: seat.MovingTo(), Resources: held.Resources, Volumes: volumes}
	if m.To != "" {
		m.State = Moving
	} else if len(volumes) > 0 {
		m.State = Tied
	}
	return m
}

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
			cost, effort := podCost, tx.Fleet.Effort
			if known[kind] = obstacle(tx, m); m.Request != "" {
				cost = setUp(tx.Requests.Get(m.Request))
			}
			searching = more(cost + (tx.Fleet.Effort-effort)/looksPerStep)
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

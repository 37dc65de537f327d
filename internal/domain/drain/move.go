package drain

import (
	"iter"
	"slices"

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
	case request.Adapted(l, task.Request):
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

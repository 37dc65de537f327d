package ledger

import (
	"time"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// DrainState is how far a drain has come.
type DrainState string

// The states of a drain.
const (
	Draining  DrainState = "draining"
	Drained   DrainState = "drained"
	Cancelled DrainState = "cancelled"
)

// Drain is the emptying of some nodes. Each of them names the drain until it is empty.
type Drain struct {
	ID       string     `json:"id"`
	Digest   string     `json:"digest"` // of the call; tells a retry from a conflict
	State    DrainState `json:"state"`
	Nodes    []string   `json:"nodes"`
	Parallel int        `json:"parallel"`
	Total    int        `json:"total"` // tasks and pods on the nodes at the start
	Started  time.Time  `json:"started"`
	Until    time.Time  `json:"until,omitzero"` // when the record of one that has ended goes
}

// Key is the drain's id.
func (d *Drain) Key() string { return d.ID }

func (d *Drain) due() time.Time { return d.Until }

// Succession ties a task to the one that it replaces, and to the one that replaces it.
type Succession struct {
	Replaces   string `json:"replaces,omitempty"`    // it stays after that task has gone
	ReplacedBy string `json:"replaced_by,omitempty"` // set only while both are live
	Number     int    `json:"number"`                // of the last replacement in this line, so that no id is used twice
}

// Line returns the task's succession, which is empty unless a drain has touched it.
func (t *Task) Line() (line Succession) {
	if t.Succession != nil {
		line = *t.Succession
	}
	return line
}

// Landing is room that is held for a pod on another node, until the pod is replaced.
type Landing struct {
	Node      string              `json:"node"`
	Location  constraint.Location `json:"location"`
	Resources resource.Amounts    `json:"resources"`
	Devices   []int               `json:"devices,omitempty"`
	Ports     []int64             `json:"ports,omitempty"`
}

// Claim returns what is held for the pod's landing, or nil. What it holds where it is, its reservations claim.
func (p *Pod) Claim() *node.Claim {
	if p.Landing == nil {
		return nil
	}
	return &node.Claim{Node: p.Landing.Node, Resources: p.Landing.Resources, Devices: p.Landing.Devices, Ports: p.Landing.Ports}
}

// MovingTo returns the node of the pod's landing, or "".
func (p *Pod) MovingTo() string {
	if p.Landing == nil {
		return ""
	}
	return p.Landing.Node
}

// Mover names a request's task or, with a service, a pod. Group is the request, or the scoped type of the pod.
type Mover struct{ Service, ID, Group string }

// Mover names a request's task.
func (t *Task) Mover() Mover { return Mover{ID: t.ID, Group: t.Request} }

// Mover names the pod.
func (p *Pod) Mover() Mover { return Mover{p.Service, p.Name, Scoped(p.Service, p.Type)} }

// Agenda is the work that drains have yet to move. It is not stored: the zero value is rebuilt from the records.
type Agenda struct {
	// Listed holds each mover that is in one of the lists, and is true for those in Blocked.
	Listed  map[Mover]bool
	Due     []Mover            // to try next
	Queued  map[string][]Mover // by group, waiting for a turn
	Blocked []Mover            // found no room
	Stale   int                // how many at the front of Blocked have not been tried since the last change
	Swept   time.Time
}

// Draining counts the drains that have not ended.
func (l *Ledger) Draining() int { return l.draining }

// Moving counts the tasks of a request that have a replacement, or the pods of a scoped type that have a landing.
func (l *Ledger) Moving(group string) int { return l.moving[group] }

func (l *Ledger) countMoves(record Record, sign int) {
	var group string
	switch r := record.(type) {
	case *Task:
		group = when(r.Line().ReplacedBy != "", r.Request)
	case *Pod:
		if r.Landing != nil {
			group = Scoped(r.Service, r.Type)
			l.peers[group].Add(&r.Landing.Location, sign)
		}
	case *Drain:
		if r.State == Draining {
			l.draining += sign
		}
	}
	if group == "" {
		return
	}
	if l.moving[group] += sign; l.moving[group] == 0 {
		delete(l.moving, group)
	}
}

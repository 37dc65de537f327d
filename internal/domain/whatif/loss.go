package whatif

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
)

// Limits on one Loss. The scenarios share the moves that it lists.
const (
	MaxScenarios = 1000
	maxLossMoves = 10_000
)

// LossAsk names the nodes to lose: all at once, or with Each one group at a time.
type LossAsk struct {
	drain.Selection
	Each string `json:"each"`
}

// Loss is whether the work on some nodes would fit on the rest.
type Loss struct {
	Survives  bool        `json:"survives"`
	Scenarios []*Scenario `json:"scenarios"`
}

// Scenario is the loss of one group of nodes.
type Scenario struct {
	Name     string `json:"name"`
	Survives bool   `json:"survives"`
	Nodes    int    `json:"nodes"`
	drain.Report
}

func (a *LossAsk) nameOf(n *node.Node) (name string, known bool) {
	switch a.Each {
	case "":
		if a.Given() {
			return "", true
		}
		return n.Location.Zone, true
	case "zone":
		return n.Location.Zone, true
	case "rack":
		return n.Location.Rack, true
	case "region":
		return n.Location.Region, true
	}
	return n.ID, a.Each == "node"
}

// Loss marks nodes down, and places their work again ahead of the waiters.
func (c *Copy) Loss(ask *LossAsk) (*Loss, error) {
	if _, known := ask.nameOf(&node.Node{}); !known {
		return nil, problem.At(problem.Invalid, "each", "invalid", "must be zone, rack, region or node")
	}
	nodes, err := ask.Select(c.Ledger)
	if err != nil {
		return nil, err
	}
	groups := map[string][]*node.Node{}
	for _, n := range nodes {
		name, _ := ask.nameOf(n)
		groups[name] = append(groups[name], n)
	}
	names := slices.Sorted(maps.Keys(groups))
	if c.Truncated = len(names) > MaxScenarios; c.Truncated {
		names = names[:MaxScenarios]
	}
	loss := &Loss{}
	for _, name := range names {
		o := &outage{Copy: c, tx: c.begin(), explained: max(maxExplained/len(names), 1), Scenario: &Scenario{Name: name, Nodes: len(groups[name])}}
		o.play(groups[name])
		o.tx.Undo(0)
		o.Survives = o.Counts.Total() == o.Counts.Moving
		o.List(min(drain.MaxListed, maxLossMoves/len(names)))
		if loss.Scenarios = append(loss.Scenarios, o.Scenario); len(loss.Scenarios) < len(names) && c.stopped() {
			break
		}
	}
	loss.Survives = !c.Truncated && !slices.ContainsFunc(loss.Scenarios, func(s *Scenario) bool { return !s.Survives })
	return loss, nil
}

// outage plays one scenario.
type outage struct {
	*Copy
	*Scenario
	tx        *ledger.Tx
	explained int // how many more refusals it may work out
}

func (o *outage) play(nodes []*node.Node) {
	var tasks []*ledger.Task
	var seats []*ledger.Pod
	for _, n := range nodes {
		pod.Recall(o.tx, n.ID)
		ledger.Edit(o.tx, n, func(n *node.Node) { n.State = node.Down })
		o.CountVolumes(o.Ledger, n.ID)
	}
	for _, n := range nodes {
		tasks, seats = slices.AppendSeq(tasks, o.TasksByNode.Of(n.ID)), slices.AppendSeq(seats, o.PodsByNode.Of(n.ID))
	}
	tasks = slices.DeleteFunc(tasks, func(t *ledger.Task) bool { return t.Request == "" })
	seats = slices.DeleteFunc(seats, func(p *ledger.Pod) bool { return o.Services.Get(p.Service).Source != ledger.Nodes })
	// All of it goes before any is placed, so that nothing that is lost counts as a peer.
	pods := make([]drain.Move, len(seats))
	for i, seat := range seats {
		pods[i] = drain.OfPod(o.Ledger, seat)
		_, _ = pod.Delete(o.tx, seat.Service, seat.Name) // it is placed
	}
	lost := o.drop(tasks)
	for i, seat := range seats {
		o.reseat(seat, pods[i])
	}
	for len(lost) > 0 {
		n := slices.IndexFunc(lost, func(l casualty) bool { return l.kind != lost[0].kind })
		if n < 0 {
			n = len(lost)
		}
		o.restart(lost[:n])
		lost = lost[n:]
	}
}

// casualty is a lost task. Those of one kind are alike.
type casualty struct {
	*ledger.Task
	kind kind
}

type kind struct {
	arrival             int64
	request, name, size string
}

// drop deletes tasks, and returns those that have to be placed again: by rank, and then the oldest request first.
// Of a task and its replacement, one is enough.
func (o *outage) drop(tasks []*ledger.Task) (lost []casualty) {
	for _, task := range tasks {
		o.tx.Delete(task)
		line := task.Line()
		if twin := cmp.Or(o.Tasks.Get(line.ReplacedBy), o.Tasks.Get(line.Replaces)); twin == nil {
			size := request.Size(o.Ledger, task).String()
			lost = append(lost, casualty{task, kind{o.Requests.Get(task.Request).Arrival, task.Request, task.Name, size}})
		}
	}
	slices.SortStableFunc(lost, func(a, b casualty) int {
		return cmp.Or(a.Compare(b.Rank), cmp.Compare(a.kind.arrival, b.kind.arrival), cmp.Compare(a.Name, b.Name), cmp.Compare(a.kind.size, b.kind.size))
	})
	return lost
}

func (o *outage) reseat(seat *ledger.Pod, m drain.Move) {
	if m.State, m.To = drain.Queued, ""; !o.stopped() {
		if next, refusal := pod.Reseat(o.tx, seat); refusal != nil {
			m.State, m.Reasons = drain.Blocked, refusal.Reasons
		} else {
			m.State, m.To = drain.Moving, next.Node
		}
	}
	o.Add(m)
}

func (o *outage) restart(alike []casualty) {
	var placed []*ledger.Task
	var reasons []placement.Reason
	rest := drain.Queued
	if !o.stopped() {
		var explain func() []placement.Reason
		placed, explain = request.Restart(o.tx, alike[0].Task, len(alike))
		if rest = drain.Blocked; len(placed) < len(alike) && o.explained > 0 {
			reasons, o.explained = explain(), o.explained-1
		}
	}
	for i, task := range alike {
		m := drain.Move{Task: task.ID, Request: task.Request, Node: task.Node, State: rest, Resources: task.Resources, Reasons: reasons}
		if i < len(placed) {
			m.State, m.To, m.Reasons = drain.Moving, placed[i].Node, nil
		}
		for _, disk := range task.Volumes {
			m.Volumes = append(m.Volumes, disk.ID)
		}
		o.Add(m)
	}
}

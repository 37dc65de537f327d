package whatif

import (
	"slices"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/request"
)

// Preview is how a drain would end.
type Preview struct {
	Drainable bool     `json:"drainable"`
	Nodes     []string `json:"nodes"`
	drain.Report
}

// Drain runs a drain, and plays the owners, who let old work go as it gets replacements, the oldest move first.
// Other drains go on beside it, and give up the nodes that it names.
func (c *Copy) Drain(ask drain.Ask) (*Preview, error) {
	tx := c.begin()
	if ask.ID = c.newID(); ask.Given() {
		nodes, err := ask.Select(c.Ledger)
		if err != nil {
			return nil, err
		}
		for _, n := range nodes {
			if n.Drain != "" {
				drain.Free(tx, n)
			}
		}
	}
	d, _, err := drain.Start(tx, &ask)
	if err != nil {
		return nil, err
	}
	drain.Settle(tx)
	var done []drain.Move
	for moving := c.underWay(); (len(moving) > 0 || drain.Pending(c.Ledger)) && !c.stopped(); {
		if tx = c.begin(); len(moving) == 0 {
			c.now = c.now.Add(drain.SweepEvery)
		} else {
			m := moving[0]
			if moving = moving[1:]; complete(tx, &m) && c.Nodes.Get(m.Node).Drain == d.ID {
				done = append(done, m)
			}
		}
		drain.Settle(tx)
		moving = append(moving, started(tx)...)
	}
	preview := &Preview{Nodes: d.Nodes, Report: *drain.Remaining(c.Ledger, d)}
	preview.Drainable = preview.Counts.Total() == 0
	for _, m := range done {
		preview.Add(m)
	}
	preview.List(drain.MaxListed)
	explained := 0
	preview.Explain(c.begin(), func(int) bool {
		explained++
		return explained < maxExplained
	})
	return preview, nil
}

// underWay lists the moves that have been started, by any drain, even one that was cancelled since.
func (c *Copy) underWay() (moving []drain.Move) {
	for task := range c.Replaced.Of(ledger.All) {
		moving = append(moving, drain.OfTask(c.Ledger, task))
	}
	for d := range c.Drains.After("") {
		for n := range c.NodesByDrain.Of(d.ID) {
			for m := range drain.On(c.Ledger, n.ID) {
				if m.State == drain.Moving && m.Service != "" {
					moving = append(moving, m)
				}
			}
		}
	}
	return moving
}

// started lists the moves that a command started.
func started(tx *ledger.Tx) (moving []drain.Move) {
	for _, change := range tx.Changes() {
		switch r := change.New.(type) {
		case *ledger.Task:
			if r.Line().ReplacedBy != "" && tx.Tasks.Get(r.ID) == r {
				moving = append(moving, drain.OfTask(tx.Ledger, r))
			}
		case *ledger.Pod:
			if r.Landing != nil && tx.Pods.Get(r.Key()) == r {
				moving = append(moving, drain.OfPod(tx.Ledger, r))
			}
		}
	}
	return moving
}

// complete does what the owner of a move has to do, and reports whether that worked.
func complete(tx *ledger.Tx, m *drain.Move) bool {
	if m.Service == "" {
		return request.ReleaseTask(tx, m.Task) == nil
	}
	key, mark := ledger.Scoped(m.Service, m.Pod), tx.Mark()
	if seat := tx.Pods.Get(key); seat != nil && seat.Node == m.Node {
		next, refusal := pod.Reseat(tx, seat)
		if refusal != nil {
			tx.Undo(mark)
			return false
		}
		m.To = next.Node
	}
	for _, task := range slices.Collect(tx.TasksByOwner.Of(key)) {
		if task.Unwanted {
			pod.Report(tx, m.Service, &pod.Status{Task: task.ID, State: ledger.Killed})
		}
	}
	return true
}

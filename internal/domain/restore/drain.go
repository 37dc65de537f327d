package restore

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
)

func admitDrain(d *ledger.Drain) error {
	return cmp.Or(
		need(slices.Contains([]ledger.DrainState{ledger.Draining, ledger.Drained, ledger.Cancelled}, d.State), "has an unknown state"),
		need(d.Parallel >= 1 && d.Parallel <= drain.MaxParallel, "has a parallel that is out of range"),
		need(d.State != ledger.Draining || d.Until.IsZero(), "is under way, but has a time to go"))
}

// moves refuses half of a drain or of a move.
func (t *trial) moves(record ledger.Record) error {
	switch r := record.(type) {
	case *node.Node:
		d := t.Drains.Get(r.Drain)
		return need(r.Drain == "" || d != nil && d.State == ledger.Draining && r.Cordon && r.State != node.Ready,
			"names a drain, so it must be cordoned and the drain must be under way")
	case *ledger.Task:
		line := r.Line()
		old, next := t.Tasks.Get(line.Replaces), t.Tasks.Get(line.ReplacedBy)
		return cmp.Or(
			need(r.Succession == nil || r.Request != "", "has a succession, but no request"),
			need(line.ReplacedBy == "" || next != nil && next != r && next.Request == r.Request && next.Line().Replaces == r.ID, "has a replacement that does not name it"),
			need(old == nil || old.Line().ReplacedBy == r.ID, "replaces a task that does not name it"))
	case *ledger.Pod:
		n := t.Nodes.Get(r.Node)
		return need(r.Landing == nil || n != nil && n.Drain != "", "has room held elsewhere, but its node is not draining")
	}
	return nil
}

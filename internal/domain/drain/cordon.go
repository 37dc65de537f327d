package drain

import (
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/problem"
)

// Cordon sets or lifts a node's cordon, and keeps its description. A node that is down stays down.
func Cordon(tx *ledger.Tx, id string, on bool) error {
	switch n := tx.Nodes.Get(id); {
	case n == nil:
		return problem.Missing("node", id)
	case n.Drain != "" && !on:
		return Busy(n)
	default:
		setCordon(tx, n, on)
		return nil
	}
}

func setCordon(tx *ledger.Tx, n *node.Node, on bool) {
	if next := cordoned(n, on); next.Cordon != n.Cordon || next.State != n.State {
		tx.Put(&next)
	}
}

func cordoned(n *node.Node, on bool) node.Node {
	next := *n
	switch next.Cordon = on; {
	case n.State == node.Down:
	case on:
		next.State = node.Cordoned
	default:
		next.State = node.Ready
	}
	return next
}

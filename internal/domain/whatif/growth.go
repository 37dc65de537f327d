package whatif

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
)

// MaxGrowth limits the nodes that Growth answers with.
const MaxGrowth = 10_000

// Growth is how many nodes of one kind would clear the queue.
type Growth struct {
	Nodes    int        `json:"nodes"`
	Clears   bool       `json:"clears"`
	Waiting  int        `json:"waiting"`
	Pending  int        `json:"pending"`
	Placed   int        `json:"placed"`
	Unplaced []Unplaced `json:"-"`
}

// Unplaced is a request that would go on waiting.
type Unplaced struct {
	Request string
	Pending int
	Refusal *placement.Refusal // nil for all but the first few
}

// grower adds nodes of one kind.
type grower struct {
	*Copy
	kind    inventory.NodeDocument
	nodes   []inventory.NodeDocument // as many as have been needed
	number  int                      // of the last of them
	waiters []*ledger.Request
}

// Growth finds the fewest nodes of a kind that place as much of each waiting request as any number would.
func (c *Copy) Growth(kind *inventory.NodeDocument) (*Growth, error) {
	g, growth := &grower{Copy: c, kind: *kind}, &Growth{}
	g.kind.ID, g.kind.State = cmp.Or(kind.ID, "new"), node.Ready
	for r := range c.Requests.After("") {
		if r.Pending > 0 {
			g.waiters, growth.Pending = append(g.waiters, r), growth.Pending+r.Pending
		}
	}
	if _, err := g.left(1); err != nil {
		return nil, err
	}
	enough, best, err := g.ceiling(growth.Pending)
	if err != nil {
		return nil, err
	}
	growth.Waiting, growth.Placed = len(g.waiters), growth.Pending
	growth.Nodes = int(c.edge(int64(enough), -1, func(n int64) bool {
		left, err := g.left(int(n))
		return err == nil && noWorse(left, best)
	}))
	err = g.add(growth.Nodes, func(tx *ledger.Tx) {
		// With the new nodes full, every reason would be a lack of room.
		_ = inventory.PutNodes(tx, g.named(growth.Nodes + 1)[growth.Nodes:])
		for _, r := range g.waiters {
			pending := c.Requests.Get(r.ID).Pending
			if growth.Placed -= pending; pending == 0 || len(growth.Unplaced) == drain.MaxListed {
				continue
			}
			unplaced := Unplaced{Request: r.ID, Pending: pending}
			if len(growth.Unplaced) < maxExplained && !c.stopped() {
				result, _ := request.Get(tx, r.ID) // it is live
				unplaced.Refusal = result.Refusal
			}
			growth.Unplaced = append(growth.Unplaced, unplaced)
		}
	})
	growth.Clears = len(growth.Unplaced) == 0
	return growth, err
}

// ceiling returns a number of nodes beyond which more do not help, and what they leave waiting.
func (g *grower) ceiling(pending int) (nodes int, left []int, err error) {
	cleared := func() bool { return !slices.ContainsFunc(left, func(n int) bool { return n > 0 }) }
	// A node for each task is enough, unless drains take the room first or a maximum grows with the fleet.
	nodes = min(pending, MaxGrowth)
	if left, err = g.left(nodes); err != nil || cleared() || g.stopped() {
		return nodes, left, err
	}
	if nodes < MaxGrowth {
		if grows, err := g.raisesMaximum(); err != nil || !grows && g.Draining() == 0 {
			return nodes, left, err
		}
		if left, err = g.left(MaxGrowth); err != nil || cleared() || g.stopped() {
			return MaxGrowth, left, err
		}
	}
	more, err := g.left(2 * MaxGrowth)
	g.Truncated = g.Truncated || !noWorse(left, more)
	return MaxGrowth, left, err
}

// raisesMaximum reports whether a node of the kind raises the maximum of any queue.
func (g *grower) raisesMaximum() (raises bool, _ error) {
	limits := func() map[string]config.Limits {
		return g.Config.Limits(g.kind.Partition, g.Fleet.Registry.Amounts(g.Fleet.Totals(g.kind.Partition).Capacity))
	}
	before := limits()
	err := g.add(1, func(*ledger.Tx) {
		raises = !maps.EqualFunc(before, limits(), func(a, b config.Limits) bool { return slices.Equal(a.Maximum, b.Maximum) })
	})
	return raises, err
}

// noWorse reports whether no request has more tasks waiting in a than in b.
func noWorse(a, b []int) bool {
	return slices.EqualFunc(a, b, func(a, b int) bool { return a <= b })
}

// left returns the tasks that each waiter would still lack with n more nodes.
func (g *grower) left(n int) (pending []int, _ error) {
	err := g.add(n, func(*ledger.Tx) {
		for _, r := range g.waiters {
			pending = append(pending, g.Requests.Get(r.ID).Pending)
		}
	})
	return pending, err
}

func (g *grower) add(n int, look func(*ledger.Tx)) error {
	nodes := g.named(n)
	return g.try(func(tx *ledger.Tx) error { return inventory.PutAlike(tx, nodes) }, look)
}

// named returns the first n nodes: new-1, new-2 and so on, without the ids that are taken.
func (g *grower) named(n int) []inventory.NodeDocument {
	for len(g.nodes) < n {
		g.number++
		next, suffix := g.kind, "-"+strconv.Itoa(g.number)
		if next.ID += suffix; next.Hostname != "" {
			next.Hostname += suffix
		}
		if g.Nodes.Get(next.ID) == nil {
			g.nodes = append(g.nodes, next)
		}
	}
	return g.nodes[:n]
}

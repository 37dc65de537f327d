package placement

import (
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// Query asks a fleet for a node.
type Query struct {
	Demand Demand
	Policy Policy
	// Partitions are tried in order, and within each the tiers in order.
	Partitions []string
	Tiers      []Tier // none means anywhere
	Rules      []constraint.Rule
	Peers      *constraint.Peers
	// Bar may rule out further nodes.
	Bar func(*node.Account) Bar
	// BarEffort is what Bar adds to the effort of a look at a node.
	BarEffort int
	// Lifts says that placing a task can lift Bar from a node.
	Lifts bool
	// Kept, if set, lists the room on a node that is kept for other work.
	Kept func(*node.Account) []Keep
	// Credit is, by node, the part of the demand that is already paid for there. Such nodes are tried first.
	Credit map[string]resource.Vector
}

// Tier is a set of nodes: those that it names, or with Others, all but those.
type Tier struct {
	Name   string // for the caller
	Nodes  []string
	Hosts  []string
	Racks  []string
	Others bool

	sets *[3]map[string]bool // of long lists, built on demand
}

var anywhere = []Tier{{Others: true}}

func (q *Query) tiers() []Tier {
	if q.Tiers == nil {
		return anywhere
	}
	return q.Tiers
}

// shortList is the length up to which reading a tier's lists beats keeping them as sets.
const shortList = 16

func (t *Tier) has(n *node.Node) bool {
	if len(t.Nodes)+len(t.Hosts)+len(t.Racks) <= shortList {
		return t.Others != (slices.Contains(t.Nodes, n.ID) || slices.Contains(t.Hosts, n.Location.Hostname) || slices.Contains(t.Racks, n.Location.Rack))
	}
	if t.sets == nil {
		t.sets = &[3]map[string]bool{setOf(t.Nodes), setOf(t.Hosts), setOf(t.Racks)}
	}
	return t.Others != (t.sets[0][n.ID] || t.sets[1][n.Location.Hostname] || t.sets[2][n.Location.Rack])
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (t *Tier) onlyRacks() bool { return !t.Others && len(t.Nodes)+len(t.Hosts) == 0 }

// effort is about what a look at one node may cost, counting a plain one as 1.
func (q *Query) effort(filter constraint.Filter) int {
	return filter.Effort() + q.BarEffort + len(q.Demand.Ports)/2 + len(q.Demand.Mounts)
}

// OnHost returns the nodes with a hostname.
func (f *Fleet) OnHost(hostname string) (nodes []*node.Node) {
	for _, m := range f.byHost[hostname] {
		nodes = append(nodes, m.Node)
	}
	return nodes
}

// named returns a few members among which is every node of p that can match, if the tier or the filter names them.
func (f *Fleet) named(p *partition, tier *Tier, filter constraint.Filter) (members []*member, ok bool) {
	if tier.Others {
		hostname, ok := filter.Hostname()
		return f.byHost[hostname], ok
	}
	inRacks := 0
	for _, name := range tier.Racks {
		if r := p.racks[name]; r != nil {
			inRacks += len(r.members)
		}
	}
	// The index soon meets a node of racks that hold much of the partition.
	if inRacks > max(smallRack, len(p.members)/16) {
		return nil, false
	}
	for _, id := range tier.Nodes {
		if m := f.byID[id]; m != nil {
			members = append(members, m)
		}
	}
	for _, hostname := range tier.Hosts {
		members = append(members, f.byHost[hostname]...)
	}
	for _, name := range tier.Racks {
		if r := p.racks[name]; r != nil {
			members = append(members, r.members...)
		}
	}
	return members, true
}

// Room returns what the query may use of a node.
func (q *Query) Room(a *node.Account) *node.Room {
	room := q.credited(a)
	if q.Kept != nil {
		room = Spare(room, q.Kept(a))
	}
	return room
}

// Fits reports whether the demand fits the query's Room on a node.
func (q *Query) Fits(a *node.Account) bool {
	room := q.credited(a)
	if q.Kept == nil {
		return q.Demand.Fits(room)
	}
	keeps := q.Kept(a)
	return !crowdOut(keeps, room.Scalars, q.Demand.Scalars) && q.Demand.Fits(Spare(room, keeps))
}

func (q *Query) credited(a *node.Account) *node.Room {
	credit := q.Credit[a.ID]
	if credit == nil {
		return &a.Free
	}
	room := a.Free
	room.Scalars = slices.Clone(room.Scalars).Shift(credit, 1)
	return &room
}

// admits reports whether a node is open to the query, leaving aside its room, partition and tier.
func (q *Query) admits(m *member, filter constraint.Filter) bool {
	return m.open && filter.Failing(&m.Location) == nil && (q.Bar == nil || q.Bar(m.Account).Code == "")
}

func (q *Query) inTiers(n *node.Node) bool {
	tiers := q.tiers()
	for i := range tiers {
		if tiers[i].has(n) {
			return true
		}
	}
	return false
}

// Admitter returns a test of whether a node is open to the query, whatever its room.
// It is good until the peers change.
func (f *Fleet) Admitter(q *Query) func(id string) bool {
	filter := constraint.Loosest(q.Rules, q.Peers, true)
	return func(id string) bool {
		m := f.byID[id]
		return m != nil && slices.Contains(q.Partitions, m.Partition) && q.inTiers(m.Node) && q.admits(m, filter)
	}
}

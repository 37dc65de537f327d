package placement

import (
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/index"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// Fleet is the registered nodes, indexed by what they have free.
type Fleet struct {
	Registry *resource.Registry
	// Effort only grows. It counts the nodes and racks that were looked at and not chosen, each by what that cost.
	Effort int

	byID       map[string]*member
	byHost     map[string][]*member
	partitions map[string]*partition // only those that have nodes
	provided   map[string]int        // how many nodes name each resource
	mounts     map[bool]int          // of every node, by whether they have a profile
	capacity   resource.Vector       // of every node, in any state
	sieves     sieves
	valuers    map[string]*valuer // by partition
}

type partition struct {
	members  []*member            // in no particular order
	open     *index.Tree[*member] // the nodes that take work, tightest first
	racks    map[string]*rack
	capacity resource.Vector // of the nodes that are not down
	free     resource.Vector // of the open nodes
	largest  resource.Vector // no member, even when empty, has a larger Supply
	valuer   *valuer         // nil until a mix is learned

	columns   [][]resource.Amount
	floors    resource.Vector   // nothing in a column is below its floor
	distances []float64         // scratch space for a sweep
	screens   map[string]screen // by rules
}

// rack is the nodes of one partition that share a rack. Nodes without one share the rack "".
type rack struct {
	name    string
	members []*member
	free    resource.Vector // of the open nodes
}

type member struct {
	*node.Account
	partition           *partition
	rack                *rack
	inPartition, inRack int // positions in their members
	inHost              int // and among the nodes with its hostname
	item                index.Item[*member]
	rank                rank
	open                bool
	value               float64
	valuedBy            *valuer // nil once value is out of date
}

// NewFleet returns a fleet without nodes.
func NewFleet() *Fleet {
	return &Fleet{
		Registry:   &resource.Registry{},
		byID:       map[string]*member{},
		byHost:     map[string][]*member{},
		partitions: map[string]*partition{},
		provided:   map[string]int{},
		mounts:     map[bool]int{},
		valuers:    map[string]*valuer{},
	}
}

// Account returns a node's books, or nil. Only the fleet may change them.
func (f *Fleet) Account(id string) *node.Account {
	if m := f.byID[id]; m != nil {
		return m.Account
	}
	return nil
}

// Provides reports whether some node names a resource.
func (f *Fleet) Provides(name string) bool { return f.provided[name] > 0 }

// AllProfiled reports whether there are mount disks, and each has a profile. None of them is special then.
func (f *Fleet) AllProfiled() bool { return f.mounts[true] > 0 && f.mounts[false] == 0 }

// Partitions lists the partitions that have nodes.
func (f *Fleet) Partitions() []string { return slices.Sorted(maps.Keys(f.partitions)) }

// Totals describes a partition. The vectors are good until the fleet changes.
type Totals struct {
	Nodes    int
	Capacity resource.Vector // of the nodes that are not down
	Free     resource.Vector // of the nodes that take work
	Supply   resource.Vector // no node that takes work has a larger Supply
}

// Totals returns the totals of a partition.
func (f *Fleet) Totals(name string) Totals {
	if p := f.partitions[name]; p != nil {
		return Totals{len(p.members), p.capacity, p.free, p.open.Most()}
	}
	return Totals{}
}

// Admits refuses a node with which the fleet's totals would overflow.
func (f *Fleet) Admits(n *node.Node) error {
	others := f.capacity
	if m := f.byID[n.ID]; m != nil {
		others = others.Sub(m.Empty.Scalars)
	}
	_, err := others.Add(f.Registry.Vector(n.Resources))
	return err
}

// Put adds a node, or describes it anew.
func (f *Fleet) Put(n *node.Node) {
	m := f.byID[n.ID]
	if m == nil {
		m = &member{Account: node.NewAccount(n, f.Registry)}
		m.item.Value, f.byID[n.ID] = m, m
	} else {
		f.unlist(m)
		m.Describe(n)
	}
	f.list(m)
}

// Remove drops a node that holds no claims.
func (f *Fleet) Remove(id string) {
	f.unlist(f.byID[id])
	delete(f.byID, id)
}

// Charge books a claim when sign is 1, and gives it back when sign is -1.
func (f *Fleet) Charge(claim *node.Claim, sign resource.Amount) {
	m := f.byID[claim.Node]
	m.leave()
	m.Charge(claim, sign)
	if len(claim.Ports) > 0 {
		m.item.Mask = f.sieves.mask(m, f.sieves.onPorts)
	}
	m.enter()
}

func (f *Fleet) list(m *member) {
	p := f.partitions[m.Partition]
	if p == nil {
		p = &partition{open: index.New(func(a, b *member) int { return a.rank.compare(&b.rank) }), racks: map[string]*rack{}}
		p.valuer, f.partitions[m.Partition] = f.valuers[m.Partition], p
	}
	r := p.racks[m.Location.Rack]
	if r == nil {
		r = &rack{name: m.Location.Rack}
		p.racks[r.name] = r
	}
	m.partition, m.inPartition, p.members = p, len(p.members), append(p.members, m)
	p.screens = nil
	m.rack, m.inRack, r.members = r, len(r.members), append(r.members, m)
	host := m.Location.Hostname
	m.inHost, f.byHost[host] = len(f.byHost[host]), append(f.byHost[host], m)
	f.count(m, 1)
	p.largest = p.largest.Max(Supply(nil, &m.Empty))
	m.item.Mask, m.rank.suits = f.sieves.mask(m, ^uint64(0)), p.valuer.suits(&m.Location)
	m.enter()
}

func (f *Fleet) unlist(m *member) {
	m.leave()
	m.unpost()
	m.partition.screens = nil
	f.count(m, -1)
	if m.rack.members = takeOut(m.rack.members, m, func(m *member) *int { return &m.inRack }); len(m.rack.members) == 0 {
		delete(m.partition.racks, m.rack.name)
	}
	if m.partition.members = takeOut(m.partition.members, m, func(m *member) *int { return &m.inPartition }); len(m.partition.members) == 0 {
		delete(f.partitions, m.Partition)
	}
	host := m.Location.Hostname
	if f.byHost[host] = takeOut(f.byHost[host], m, func(m *member) *int { return &m.inHost }); len(f.byHost[host]) == 0 {
		delete(f.byHost, host)
	}
}

// takeOut fills m's position with the last member.
func takeOut(members []*member, m *member, position func(*member) *int) []*member {
	last := members[len(members)-1]
	members[*position(m)], *position(last) = last, *position(m)
	return members[:len(members)-1]
}

func (f *Fleet) count(m *member, sign resource.Amount) {
	for _, s := range m.Resources {
		f.provided[s.Name] += int(sign)
	}
	for _, mount := range m.Empty.Mounts {
		f.mounts[mount.Profile != ""] += int(sign)
	}
	f.capacity = f.capacity.Shift(m.Empty.Scalars, sign)
	if m.State != node.Down {
		m.partition.capacity = m.partition.capacity.Shift(m.Empty.Scalars, sign)
	}
}

func (m *member) leave() {
	if m.open {
		m.partition.open.Delete(&m.item)
		m.countFree(-1)
	}
}

func (m *member) enter() {
	m.rank.update(m.Account)
	m.item.Vector, m.valuedBy = Supply(m.item.Vector[:0], &m.Free), nil
	if m.open = closed(m.Account).Code == ""; m.open {
		m.partition.open.Insert(&m.item)
		m.countFree(1)
	}
	m.post()
}

func (m *member) countFree(sign resource.Amount) {
	m.partition.free = m.partition.free.Shift(m.Free.Scalars, sign)
	m.rack.free = m.rack.free.Shift(m.Free.Scalars, sign)
}

// closed says why a node takes no work at all.
func closed(a *node.Account) Bar {
	switch {
	case a.State == node.Cordoned:
		return Bar{Cordoned, "cordoned"}
	case a.State == node.Down:
		return Bar{Down, "down"}
	case a.Overdrawn():
		return Bar{Overdrawn, "holding more than they now have"}
	}
	return Bar{}
}

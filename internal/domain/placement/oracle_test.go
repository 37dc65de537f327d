package placement

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// world is a random fleet, and a placer for it that looks at every node and uses no index.
type world struct {
	*Fleet
	random *rand.Rand
	nodes  []*node.Node
	claims []*node.Claim
	census Census
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func units(n int) resource.Amount { return resource.Amount(n) * resource.One }

func (w *world) randomNode(id string) *node.Node {
	r := w.random
	n := &node.Node{
		ID: id, State: pick(r, node.Ready, node.Ready, node.Ready, node.Ready, node.Ready, node.Cordoned, node.Down), Partition: pick(r, "", "", "", "", "other"),
		Location: constraint.Location{
			Hostname: "host-" + id, Rack: pick(r, "r1", "r1", "r2", ""), Zone: pick(r, "a", "b", "c"),
			Attributes: []constraint.Attribute{constraint.Text("model", pick(r, "T4", "V100", "A10"))},
		},
		Resources: resource.Amounts{}.With("cpus", units(4+r.IntN(40))).With("mem", units(pick(r, 16, 64, 128))).With("gpus", units(pick(r, 0, 2, 2, 8))),
		Ports:     pick(r, nil, resource.Ranges{{Begin: 80, End: 83}}),
	}
	if r.IntN(8) == 0 {
		n.Resources = n.Resources.With("fpga", units(2))
	}
	for i := range r.IntN(12) - 9 {
		n.Mounts = append(n.Mounts, node.Mount{Root: fmt.Sprint("/mnt/", i), Size: units(pick(r, 100, 500)), Profile: pick(r, "", "", "nvme")})
	}
	return n
}

func (w *world) randomQuery(t *testing.T) (*Query, resource.Amounts) {
	t.Helper()
	r := w.random
	size := resource.Amounts{}.With("cpus", pick[resource.Amount](r, 500, 1100, 3000, 9000, 60_000)).With("mem", units(pick(r, 1, 8, 30)))
	if gpus := pick[resource.Amount](r, 0, 0, 250, 470, 810, 1000, 2000, 8000); gpus > 0 {
		size = size.With("gpus", gpus)
	}
	if r.IntN(15) == 0 {
		size = size.With("fpga", resource.One)
	}
	q := &Query{Demand: Demand{Scalars: w.Registry.Vector(size)}, Partitions: pick(r, []string{""}, []string{""}, []string{"", "other"}), Policy: pick(r, Pack, Pack, Pack, Spread)}
	switch r.IntN(8) {
	case 0:
		q.Demand.Ports = []spec.Port{{Number: 80}, {}}
	case 1:
		q.Demand.Mounts = []Mount{{Volume: spec.Volume{Size: units(pick(r, 50, 200))}}}
	case 2:
		q.Tiers = []Tier{{Hosts: []string{pick(r, w.nodes...).Location.Hostname}}, {Racks: []string{pick(r, "r1", "r2")}}, {Others: true}}[:1+r.IntN(3)]
	case 3:
		q.Tiers = []Tier{{Racks: []string{"r1"}, Others: r.IntN(2) == 0}}
		for range 2 * shortList {
			q.Tiers[0].Hosts = append(q.Tiers[0].Hosts, pick(r, w.nodes...).Location.Hostname)
		}
	}
	rows := pick(r, nil, nil, nil, [][]string{{"model", "LIKE", "T4|A.*"}}, [][]string{{"model", "IS", "V100"}}, [][]string{{"@hostname", "UNIQUE"}}, [][]string{{"@zone", "SPREAD"}, {"@hostname", "SPREAD"}}, [][]string{{"@zone", "GROUP_BY", "2"}, {"@rack", "MAX_PER", "3"}})
	var err error
	if q.Rules, err = constraint.NewRules(rows); err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(q.Rules, constraint.Rule.Counts) {
		q.Peers = &constraint.Peers{}
	}
	return q, size
}

// holds is a fit check of the tests' own, for the demands that randomQuery makes.
func holds(room *node.Room, d *Demand) bool {
	gpus, idle, largest := d.Scalars[resource.GPUsSlot], resource.Amount(0), resource.Amount(0)
	for _, free := range room.Devices {
		idle, largest = idle+free/resource.One*resource.One, max(largest, free)
	}
	return d.Scalars.FitsIn(room.Scalars) && gpus <= max(idle, largest) &&
		(len(d.Ports) == 0 || room.Ports.Has(80) && room.Ports.Count() >= 2) &&
		(len(d.Mounts) == 0 || slices.ContainsFunc(room.Mounts, func(m node.Mount) bool { return m.Profile == "" && m.Size >= d.Mounts[0].Size }))
}

func (w *world) oracle(q *Query) *member {
	for _, partition := range q.Partitions {
		for _, tier := range q.tiers() {
			for _, filter := range constraint.Filters(q.Rules, q.Peers, true) {
				var fitting []*member
				for _, n := range w.nodes {
					m := w.byID[n.ID]
					named := slices.Contains(tier.Hosts, n.Location.Hostname) || slices.Contains(tier.Racks, n.Location.Rack)
					if n.Partition == partition && n.State == node.Ready && !m.Overdrawn() && named != tier.Others && filter.Failing(&n.Location) == nil && holds(&m.Free, &q.Demand) {
						fitting = append(fitting, m)
					}
				}
				if len(fitting) > 0 {
					slices.SortFunc(fitting, func(a, b *member) int { return a.rank.compare(&b.rank) })
					return w.choose(q, &tier, fitting)
				}
			}
		}
	}
	return nil
}

// choose applies the policy to all the nodes that fit, tightest first.
func (w *world) choose(q *Query, tier *Tier, fitting []*member) *member {
	p := fitting[0].partition
	room := func(free, siblings resource.Vector) [2]float64 {
		return crowding(Roominess(free, siblings, q.Demand.Scalars))
	}
	compare := func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) }
	switch {
	case q.Policy == Spread:
		return slices.MinFunc(fitting, func(a, b *member) int {
			return cmp.Or(compare(room(a.rack.free, p.free), room(b.rack.free, p.free)), cmp.Compare(a.rack.name, b.rack.name),
				compare(room(a.Free.Scalars, a.rack.free), room(b.Free.Scalars, b.rack.free)))
		})
	case p.valuer == nil || !q.weighs(tier):
		return fitting[0]
	}
	var states [][]*member
	for i, m := range fitting {
		switch {
		case m.rank.moreSpecial(&fitting[0].rank):
		case i == 0 || m.rank.compareState(&fitting[i-1].rank) != 0:
			states = append(states, []*member{m})
		default:
			states[len(states)-1] = append(states[len(states)-1], m)
		}
	}
	var compared []*member
	for i, alike := range states {
		if i < tightStates {
			compared = append(compared, alike[0])
		} else if i >= len(states)-roomyStates {
			compared = append(compared, alike[len(alike)-1])
		}
	}
	loss := func(m *member) float64 {
		grant, _ := q.Demand.Assign(&m.Free)
		m.valuedBy = nil
		return p.valuer.loss(m, q.Demand.Scalars, grant.Devices)
	}
	return slices.MinFunc(compared, func(a, b *member) int { return cmp.Compare(loss(a), loss(b)) })
}

// place places a few tasks of one query, as a request does, and checks each choice or the refusal.
func (w *world) place(t *testing.T) (placed, refused int) {
	t.Helper()
	q, size := w.randomQuery(t)
	search := w.Search(q)
	for range pick(w.random, 1, 1, 1, 1, 6, 6, 25) {
		choice, found := search.Next()
		want := w.oracle(q)
		if found != (want != nil) || found && choice.Node.ID != want.ID {
			t.Fatalf("%+v: the index finds %+v, and a look at every node %+v", q, choice, want)
		}
		if !found {
			w.checkRefusal(t, q)
			return placed, 1
		}
		claim := &node.Claim{Node: want.ID, Resources: size, Devices: choice.Devices, Ports: choice.Ports}
		if len(choice.Mounts) > 0 {
			claim.Mount = &choice.Mounts[0]
		}
		if w.Charge(claim, 1); want.Overdrawn() || slices.ContainsFunc(want.Free.Devices, func(free resource.Amount) bool { return free < 0 }) {
			t.Fatalf("%+v overbooks %+v", claim, want.Free)
		}
		if q.Peers != nil {
			q.Peers.AddFor(q.Rules, &want.Location)
		}
		w.census.Add(size, q.Rules, 1)
		w.claims, placed = append(w.claims, claim), placed+1
	}
	return placed, 0
}

// checkRefusal compares an explanation with one that a bar which rules out nothing forces node by node.
func (w *world) checkRefusal(t *testing.T, q *Query) {
	t.Helper()
	slow := *q
	slow.Bar = func(*node.Account) Bar { return Bar{} }
	got, want := w.Explain(q), w.Explain(&slow)
	if diff := gocmp.Diff(want.Reasons, got.Reasons); diff != "" || got.Never != want.Never {
		t.Fatalf("%+v: never is %v, want %v; reasons (-want +got):\n%s", q, got.Never, want.Never, diff)
	}
	distance := func(nearest *Nearest) (sum float64) {
		for _, s := range nearest.Shortfall {
			if slot, ok := w.Registry.Slot(s.Name); ok {
				sum += float64(s.Amount) / float64(q.Demand.Scalars[slot])
			}
		}
		return sum
	}
	if d := distance(got.Nearest) - distance(want.Nearest); d > 1e-9 || d < -1e-9 {
		t.Fatalf("%+v: the nearest is %+v, want one as near as %+v", q, got.Nearest, want.Nearest)
	}
	peerless, counted := constraint.Loosest(q.Rules, nil, true), 0
	possible := slices.ContainsFunc(w.nodes, func(n *node.Node) bool {
		return slices.Contains(q.Partitions, n.Partition) && q.inTiers(n) && peerless.Failing(&n.Location) == nil && holds(&w.byID[n.ID].Empty, &q.Demand)
	})
	for _, reason := range got.Reasons {
		counted += reason.Nodes
	}
	if got.Never == possible || counted < len(w.nodes) {
		t.Fatalf("%+v: an empty node would do: %v; there are %d nodes; the refusal is %+v", q, possible, len(w.nodes), got)
	}
}

func TestIndexAgreesWithBruteForce(t *testing.T) {
	placed, refused := 0, 0
	for seed := range uint64(24) {
		w := &world{Fleet: NewFleet(), random: rand.New(rand.NewPCG(seed, 1))}
		r := w.random
		for i := range []int{3, 40, 150, 450}[seed%4] {
			w.nodes = append(w.nodes, w.randomNode(fmt.Sprint("n", i)))
			w.Put(w.nodes[i])
		}
		for step := range 400 {
			switch i := r.IntN(len(w.nodes)); r.IntN(12) {
			case 0, 1:
				if n := len(w.claims); n > 0 {
					at := r.IntN(n)
					w.Charge(w.claims[at], -1)
					w.claims = slices.Delete(w.claims, at, at+1)
				}
			case 2:
				if !slices.ContainsFunc(w.claims, func(c *node.Claim) bool { return c.Node == w.nodes[i].ID }) {
					w.Remove(w.nodes[i].ID)
				}
				w.nodes[i] = w.randomNode(w.nodes[i].ID)
				w.Put(w.nodes[i])
			default:
				p, n := w.place(t)
				placed, refused = placed+p, refused+n
			}
			if step%50 == 49 {
				w.SetMix("", w.Learn("", &w.census, int64(step), slices.Values(w.nodes)))
			}
		}
	}
	if placed < 5000 || refused < 1000 {
		t.Errorf("only %d placements and %d refusals were checked", placed, refused)
	}
}

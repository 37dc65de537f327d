package placement

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/index"
	"github.com/berth/berth/internal/domain/resource"
)

// Policy chooses among the nodes that fit. The zero value is Pack.
type Policy string

// The policies.
const (
	Pack   Policy = "pack"
	Spread Policy = "spread"
)

// Roominess scores a rack or node for Spread: the mean and the least of its percentages of what it and
// its siblings have free, skipping what none has. A rare resource that the demand does not ask for
// counts against it, which steers plain work away from special nodes.
func Roominess(free, siblings, demand resource.Vector) (mean, least float64) {
	n := 0
	least = 100
	for slot, total := range siblings {
		if total <= 0 {
			continue
		}
		percent := 100 * float64(free.At(slot)) / float64(total)
		if slot >= resource.GPUsSlot && demand.At(slot) == 0 {
			percent = -percent
		}
		n, mean, least = n+1, mean+percent, min(least, percent)
	}
	if n == 0 {
		return 100, 100
	}
	return mean / float64(n), least
}

// Score is how the policies see a node once work has been placed on it.
type Score struct {
	Node      string           `json:"node"`
	Free      resource.Amounts `json:"free"`      // of nodes that lose as little, Pack prefers less
	Fullness  float64          `json:"fullness"`  // the largest share in use of any resource, from 0 to 1
	Roominess float64          `json:"roominess"` // Spread prefers more
}

// Score scores a node for a demand.
func (f *Fleet) Score(id string, demand *Demand) Score {
	m := f.byID[id]
	mean, _ := Roominess(m.Free.Scalars, m.rack.free, demand.Scalars)
	return Score{id, m.Statement().Free, m.Empty.Scalars.Sub(m.Free.Scalars).Shares(m.Empty.Scalars, 1).Dominant(), mean}
}

func crowding(mean, least float64) index.Cost { return index.Cost{-mean, -least} }

// standing is a rack's place in Spread's order, and then that of a node in it.
type standing struct {
	*rack
	ofRack, ofNode index.Cost
}

func (s standing) compare(other standing) int {
	return cmp.Or(s.ofRack.Compare(other.ofRack), cmp.Compare(s.name, other.name), s.ofNode.Compare(other.ofNode))
}

func (p *partition) standing(r *rack, demand *Demand) standing {
	return standing{rack: r, ofRack: crowding(Roominess(r.free, p.free, demand.Scalars))}
}

func (m *member) crowding(demand *Demand) index.Cost {
	return crowding(Roominess(m.Free.Scalars, m.rack.free, demand.Scalars))
}

// bestOf returns the accepted one of a few members that is roomiest for Spread, and otherwise tightest.
func (s *Search) bestOf(in pass, members []*member, accept func(*member) bool) *member {
	if len(members) == 0 {
		return nil
	}
	q := s.query
	if q.Policy != Spread {
		s.fleet.Effort += len(members) / 4
		return cheapest(members, func(*member) int { return 0 }, cmp.Compare, s.counted(in, accept))
	}
	s.fleet.Effort += 2 * len(members)
	return cheapest(members, func(m *member) standing {
		s := m.partition.standing(m.rack, &q.Demand)
		s.ofNode = m.crowding(&q.Demand)
		return s
	}, standing.compare, s.counted(in, accept))
}

// counted adds each node that accept refuses to the fleet's effort.
func (s *Search) counted(in pass, accept func(*member) bool) func(*member) bool {
	effort := s.query.effort(in.filter)
	return func(m *member) bool {
		accepted := accept(m)
		if !accepted {
			s.fleet.Effort += effort
		}
		return accepted
	}
}

// smallRack is the size up to which looking at each node of a rack beats searching the index.
const smallRack = 128

// rackList is the racks that may still have a node for a pass.
type rackList struct {
	pass
	left []standing
}

func (l *rackList) reset(in pass) {
	l.left = l.left[:0]
	if !in.tier.onlyRacks() {
		l.left = slices.Grow(l.left, len(in.partition.racks))
		for _, r := range in.partition.racks {
			l.left = append(l.left, standing{rack: r})
		}
		return
	}
	for _, name := range in.tier.Racks {
		if r := in.partition.racks[name]; r != nil {
			l.left = append(l.left, standing{rack: r})
		}
	}
}

// roomiest returns the roomiest node that takes the demand, in the roomiest rack that has one.
func (s *Search) roomiest(in pass) *member {
	racks, demand := &s.racks, &s.query.Demand
	if !s.covers(racks.pass, in) {
		// The index soon tells that no node will do, where the racks would have to be gone through.
		if !in.tier.onlyRacks() && s.tightest(in) == nil {
			return nil
		}
		racks.reset(in)
	}
	racks.pass, racks.left = in, slices.DeleteFunc(racks.left, func(r standing) bool { return !demand.Scalars.FitsIn(r.free) })
	if len(racks.left) == 0 {
		return nil
	}
	for i, r := range racks.left {
		racks.left[i] = in.partition.standing(r.rack, demand)
	}
	search := index.Search[*member]{Least: demand.Need()}
	defer s.fleet.sift(&search, in.filter, demand, s.query.effort(in.filter), func(m *member) bool { return s.takes(in, m) })()
	// The best rack nearly always has a node, so the rest are sorted only when it has none.
	s.fleet.Effort += len(racks.left)
	if m := s.roomiestIn(slices.MinFunc(racks.left, standing.compare).rack, &search); m != nil {
		return m
	}
	s.fleet.Effort += len(racks.left)
	slices.SortFunc(racks.left, standing.compare)
	for racks.left = racks.left[1:]; len(racks.left) > 0; racks.left = racks.left[1:] {
		if m := s.roomiestIn(racks.left[0].rack, &search); m != nil {
			return m
		}
	}
	return nil
}

func (s *Search) roomiestIn(r *rack, search *index.Search[*member]) *member {
	demand := &s.query.Demand
	cost := func(m *member) index.Cost { return m.crowding(demand) }
	if len(r.members) <= smallRack {
		var buffer [smallRack]*member
		sifted := slices.DeleteFunc(append(buffer[:0], r.members...), func(m *member) bool { return !search.Admits(&m.item) })
		return cheapest(sifted, cost, index.Cost.Compare, search.Accept)
	}
	inRack := *search
	inRack.Accept = func(m *member) bool { return m.rack == r && search.Accept(m) }
	var best resource.Vector
	bound := func(most resource.Vector, after *member) index.Cost {
		s.fleet.Effort++
		// The best that a node could have is the most of what counts for it, and the least of what counts against it.
		best = append(best[:0], most[Summary:]...)
		for slot := resource.GPUsSlot; slot < len(best); slot++ {
			if demand.Scalars.At(slot) == 0 {
				best[slot] = 0
			}
		}
		// Without special hardware, the index is in the order of free gpus.
		if after != nil && demand.Scalars[resource.GPUsSlot] == 0 && plain(most) {
			best[resource.GPUsSlot] = after.rank.rare
		}
		return crowding(Roominess(best, r.free, demand.Scalars))
	}
	m, _ := r.members[0].partition.open.Cheapest(&inRack, bound, cost)
	return m
}

// cheapest returns the accepted member of least cost, and the first in rank of those.
func cheapest[C any](members []*member, cost func(*member) C, compare func(a, b C) int, accept func(*member) bool) (best *member) {
	var least C
	for _, m := range members {
		if c := cost(m); (best == nil || cmp.Or(compare(c, least), m.rank.compare(&best.rank)) < 0) && accept(m) {
			best, least = m, c
		}
	}
	return best
}

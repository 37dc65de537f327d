package placement

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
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
func (q *Query) bestOf(members []*member, accept func(*member) bool) *member {
	if q.Policy != Spread {
		return cheapest(members, func(*member) int { return 0 }, cmp.Compare, accept)
	}
	return cheapest(members, func(m *member) standing {
		s := m.partition.standing(m.rack, &q.Demand)
		s.ofNode = m.crowding(&q.Demand)
		return s
	}, standing.compare, accept)
}

// smallRack is the size up to which looking at each node of a rack beats searching the index.
const smallRack = 128

// roomiest returns the roomiest node that takes the demand, in the roomiest rack that has one.
func (s *Search) roomiest(p *partition, filter constraint.Filter, takes func(*member) bool) *member {
	demand := &s.query.Demand
	search := index.Search[*member]{Least: demand.Need()}
	defer s.fleet.sift(&search, filter, demand, takes)()
	// The index soon tells that no node will do, where the racks would have to be gone through.
	if _, found := p.open.First(&search); !found {
		return nil
	}
	racks := make([]standing, 0, len(p.racks))
	for _, r := range p.racks {
		if demand.Scalars.FitsIn(r.free) {
			racks = append(racks, p.standing(r, demand))
		}
	}
	// The best rack nearly always has a node, so the rest are sorted only when it has none.
	if m := p.roomiestIn(slices.MinFunc(racks, standing.compare).rack, demand, &search); m != nil {
		return m
	}
	slices.SortFunc(racks, standing.compare)
	for _, r := range racks[1:] {
		if m := p.roomiestIn(r.rack, demand, &search); m != nil {
			return m
		}
	}
	return nil
}

func (p *partition) roomiestIn(r *rack, demand *Demand, search *index.Search[*member]) *member {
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
	m, _ := p.open.Cheapest(&inRack, bound, cost)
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

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

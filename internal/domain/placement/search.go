package placement

import (
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/index"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// Choice is where a task goes and what it gets there.
type Choice struct {
	Grant
	Node *node.Account
	Tier string
}

// Search finds nodes for equal tasks, one after another. Between calls of Next the fleet and the
// peers may change only by the task that was just placed, and the query only by a credit on its node.
type Search struct {
	fleet *Fleet
	query *Query
	// In last's partition and tier, every node ranked before from failed under filter, except last itself,
	// which has since filled up and moved. This keeps a request that needs a node per task linear.
	last   *member
	tier   *Tier
	from   rank
	filter constraint.Filter
	// credited is the nodes in the query's Credit that still have room. Only chosen can have joined them since.
	credited []*member
	chosen   *member
	barren   []barren
}

// barren is a filter under which a tier of a partition had no node, and so will have none later in the search.
type barren struct {
	partition *partition
	tier      *Tier
	filter    constraint.Filter
}

// Search starts a search.
func (f *Fleet) Search(query *Query) *Search {
	s := &Search{fleet: f, query: query}
	for id := range query.Credit {
		s.credited = append(s.credited, f.byID[id])
	}
	return s
}

// Next returns the best node for one more task.
func (s *Search) Next() (Choice, bool) {
	q := s.query
	if s.chosen != nil && q.Credit[s.chosen.ID] != nil && !slices.Contains(s.credited, s.chosen) {
		s.credited = append(s.credited, s.chosen)
	}
	s.credited = slices.DeleteFunc(s.credited, func(m *member) bool { return q.Credit[m.ID] == nil || !q.Demand.Fits(q.Room(m.Account)) })
	filters, tiers := constraint.Filters(q.Rules, q.Peers, true), q.tiers()
	for _, name := range q.Partitions {
		p := s.fleet.partitions[name]
		for i := 0; p != nil && i < len(tiers); i++ {
			for _, filter := range filters {
				if m := s.look(p, &tiers[i], filter); m != nil {
					grant, _ := q.Demand.Assign(q.Room(m.Account))
					s.chosen = m
					return Choice{grant, m.Account, tiers[i].Name}, true
				}
			}
		}
	}
	return Choice{}, false
}

func (s *Search) look(p *partition, tier *Tier, filter constraint.Filter) *member {
	at := slices.IndexFunc(s.barren, func(b barren) bool { return b.partition == p && b.tier == tier })
	if at >= 0 && filter.NoLooser(s.barren[at].filter) {
		return nil
	}
	m := s.best(p, tier, filter)
	switch {
	case m != nil || s.query.Lifts:
	case at >= 0:
		s.barren[at].filter = filter
	default:
		s.barren = append(s.barren, barren{p, tier, filter})
	}
	return m
}

func (s *Search) best(p *partition, tier *Tier, filter constraint.Filter) *member {
	q := s.query
	fits := func(m *member) bool {
		return m.partition == p && q.admits(m, filter) && q.Demand.Fits(q.Room(m.Account))
	}
	takes := func(m *member) bool { return tier.has(m.Node) && fits(m) }
	if best := q.bestOf(s.credited, takes); best != nil {
		return best
	}
	switch named, ok := s.fleet.named(p, tier, filter); {
	case ok && tier.Others:
		return q.bestOf(named, takes)
	case ok:
		return q.bestOf(named, fits)
	case q.Policy == Spread:
		return s.roomiest(p, filter, takes)
	case p.valuer != nil && q.weighs(tier):
		return s.leastLoss(p, filter, takes)
	}
	return s.tightest(p, tier, filter, takes)
}

func (s *Search) tightest(p *partition, tier *Tier, filter constraint.Filter, takes func(*member) bool) *member {
	search := index.Search[*member]{Least: s.query.Demand.Need()}
	if s.last != nil && s.last.partition == p && s.tier == tier && !s.query.Lifts && filter.NoLooser(s.filter) {
		if takes(s.last) {
			s.filter = filter
			return s.last
		}
		search.Passed = func(m *member) bool { return m.rank.compare(&s.from) < 0 }
	}
	defer s.fleet.sift(&search, filter, &s.query.Demand, takes)()
	m, found := p.open.First(&search)
	if found {
		s.last, s.tier, s.from, s.filter = m, tier, m.rank, filter
	}
	return m
}

// Closest returns the node of the query's first partition that lacks the least for it, or nil. Only
// nodes count that would take it if they were empty, and that reachable accepts.
func (f *Fleet) Closest(q *Query, reachable func(*node.Account) bool) *node.Account {
	p, need := f.partitions[q.Partitions[0]], q.Demand.Need()
	if p == nil || !need.FitsIn(p.largest) {
		return nil
	}
	filter := constraint.Loosest(q.Rules, q.Peers, true)
	bound := func(most resource.Vector, _ *member) index.Cost { return index.Cost{distance(need, most)} }
	cost := func(m *member) index.Cost { return bound(m.item.Vector, nil) }
	could := func(m *member) bool {
		return m.partition == p && q.inTiers(m.Node) && q.admits(m, filter) && q.Demand.Fits(&m.Empty) && reachable(m.Account)
	}
	var candidates []*member
	for _, tier := range q.tiers() {
		named, ok := f.named(p, &tier, filter)
		if !ok {
			var search index.Search[*member]
			sifted := f.sift(&search, filter, &Demand{}, could)
			if m, found := p.open.Cheapest(&search, bound, cost); found {
				named = []*member{m}
			}
			sifted()
		}
		candidates = append(candidates, named...)
	}
	if m := cheapest(candidates, cost, index.Cost.Compare, could); m != nil {
		return m.Account
	}
	return nil
}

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
	fleet  *Fleet
	query  *Query
	chosen *member

	// What earlier passes ruled out, which keeps a request that needs a node per task linear. Each holds while it
	// covers the next pass.
	cursor, floor cursor   // for Pack; floor is for the tests that seldom loosen
	racks         rackList // for Spread
	barren        []pass   // they found no node

	// credited is the nodes in the query's Credit that are worth a look. shed says that it lacks some that have room.
	credited []*member
	shed     bool
}

// pass is a look through one tier of a partition under a filter.
type pass struct {
	partition *partition
	tier      *Tier
	filter    constraint.Filter
}

// covers reports whether the nodes that failed an earlier pass must fail this one too.
func (s *Search) covers(earlier, now pass) bool {
	return earlier.partition == now.partition && earlier.tier == now.tier && !s.query.Lifts && now.filter.NoLooser(earlier.filter)
}

// cursor says that every node ranked before from fails a pass.
type cursor struct {
	pass
	from rank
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
	filters, tiers := constraint.Filters(q.Rules, q.Peers, true), q.tiers()
	s.prune(filters[len(filters)-1])
	// The node that was chosen has filled up, and so moved forward.
	for _, c := range [...]*cursor{&s.cursor, &s.floor} {
		if c.partition != nil && s.chosen != nil && s.chosen.rank.compare(&c.from) < 0 && s.takes(c.pass, s.chosen) {
			c.from = s.chosen.rank
		}
	}
	for _, name := range q.Partitions {
		p := s.fleet.partitions[name]
		for i := 0; p != nil && i < len(tiers); i++ {
			for _, filter := range filters {
				if m := s.look(pass{p, &tiers[i], filter}); m != nil {
					grant, _ := q.Demand.Assign(q.Room(m.Account))
					s.chosen = m
					return Choice{grant, m.Account, tiers[i].Name}, true
				}
			}
		}
	}
	if s.shed {
		*s = *s.fleet.Search(q)
		return s.Next()
	}
	return Choice{}, false
}

// prune drops the credited nodes that are full, and sheds the chosen one if it is now barred. A bar may lift,
// so a search that has shed starts afresh before it gives up.
func (s *Search) prune(loosest constraint.Filter) {
	q := s.query
	s.credited = slices.DeleteFunc(s.credited, func(m *member) bool { return m == s.chosen || !q.Fits(m.Account) })
	switch m := s.chosen; {
	case m == nil || q.Credit[m.ID] == nil:
	case !q.admits(m, loosest):
		s.shed = true
	case q.Fits(m.Account):
		s.credited = append(s.credited, m)
	}
}

func (s *Search) look(in pass) *member {
	at := slices.IndexFunc(s.barren, func(b pass) bool { return b.partition == in.partition && b.tier == in.tier })
	if at >= 0 && s.covers(s.barren[at], in) {
		return nil
	}
	m := s.best(in)
	switch {
	case m != nil:
	case at >= 0:
		s.barren[at] = in
	default:
		s.barren = append(s.barren, in)
	}
	return m
}

// fits leaves the tier aside.
func (s *Search) fits(in pass, m *member) bool {
	q := s.query
	return m.partition == in.partition && q.admits(m, in.filter) && q.Fits(m.Account)
}

func (s *Search) takes(in pass, m *member) bool { return in.tier.has(m.Node) && s.fits(in, m) }

func (s *Search) best(in pass) *member {
	q := s.query
	takes := func(m *member) bool { return s.takes(in, m) }
	if best := s.bestOf(in, s.credited, takes); best != nil {
		return best
	}
	if q.Policy == Spread && in.tier.onlyRacks() {
		return s.roomiest(in)
	}
	switch named, ok := s.fleet.named(in.partition, in.tier, in.filter); {
	case ok && in.tier.Others:
		return s.bestOf(in, named, takes)
	case ok:
		return s.bestOf(in, named, func(m *member) bool { return s.fits(in, m) })
	case q.Policy == Spread:
		return s.roomiest(in)
	case in.partition.valuer != nil && q.weighs(in.tier):
		return s.leastLoss(in.partition, in.filter, takes)
	}
	return s.tightest(in)
}

func (s *Search) tightest(in pass) *member {
	var from *rank
	if lasting, some := in.filter.Lasting(); some && !s.covers(s.cursor.pass, in) {
		if s.first(&s.floor, pass{in.partition, in.tier, lasting}, nil) == nil {
			return nil
		}
		from = &s.floor.from
	}
	return s.first(&s.cursor, in, from)
}

// first returns the first node in rank that a pass takes, and moves a cursor there. It starts at the cursor
// if it can, and otherwise at from, which may be nil.
func (s *Search) first(c *cursor, in pass, from *rank) *member {
	search := index.Search[*member]{Least: s.query.Demand.Need()}
	if s.covers(c.pass, in) {
		from = &c.from
	}
	if from != nil {
		search.Passed = func(m *member) bool { return m.rank.compare(from) < 0 }
	}
	defer s.fleet.sift(&search, in.filter, &s.query.Demand, s.query.effort(in.filter), func(m *member) bool { return s.takes(in, m) })()
	m, found := in.partition.open.First(&search)
	if found {
		*c = cursor{in, m.rank}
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
			sifted := f.sift(&search, filter, &Demand{}, q.effort(filter), could)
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

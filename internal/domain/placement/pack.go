package placement

import (
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/index"
)

// Pack compares this many states of node at each end of the ranking. That packs about as well as
// comparing them all, at a cost that does not grow with the fleet.
const tightStates, roomyStates = 16, 24

// weighs reports whether Pack compares nodes for the query. Where the index cannot skip the nodes
// that fail it, filling the windows could mean a look at every node, so the tightest fit is taken.
func (q *Query) weighs(tier *Tier) bool {
	return q.Peers == nil && q.Bar == nil && tier.Others && len(q.Demand.Mounts)+len(q.Demand.Devices) == 0
}

// leastLoss returns the node that loses the least value to the demand; of equals, the tightest. It looks
// only at nodes that have no more special hardware than the tightest that fits.
func (s *Search) leastLoss(p *partition, filter constraint.Filter, takes func(*member) bool) (best *member) {
	demand := &s.query.Demand
	var least float64
	var tightest, at *rank
	var buffer [8]int
	room := tightStates
	search := index.Search[*member]{Least: demand.Need()}
	done := s.fleet.sift(&search, filter, demand, s.query.effort(filter), takes)
	defer done()
	takes = search.Accept
	consider := func(m *member) (full bool) {
		if search.Passed(m) || !takes(m) {
			return false
		}
		devices, _, _ := demand.assignDevices(s.query.Room(m.Account), buffer[:0])
		if loss := p.valuer.loss(m, demand.Scalars, devices); best == nil || loss < least || loss == least && m.rank.compare(&best.rank) < 0 {
			best, least = m, loss
		}
		if at, room = &m.rank, room-1; tightest == nil {
			tightest = at
		}
		return room == 0
	}

	search.Passed = func(m *member) bool { return at != nil && m.rank.compareState(at) <= 0 }
	search.Accept = func(m *member) bool { return tightest != nil && m.rank.moreSpecial(tightest) || consider(m) }
	if p.open.First(&search); room > 0 {
		return best
	}

	end := at
	at, room, search.Reverse = nil, roomyStates, true
	search.Passed = func(m *member) bool { return m.rank.moreSpecial(tightest) || at != nil && m.rank.compareState(at) >= 0 }
	search.Accept = func(m *member) bool { return m.rank.compareState(end) <= 0 || consider(m) }
	p.open.First(&search)
	return best
}

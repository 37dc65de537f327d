package request

import (
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
)

// A search that places nothing may come again with every change. So its effort is a debt, which ticks pay off,
// and while that is large the search rests. All are in looks at a node.
const (
	leastDebt = 2_000   // a cheaper search is not worth the bookkeeping
	maxDebt   = 100_000 // a search that owes more rests
	// One tick pays off tickShare, split among the debts, and at least leastShare of each.
	tickShare, leastShare = 500_000, 25_000
	// A search that was cut is likely to be cut again, so it owes this many times its effort.
	cutPenalty = 5
)

func forRoom(id string) ledger.Search    { return ledger.Search{Request: id} }
func forVictims(id string) ledger.Search { return ledger.Search{Request: id, Hunt: true} }

// owe books a try. The first tries of a new or amended request are free.
func (s *scheduler) owe(search ledger.Search, try ledger.Debt) {
	if !s.Hints.Paced || !try.Cut && s.arriving.request == search.Request {
		return
	}
	if try.Cut {
		try.Effort *= cutPenalty
	}
	if d := s.Hints.Debts[search]; d != nil {
		d.Effort, d.Cut, d.Hopeless = d.Effort+try.Effort, try.Cut, try.Hopeless
	} else if try.Effort >= leastDebt {
		s.Hints.Debts[search] = new(try)
	}
}

// pardon cancels the debts of a request whose terms are new. The next tick makes up for what it has missed.
func (s *scheduler) pardon(r *ledger.Request) {
	for _, search := range [...]ledger.Search{forRoom(r.ID), forVictims(r.ID)} {
		if d := s.Hints.Debts[search]; d != nil {
			*d = ledger.Debt{Missed: d.Missed}
		}
	}
}

// resting returns the debt of a search that rests, or nil.
func (s *scheduler) resting(search ledger.Search) *ledger.Debt {
	if d := s.Hints.Debts[search]; d != nil && d.Effort > maxDebt {
		return d
	}
	return nil
}

// postpones reports whether a search rests. If so, it is made once the rest is over.
func (s *scheduler) postpones(search ledger.Search) bool {
	d := s.resting(search)
	if d != nil {
		d.Missed = true
	}
	return d != nil
}

// worthTrying reports whether to try a waiting gang now. Even one that rests starts with the release of its
// last victim or, at the head, with the change that gives its last task a seat.
func (s *scheduler) worthTrying(r *ledger.Request) bool {
	d, promised := s.resting(forRoom(r.ID)), len(r.Promises) > 0
	if d == nil || promised && s.TasksByVictor.First(r.ID) == nil {
		return true
	}
	if !promised && (s.standingFor(r) != nil || s.heads(r)) {
		switch e := s.keeps(r); {
		case e == nil:
		case slices.Max(e.Lacking) > 0:
			return false
		case !e.Tried:
			e.Tried = true
			return true
		}
	}
	d.Missed = true
	return false
}

// fillWithin is fillAll for a reader, who is spared a search that is known to be cut.
func (p *placer) fillWithin() (tasks []*ledger.Task, stuck int, cut bool) {
	if d := p.resting(forRoom(p.r.ID)); d != nil && d.Cut {
		return nil, 0, true
	}
	if tasks, stuck = p.fillAll(); p.own.cut {
		p.owe(forRoom(p.r.ID), ledger.Debt{Effort: p.own.effort, Cut: true})
	}
	return tasks, stuck, p.own.cut
}

// repay pays off a tick's share of the debts, and returns what those whose rest is over have missed.
func (s *scheduler) repay() *news {
	n, debts := &news{}, s.Hints.Debts
	for _, d := range debts {
		d.Effort -= max(tickShare/len(debts), leastShare)
	}
	for _, e := range slices.Clone(s.Hints.Earmarks) {
		if r := e.Request; s.Requests.Get(r.ID) != r || s.resting(forRoom(r.ID)) == nil {
			s.retire(e)
		}
	}
	var due []string
	maps.DeleteFunc(debts, func(search ledger.Search, d *ledger.Debt) bool {
		waits := s.Queues.Waiter(search.Request) != nil
		if waits && d.Missed && s.resting(search) == nil {
			if d.Missed = false; search.Hunt {
				note(&n.doubtful, search.Request)
			} else {
				due = append(due, search.Request)
			}
		}
		return !waits || d.Effort <= 0
	})
	slices.Sort(due)
	for _, id := range due {
		s.Queues.Nudge(id)
		s.recontest(n)
	}
	return n
}

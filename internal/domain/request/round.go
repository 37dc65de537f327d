package request

import (
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

// round serves, in turn, the waiters of one partition that some news could help.
type round struct {
	*scheduler
	partition string

	nodes   []*node.Account
	places  []string // of the nodes, while they are few
	reliefs []*queue.Relief
	anyone  bool

	// failed holds the waiters that found no room. Room only shrinks in a round; when an earmark
	// moves instead, the nodes that it leaves are contested, and get another round.
	failed   map[*queue.Waiter]bool
	suspects []*queue.Waiter // they failed, and no node may meet their constraints
	heeded   map[string]*earmark
	existing map[string]bool // the places of every node, once many waiters have failed
}

// fewNodes is how many nodes are worth testing one by one. With more, a waiter searches the index.
const fewNodes = 8

// manyNodes is how many nodes are worth summing up anew for each waiter that is served.
const manyNodes = 64

func (r *round) add(a *node.Account) {
	if a.State != node.Ready {
		return
	}
	if r.nodes = append(r.nodes, a); len(r.nodes) <= fewNodes {
		r.places = placesOf(r.places, a)
	} else {
		r.places = nil
	}
}

func (r *round) serve() {
	root := r.Queues.Book(config.Root, r.partition)
	if root.Waiters == 0 {
		return
	}
	if r.failed = r.waking.failed; r.failed == nil {
		r.failed = map[*queue.Waiter]bool{}
	}
	if r.anyone {
		r.vetSavers(root)
	}
	for _, relief := range r.reliefs {
		r.vetSavers(relief.Book)
	}
	for w := r.next(); w != nil; w = r.next() {
		// With another queue waiting, the turn may pass after any task.
		most, stored, book := 1, r.Requests.Get(w.ID), r.Queues.Book(w.Queue, w.Partition)
		if book.Alone() {
			most = MaxCount
		} else if stored.Counts() || len(stored.Affinity) > 0 || stored.Shares() {
			// Each turn of such a request goes through the tasks that it has, so its turns grow with them.
			most += min(stored.Placed, book.Tasks) / 100
		}
		if !r.advance(stored, most) {
			r.failed[w] = true
		}
	}
	for _, w := range r.suspects {
		if r.Queues.Waiter(w.ID) == w {
			r.examine(w)
		}
	}
}

// vetSavers stops queues from saving up for what is hopeless.
func (r *round) vetSavers(book *queue.Book) {
	for again := true; again; {
		again = false
		for _, w := range book.Unvetted() {
			if r.tired() {
				return
			}
			_, hopeful := r.vet(w)
			again = again || !hopeful
		}
	}
}

// advance places up to most more tasks of a stored request, and reports whether it placed any.
func (s *scheduler) advance(stored *ledger.Request, most int) bool {
	if stored.Gang && !s.worthTrying(stored) {
		return false
	}
	p := s.trial(stored)
	promised := len(stored.Promises) > 0
	if promised {
		// The proof set earmarks aside, and victims must not be stopped for nothing.
		p.noEarmarks, most = true, len(stored.Promises)
	}
	p.paced = !promised && !stored.Gang && s.arriving.request != stored.ID
	tasks := p.place(most)
	if p.r.Pending > 0 {
		p.contest()
	}
	if len(tasks) == 0 {
		if stored.Gang {
			s.owe(forRoom(stored.ID), ledger.Debt{Effort: p.own.effort, Cut: p.own.cut})
		}
		return false
	}
	if s.Put(p.r); promised {
		s.preempt(p.r)
	}
	if len(tasks) == most {
		s.Queues.Nudge(stored.ID)
	}
	return true
}

// next returns the first waiter in turn that seems to fit.
func (r *round) next() *queue.Waiter {
	r.heeded = nil
	w := r.Queues.Next(r.partition, r.openings()...)
	if w == nil {
		return nil
	}
	for _, partition := range r.partitions(r.partition) {
		if e := r.earmark(partition, w); e != nil {
			if r.heeded == nil {
				r.heeded = map[string]*earmark{}
			}
			r.heeded[partition] = e
			r.contest(e.Earmark)
		}
	}
	if r.heeded == nil {
		return w
	}
	if e := r.heeded[r.partition]; e != nil {
		book := r.Queues.Book(e.head.Queue, e.head.Partition)
		book.Expect(e.head.Cost)
		defer book.Expect(nil)
	}
	return r.Queues.Next(r.partition, r.openings()...)
}

// openings describes the waiters worth a look, given the earmarks heeded.
func (r *round) openings() (openings []queue.Opening) {
	anywhere := queue.Opening{Supply: resource.Vector{}, Free: resource.Vector{}, Accept: func(w *queue.Waiter) bool { return r.fits(w, nil) }}
	for _, partition := range r.partitions(r.partition) {
		totals := r.Fleet.Totals(partition)
		anywhere.Supply, anywhere.Free = anywhere.Supply.Max(totals.Supply), anywhere.Free.Shift(totals.Free, 1)
	}
	if r.anyone || len(r.nodes) > manyNodes {
		return []queue.Opening{anywhere}
	}
	for _, relief := range r.reliefs {
		openings = append(openings, anywhere)
		openings[len(openings)-1].Relief = relief
	}
	all := anywhere
	if anywhere.Nudged = true; r.Queues.Nudged() {
		openings = append(openings, anywhere)
	}
	if len(r.nodes) == 0 {
		return openings
	}
	if all.Supply, all.Places = nil, r.places; len(r.nodes) <= fewNodes {
		all.Accept = func(w *queue.Waiter) bool { return r.fits(w, r.nodes) }
	} else {
		// For constraints, the index may have to try every node.
		all.Accept = func(w *queue.Waiter) bool {
			if len(r.Requests.Get(w.ID).Rules) > 0 {
				return r.fits(w, r.nodes)
			}
			return r.fits(w, nil)
		}
	}
	// A few nodes each get openings of their own: what is left on two of them is no room for one task.
	room := Room{s: r.scheduler, heeded: r.heeded}
	for nodes := range slices.Chunk(r.nodes, (len(r.nodes)+fewNodes-1)/fewNodes) {
		older, younger, kept := all, all, false
		for _, a := range nodes {
			keeps := room.earmarked(a)
			older.Supply = older.Supply.Max(placement.Supply(nil, &a.Free))
			younger.Supply, kept = younger.Supply.Max(placement.Supply(nil, placement.Spare(&a.Free, keeps))), kept || len(keeps) > 0
		}
		if e := r.heeded[r.partition]; kept && e != nil {
			older.Before = e.head.Arrival
			openings = append(openings, older)
		}
		openings = append(openings, younger)
	}
	return openings
}

// exists reports false if it can tell cheaply that no node has any of the places to which a request is tied.
func (r *round) exists(request *ledger.Request) bool {
	const manyFailed = 32
	if len(r.failed) < manyFailed {
		return true
	}
	ties := r.ties(request)
	if len(ties) > 0 && r.existing == nil {
		r.existing = map[string]bool{}
		for n := range r.Nodes.After("") {
			for _, place := range placesOf(nil, r.Fleet.Account(n.ID)) {
				r.existing[place] = true
			}
		}
	}
	return len(ties) == 0 || slices.ContainsFunc(ties, func(place string) bool { return r.existing[place] })
}

// fits reports whether some task of a waiter has room on one of these nodes or, with none, anywhere.
// It runs while the line is being searched, and so must not change the ledger.
func (r *round) fits(w *queue.Waiter, nodes []*node.Account) bool {
	if r.failed[w] || r.tired() {
		return false
	}
	p := r.placer(r.Requests.Get(w.ID))
	for partition, e := range r.heeded {
		if r.binds(e.head, w) {
			p.room.heed(partition, e)
		}
	}
	fits := (nodes != nil || r.exists(p.r)) && slices.ContainsFunc(p.r.Members, func(m ledger.Member) bool {
		q := p.query(&m)
		if nodes == nil {
			_, found := r.Fleet.Search(q).Next()
			return found
		}
		admits := r.Fleet.Admitter(q)
		return slices.ContainsFunc(nodes, func(a *node.Account) bool { return admits(a.ID) && q.Fits(a) })
	})
	if !fits && (nodes == nil || !r.Queues.Nudged() && len(r.reliefs) == 0) {
		r.failed[w] = true
	}
	if !fits {
		if r.noteUnwelcome(p.r); len(p.r.Rules) > 0 && !w.Examined() {
			r.suspects = append(r.suspects, w)
		}
	}
	return fits
}

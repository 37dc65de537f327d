package queue

import (
	"cmp"

	"github.com/tidwall/btree"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/index"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
)

// Rank is the importance of work within its queue.
type Rank struct {
	Priority      int32 `json:"priority,omitzero"` // larger goes first
	Opportunistic bool  `json:"opportunistic,omitzero"`
}

// Compare puts the more important rank first.
func (r Rank) Compare(other Rank) int { return cmp.Compare(other.level(), r.level()) }

// level is larger for the more important rank.
func (r Rank) level() resource.Amount {
	if r.Opportunistic {
		return resource.Amount(r.Priority) - 1<<32
	}
	return resource.Amount(r.Priority)
}

// Waiter is a request with tasks still to place.
type Waiter struct {
	Rank
	ID               string
	Queue, Partition string
	Arrival          int64           // orders requests by age; above 0
	Need             resource.Vector // of its smallest task, as placement.Supply lays it out
	Cost             resource.Vector // the least that a placement adds to the queue's usage
	Promised         bool            // victims are making room for it
	// Shape is equal only for waiters that would be placed or refused alike.
	Shape   string
	Watches []constraint.Watch

	shape *shape
}

func (w *Waiter) compare(other *Waiter) int {
	return cmp.Or(w.Compare(other.Rank), cmp.Compare(w.Arrival, other.Arrival))
}

// shape is the waiters of one leaf that differ only in age. Only the oldest is in the line,
// so a search pays once for a shape however many wait.
type shape struct {
	book    *Book
	waiters *btree.BTreeG[*Waiter]
	item    index.Item[*shape]
	first   *Waiter
	ties    []tie
	vetted  int // the value of doubts at which it was last found to have hope
	// examined is set once it is known whether any node could take the shape.
	examined bool
	barred   bool // it is dormant only while other tasks stay where they are
}

// tie is a shape's entry in the line of one place.
type tie struct {
	place string
	item  index.Item[*shape]
}

// The bits of a shape's mask. A search can only ask for bits that are set, so some are the opposites of others.
const (
	hopeful uint64 = 1 << iota // might fit if nodes emptied
	parked                     // releases cannot make room for it in its own partition
	dormant                    // no node could take it, even empty, or it is barred
	roaming                    // tied to no place
	nudged                     // something other than free room has changed in its favour

	hopes = hopeful | parked | dormant
)

// The line searches for large vectors, so after the rank it holds the negatives of what it wants small:
// the arrival, the summary of the need, and then each resource's need and cost side by side.
const (
	rankSlot = iota
	arrivalSlot
	summarySlot
	scalarSlot = summarySlot + placement.Summary
)

func (w *Waiter) vector(v resource.Vector) resource.Vector {
	v = append(v, w.level(), resource.Amount(-w.Arrival))
	for _, amount := range w.Need[:placement.Summary] {
		v = append(v, -amount)
	}
	for slot := range max(len(w.Need)-placement.Summary, len(w.Cost)) {
		v = append(v, -w.Need.At(placement.Summary+slot), -w.Cost.At(slot))
	}
	return v
}

func newLine() *index.Tree[*shape] {
	return index.New(func(a, b *shape) int { return a.first.compare(b.first) })
}

// Waiting is the number of waiters.
func (qs *Queues) Waiting() int { return len(qs.waiters) }

// Waiter returns a waiter, or nil.
func (qs *Queues) Waiter(id string) *Waiter { return qs.waiters[id] }

// Add puts a waiter in line.
func (qs *Queues) Add(w *Waiter) {
	b := qs.Book(w.Queue, w.Partition)
	if b.line == nil {
		b.shapes, b.line, b.dormant, b.local = map[string]*shape{}, newLine(), newLine(), map[string]*index.Tree[*shape]{}
	}
	s := b.shapes[w.Shape]
	if s == nil {
		older := func(a, b *Waiter) bool { return a.Arrival < b.Arrival }
		s = &shape{book: b, waiters: btree.NewBTreeGOptions(older, btree.Options{NoLocks: true})}
		s.item.Value, s.item.Mask, b.shapes[w.Shape] = s, hopeful, s
		b.MayCost(w.Cost)
		for _, watch := range w.Watches {
			if qs.watching[watch] == nil {
				qs.watching[watch] = map[*shape]bool{}
			}
			qs.watching[watch][s] = true
		}
	} else {
		w.Shape, w.Need, w.Cost = s.first.Shape, s.first.Need, s.first.Cost
	}
	w.shape, qs.waiters[w.ID] = s, w
	s.waiters.Set(w)
	s.relink(s.item.Mask)
	for ; b != nil; b = b.parent {
		b.Waiters++
	}
}

// Remove takes a waiter out of line.
func (qs *Queues) Remove(id string) {
	w := qs.waiters[id]
	s := w.shape
	delete(qs.waiters, id)
	s.waiters.Delete(w)
	if s.relink(s.item.Mask); s.first == nil {
		delete(s.book.shapes, w.Shape)
		for _, watch := range w.Watches {
			if delete(qs.watching[watch], s); len(qs.watching[watch]) == 0 {
				delete(qs.watching, watch)
			}
		}
	}
	for b := s.book; b != nil; b = b.parent {
		b.Waiters--
	}
}

// relink puts the shape where its oldest waiter belongs, with this hope and nudge.
func (s *shape) relink(mask uint64) {
	if mask &= hopes | nudged; len(s.ties) == 0 {
		mask |= roaming
	}
	first, _ := s.waiters.Min()
	if first == s.first && mask == s.item.Mask {
		return
	}
	if b := s.book; (mask^s.item.Mask)&hopeful != 0 && !b.stirred {
		b.stirred, b.queues.stirred = true, append(b.queues.stirred, b)
	}
	s.unlink()
	if s.first, s.item.Mask = first, mask; first == nil {
		return
	}
	s.item.Vector = first.vector(s.item.Vector[:0])
	if mask&dormant != 0 {
		s.book.dormant.Insert(&s.item)
		return
	}
	s.book.line.Insert(&s.item)
	for i := range s.ties {
		t := &s.ties[i]
		if s.book.local[t.place] == nil {
			s.book.local[t.place] = newLine()
		}
		t.item.Value, t.item.Vector, t.item.Mask = s, s.item.Vector, mask
		s.book.local[t.place].Insert(&t.item)
	}
}

func (s *shape) unlink() {
	for b := s.book; b != nil; b = b.parent {
		b.led = false
	}
	if s.first == nil {
		return
	}
	if s.item.Mask&dormant != 0 {
		s.book.dormant.Delete(&s.item)
		s.first = nil
		return
	}
	s.book.line.Delete(&s.item)
	for i := range s.ties {
		line := s.book.local[s.ties[i].place]
		if line.Delete(&s.ties[i].item); line.Most() == nil {
			delete(s.book.local, s.ties[i].place)
		}
	}
	s.first = nil
}

// Tie says that a waiter's shape can only go to nodes that have one of some places: an id, a hostname,
// a rack or any other value. Room on other nodes then costs it nothing.
func (w *Waiter) Tie(places resource.Set) {
	if s := w.shape; len(s.ties) == 0 && len(places) > 0 {
		s.unlink()
		for _, place := range places {
			s.ties = append(s.ties, tie{place: place})
		}
		s.relink(s.item.Mask)
	}
}

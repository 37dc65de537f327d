// Package queue keeps each queue's usage and waiters, and says whose turn it is.
package queue

import (
	"math"
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/index"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
)

// Queues is the books of every queue in every partition. All of it derives from the ledger's records.
type Queues struct {
	fleet    *placement.Fleet
	config   *config.Config
	books    map[bookKey]*Book
	limits   map[string]map[string]config.Limits // by partition, then queue; worked out on demand
	version  int                                 // of the config and the fleet's capacity
	waiters  map[string]*Waiter
	watching map[constraint.Watch]map[*shape]bool
	nudged   []*shape
	stirred  []*Book           // leaves in which a shape has gained or lost hope
	doubts   int               // how often vetted waiters may have lost hope
	unparked []resource.Vector // supplies that could hold no shape that is now parked
	bounds   resource.Vector   // scratch for nextInLine
}

type bookKey struct{ queue, partition string }

// Book is one queue in one partition. Its totals include its descendants'.
type Book struct {
	Queue, Partition string
	Used             resource.Vector
	Tasks, Waiters   int

	queues   *Queues
	parent   *Book
	children []*Book
	ranks    map[Rank]int // live tasks of each rank

	expected resource.Vector // counts as used when queues are compared

	shapes  map[string]*shape // only a leaf has waiters
	line    *index.Tree[*shape]
	dormant *index.Tree[*shape]            // kept out of the line, whose bounds they would blunt
	local   map[string]*index.Tree[*shape] // by place, the shapes that are tied to it
	largest resource.Vector                // no waiter here or beneath ever cost more
	stirred bool

	// The rest is cached: the limits until version changes, the shares also until Used does, and the lead
	// also until a line does.
	version             int
	weight              float64
	guaranteed, maximum resource.Vector
	capped              bool // this queue has a maximum
	limited             bool // it or an ancestor has one
	weighed, led        bool
	leader              *Waiter
	ofGuarantee, ofAll  resource.Shares
}

// unlimited is the maximum of a resource that has none. Usage is checked against it too, so it cannot overflow.
const unlimited = resource.Amount(math.MaxInt64)

// New returns empty books.
func New(fleet *placement.Fleet, settings *config.Config) *Queues {
	qs := &Queues{fleet: fleet, books: map[bookKey]*Book{}, waiters: map[string]*Waiter{}, watching: map[constraint.Watch]map[*shape]bool{}}
	qs.Configure(settings)
	return qs
}

// Configure must follow any change to the config or to a node.
func (qs *Queues) Configure(settings *config.Config) {
	qs.config, qs.limits = settings, nil
	qs.version++
	qs.Doubt()
}

// Book returns the book of a queue in a partition.
func (qs *Queues) Book(queue, partition string) *Book {
	b := qs.books[bookKey{queue, partition}]
	if b == nil {
		b = &Book{Queue: queue, Partition: partition, queues: qs, ranks: map[Rank]int{}}
		qs.books[bookKey{queue, partition}] = b
		if queue != config.Root {
			b.parent = qs.Book(config.ParentOf(queue), partition)
			b.parent.children = append(b.parent.children, b)
		}
	}
	return b
}

// Busy lists the books that hold tasks or waiters of their own, in no particular order.
func (qs *Queues) Busy() (books []*Book) {
	for _, b := range qs.books {
		if b.Tasks+b.Waiters > 0 && !slices.ContainsFunc(b.children, func(child *Book) bool { return child.Tasks+child.Waiters > 0 }) {
			books = append(books, b)
		}
	}
	return books
}

// Charge books a task when sign is 1, and takes it off when sign is -1.
func (b *Book) Charge(cost resource.Vector, rank Rank, sign int) {
	for ; b != nil; b = b.parent {
		b.Used, b.weighed, b.led = b.Used.Shift(cost, resource.Amount(sign)), false, false
		b.Tasks += sign
		if b.ranks[rank] += sign; b.ranks[rank] == 0 {
			delete(b.ranks, rank)
		}
	}
}

// HasTask reports whether some live task has a rank that matches.
func (b *Book) HasTask(match func(Rank) bool) bool {
	for rank := range b.ranks {
		if match(rank) {
			return true
		}
	}
	return false
}

// Limits returns the queue's quota as amounts.
func (b *Book) Limits() config.Limits {
	qs := b.queues
	if qs.limits[b.Partition] == nil {
		if qs.limits == nil {
			qs.limits = map[string]map[string]config.Limits{}
		}
		qs.limits[b.Partition] = qs.config.Limits(b.Partition, qs.fleet.Registry.Amounts(qs.fleet.Totals(b.Partition).Capacity))
	}
	return qs.limits[b.Partition][b.Queue]
}

func (b *Book) fresh() *Book {
	if b.version != b.queues.version {
		b.refresh()
	}
	return b
}

func (b *Book) refresh() {
	qs, limits := b.queues, b.Limits()
	b.version, b.weighed, b.led, b.weight = qs.version, false, false, 1
	if queue := qs.config.Queue(b.Queue); queue != nil {
		b.weight = float64(queue.Weight) / float64(resource.One)
	}
	b.guaranteed, b.maximum = qs.fleet.Registry.Vector(limits.Guaranteed), qs.fleet.Registry.Vector(limits.Maximum)
	for slot := range b.maximum {
		if _, ok := limits.Maximum.Lookup(qs.fleet.Registry.Name(slot)); !ok {
			b.maximum[slot] = unlimited
		}
	}
	b.capped = len(limits.Maximum) > 0
	b.limited = b.capped || b.parent != nil && b.parent.fresh().limited
}

func (b *Book) most(slot int) resource.Amount {
	if maximum := b.fresh().maximum; slot < len(maximum) {
		return maximum[slot]
	}
	return unlimited
}

// headroom is how much more of a resource the queue may use.
func (b *Book) headroom(slot int) resource.Amount {
	room := unlimited
	for ; b != nil; b = b.parent {
		room = min(room, b.most(slot)-b.Used.At(slot))
	}
	return max(room, 0)
}

// Exceeded is the reason that a queue is at its maximum.
const Exceeded placement.Code = "queue_maximum"

// Allows reports whether the queue may use this much more.
func (b *Book) Allows(cost resource.Vector) bool {
	for slot, amount := range cost {
		if amount > 0 && amount > b.headroom(slot) {
			return false
		}
	}
	return true
}

// Eases reports whether the end of a task of another queue, or of this one, would lessen the amount by
// which cost passes a maximum.
func (b *Book) Eases(cost resource.Vector, other *Book, held resource.Vector) bool {
	for ; b != nil; b = b.parent {
		for slot, amount := range cost {
			if amount > 0 && held.At(slot) > 0 && amount > b.most(slot)-b.Used.At(slot) && other.within(b) {
				return true
			}
		}
	}
	return false
}

// Over reports whether the queue is past a maximum in one of the resources of cost.
func (b *Book) Over(cost resource.Vector) bool {
	for ; b != nil; b = b.parent {
		for slot, amount := range cost {
			if amount > 0 && b.Used.At(slot) > b.most(slot) {
				return true
			}
		}
	}
	return false
}

// Explain says which maximums a cost would pass, and whether it would even in an empty queue.
func (b *Book) Explain(cost resource.Vector) (reasons []placement.Reason, never bool) {
	registry := b.queues.fleet.Registry
	for ; b != nil; b = b.parent {
		for _, s := range registry.Amounts(cost) {
			slot, _ := registry.Slot(s.Name)
			if most := b.most(slot); s.Amount > most-b.Used.At(slot) {
				reason := placement.Refuse(Exceeded, "the queue %s may use %s %s, and %s more would pass that", b.Queue, most, s.Name, s.Amount).Reasons[0]
				reason.Resource = s.Name
				reasons, never = append(reasons, reason), never || s.Amount > most
			}
		}
	}
	return reasons, never
}

// Limited returns the highest queue at or above this one that has a maximum, or nil.
// Only beneath it can a release here lift a limit.
func (b *Book) Limited() (highest *Book) {
	for ; b != nil && b.fresh().limited; b = b.parent {
		highest = b
	}
	return highest
}

func (b *Book) within(ancestor *Book) bool {
	for ; b != nil; b = b.parent {
		if b == ancestor {
			return true
		}
	}
	return false
}

package request

import (
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Limits on the effort of one request, and of one batch, in looks at a node, since every other call waits for it.
// Ten million take about a second.
const (
	terseEffort = 4_000_000
	maxEffort   = 24_000_000
)

// taskEffort is what it costs a trial to put or delete a task, and to undo that.
const taskEffort = 100

// MaxWeight limits the bytes that the tasks of one request, or of one batch, repeat from their terms.
const MaxWeight = 64 << 20

// What a name and a volume weigh beyond their text.
const (
	nameWeight   = 64
	volumeWeight = 256
)

// weight is about what n tasks of a request add to the store through the parts that a caller can multiply.
// For a request with several members it is of them all.
func weight(terms *ledger.Terms, n int) (total int) {
	for i := range terms.Members {
		m, each := &terms.Members[i], 0
		amounts := func(amounts resource.Amounts) {
			for _, s := range amounts {
				if !resource.BuiltIn(s.Name) {
					each += nameWeight + len(s.Name)
				}
			}
		}
		amounts(m.Resources)
		for _, tag := range terms.Tags {
			each += nameWeight + len(tag)
		}
		for _, port := range m.Ports {
			each += nameWeight + len(port.Name)
		}
		for _, volume := range m.Volumes {
			each += volumeWeight + len(volume.Path)
		}
		for _, region := range m.Shared {
			each += nameWeight + len(region.Name)
			amounts(region.Resources)
		}
		if len(terms.Members) > 1 {
			n = m.Count
		}
		total += n * each
	}
	return total
}

func checkWeight(terms *ledger.Terms, n int) error {
	if total := weight(terms, n); total > MaxWeight {
		return problem.At(problem.Invalid, "count", "too_many",
			"the ports, volumes, tags and other names of so many tasks come to %d MiB; the limit is %d, so ask for fewer at a time", (total-1)>>20+1, MaxWeight>>20)
	}
	return nil
}

var errTooCostly = problem.At(problem.Invalid, "count", "too_costly",
	"placing so many tasks under these constraints takes too much searching; ask for fewer at a time")

// allowance is the searching that a new or amended request has had, or else one trial of a waiter.
// That of other waiters which it stirs up is not held against it.
type allowance struct {
	request string
	effort  int
	cut     bool // a search was denied, so all that follows from the request must be undone
}

func (p *placer) allowance() *allowance {
	if p.arriving.request == p.r.ID {
		return &p.arriving
	}
	return &p.own
}

// cut reports whether the placer was denied a search.
func (p *placer) cut() bool { return p.allowance().cut }

// maySearch reports false once the allowance is used up. A waiter that can be split is paced instead.
func (p *placer) maySearch() bool {
	a := p.allowance()
	a.cut = a.effort > maxEffort && (a != &p.own || p.r.Gang || p.hunting)
	return !a.cut
}

// spend counts work that the fleet's own searches do not.
func (p *placer) spend(effort int) {
	p.Fleet.Effort += effort
	p.allowance().effort += effort
}

// next is the search's Next, unless the allowance is used up.
func (p *placer) next(search *placement.Search) (placement.Choice, bool) {
	if !p.maySearch() {
		return placement.Choice{}, false
	}
	before := p.Fleet.Effort
	choice, found := search.Next()
	p.allowance().effort += p.Fleet.Effort - before
	return choice, found
}

// Meter follows a command that submits many requests.
type Meter struct {
	tx                  *ledger.Tx
	start, mark, weight int
}

// Measure starts a meter.
func Measure(tx *ledger.Tx) *Meter { return &Meter{tx: tx, start: tx.Fleet.Effort, mark: tx.Mark()} }

func (m *Meter) effort() int { return m.tx.Fleet.Effort - m.start }

// Spent reports whether the command has searched or stored as much as one may. What it has seen must not be undone.
func (m *Meter) Spent() bool {
	for _, change := range m.tx.Changes()[m.mark:] {
		if r, ok := change.New.(*ledger.Request); ok {
			placed := r.Placed
			if old, ok := change.Old.(*ledger.Request); ok {
				placed -= old.Placed
			}
			if placed > 0 {
				m.weight += weight(&r.Terms, placed)
			}
		}
	}
	m.mark = m.tx.Mark()
	return m.effort() > maxEffort || m.weight > MaxWeight
}

package placement

import (
	"slices"
	"strconv"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/index"
)

// A sieve is the part of a query that amounts cannot express: its constraints and static ports.
// Once searches have stepped over a fleet's worth of nodes for one sieve, it earns a bit in the index,
// and later searches skip those nodes wholesale. Sieves change how fast a search is, never its result.
type sieve struct {
	filter  constraint.Filter
	ports   []int64
	skipped int
	bit     uint64 // 0 until earned
}

func (s *sieve) passes(m *member) bool {
	return s.filter.Failing(&m.Location) == nil && !slices.ContainsFunc(s.ports, func(port int64) bool { return !m.Free.Ports.Has(port) })
}

const (
	maxSieves = 4096
	// fewSkips is how many nodes a search steps over before it is worth looking for a sieve.
	fewSkips = 8
)

type sieves struct {
	byKey   map[string]*sieve
	earned  [64]*sieve
	next    int    // the bit to hand out next; the oldest is reused
	onPorts uint64 // bits that a port claim can change
}

// find returns the sieve for a search, or nil if it has nothing to sieve by.
func (ss *sieves) find(filter constraint.Filter, demand *Demand) *sieve {
	snapshot, key := filter.Snapshot()
	var ports []int64
	for _, port := range demand.Ports {
		if port.Number != 0 {
			ports, key = append(ports, port.Number), key+","+strconv.FormatInt(port.Number, 10)
		}
	}
	if key == "" {
		return nil
	}
	if ss.byKey[key] == nil {
		if len(ss.byKey)%maxSieves == 0 {
			*ss = sieves{byKey: map[string]*sieve{}}
		}
		ss.byKey[key] = &sieve{filter: snapshot, ports: ports}
	}
	return ss.byKey[key]
}

// mask returns a member's mask with the given bits worked out afresh.
func (ss *sieves) mask(m *member, bits uint64) uint64 {
	mask := m.item.Mask &^ bits
	for _, s := range ss.earned {
		if s != nil && s.bit&bits != 0 && s.passes(m) {
			mask |= s.bit
		}
	}
	return mask
}

// sift makes a search accept what accept does, through a sieve once it has begun to step over nodes.
// The function returned must be called when the search is over.
func (f *Fleet) sift(search *index.Search[*member], filter constraint.Filter, demand *Demand, effort int, accept func(*member) bool) (done func()) {
	var s *sieve
	skipped := 0
	search.Accept = func(m *member) bool {
		if accept(m) {
			return true
		}
		if skipped++; skipped == fewSkips {
			if s = f.sieves.find(filter, demand); s != nil {
				search.Mask = s.bit
			}
		}
		return false
	}
	return func() {
		if f.Effort += skipped * effort; s != nil && s.bit == 0 {
			if s.skipped += skipped; s.skipped >= len(f.byID) {
				f.earn(s)
			}
		}
	}
}

func (f *Fleet) earn(s *sieve) {
	ss := &f.sieves
	if old := ss.earned[ss.next]; old != nil {
		old.bit, old.skipped = 0, 0
	}
	s.bit = 1 << ss.next
	ss.earned[ss.next], ss.next = s, (ss.next+1)%len(ss.earned)
	if ss.onPorts &^= s.bit; len(s.ports) > 0 {
		ss.onPorts |= s.bit
	}
	for _, p := range f.partitions {
		for _, m := range p.members {
			if m.item.Mask &^= s.bit; s.passes(m) {
				m.item.Mask |= s.bit
			}
		}
		p.open.Remask()
	}
	f.Effort += len(f.byID) * s.filter.Effort()
}

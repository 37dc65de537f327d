package request

import (
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
)

// maxUnwelcome limits the waiters that one tick examines. Those that it bars make way for the rest.
const maxUnwelcome = 1024

// noteUnwelcome notes a waiter that found no place, if where other tasks are could be the cause.
func (s *scheduler) noteUnwelcome(r *ledger.Request) {
	if len(s.Hints.Unwelcome) < maxUnwelcome && (len(r.Affinity) > 0 || r.Counts()) {
		note(&s.Hints.Unwelcome, r.ID)
	}
}

// bar takes the waiters that no node would let in out of the line, so that releases do not try them one by one.
// Only a tick does this, since what another command learns may rest on changes that are then undone.
func (s *scheduler) bar() {
	start := s.Fleet.Effort
	for _, id := range slices.Sorted(maps.Keys(s.Hints.Unwelcome)) {
		if s.Fleet.Effort-start > tickShare {
			return
		}
		delete(s.Hints.Unwelcome, id)
		if w := s.Queues.Waiter(id); w != nil && !w.Promised && !s.placer(s.Requests.Get(id)).welcomeAnywhere() {
			w.Bar()
		}
	}
}

// welcomeAnywhere reports whether some node meets the request's constraints and affinity, whatever its state and room.
func (p *placer) welcomeAnywhere() bool {
	filter, reach := constraint.Loosest(p.r.Rules, p.peers, true), p.reach()
	effort := filter.Effort() + constraint.Effort(p.r.Affinity)
	for n := range p.Nodes.After("") {
		p.Fleet.Effort += effort
		if slices.Contains(reach, n.Partition) && filter.Failing(&n.Location) == nil && p.Tags.Allow(p.r.Affinity, n.ID, &n.Location) {
			return true
		}
	}
	return false
}

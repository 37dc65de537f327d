package request

import (
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

const (
	// maxTies limits the places whose lines one waiter joins. With more, it is offered every node.
	maxTies = 16
	// maxScans limits how often one command goes through the fleet to learn that a waiter is hopeless.
	maxScans = 128
)

// file tells the queues what they cannot know of a request, and returns its waiter, if it waits.
func (s *scheduler) file(id string) *queue.Waiter {
	w := s.Queues.Waiter(id)
	if w == nil {
		return nil
	}
	r := s.Requests.Get(id)
	if places := s.ties(r); len(places) > 0 && len(places) <= maxTies {
		w.Tie(resource.NewSet(places...))
	}
	var regions resource.Vector
	for _, m := range r.Members {
		for _, region := range m.Shared {
			regions = regions.Shift(s.Fleet.Registry.Vector(region.Resources), resource.Amount(m.Count))
		}
	}
	if regions != nil {
		s.Queues.Book(w.Queue, w.Partition).MayCost(regions.Shift(w.Cost, 1))
	}
	return w
}

// ties lists places of which every node that could take a task of the request has one, if there are such.
func (s *scheduler) ties(r *ledger.Request) []string {
	switch pinned := volumeNode(s.Ledger, r.Members...); {
	case r.Node != "":
		return []string{r.Node}
	case pinned != "" && len(r.Members) == 1:
		return []string{pinned}
	case pinned == "" && r.Locality != nil && !r.Locality.Relax:
		return slices.Concat(names(r.Locality.Hosts), names(r.Locality.Racks))
	}
	for _, rule := range r.Rules {
		if values := rule.Values(); values != nil {
			return values
		}
	}
	return nil
}

// placesOf appends all that a request could be tied to on a node.
func placesOf(places []string, a *node.Account) []string {
	l := &a.Location
	places = append(places, a.ID, l.Hostname, l.Rack, l.Zone, l.Region)
	for _, attribute := range l.Attributes {
		places = append(places, attribute.Value)
	}
	return places
}

// vet reports whether a waiter has hope, and parks one that has none.
func (s *scheduler) vet(w *queue.Waiter) (keeps *ledger.Earmark, hopeful bool) {
	if s.examine(w) {
		if s.scans >= maxScans {
			return &ledger.Earmark{}, true
		}
		if keeps = s.keeps(s.Requests.Get(w.ID)); keeps != nil {
			w.Vet()
			return keeps, true
		}
		s.scans++
	}
	if w.Park(); s.dry {
		s.parked = append(s.parked, w.ID)
	}
	return nil, false
}

// examine makes a waiter dormant, and returns false, if it learns that no node meets its constraints.
func (s *scheduler) examine(w *queue.Waiter) bool {
	r := s.Requests.Get(w.ID)
	if w.Examined() || len(r.Rules) == 0 {
		return true
	}
	text := []byte(r.Partition)
	for _, rule := range r.Rules {
		text = rule.AppendKey(text)
	}
	key := string(text)
	met, known := s.met[key]
	if !known {
		if s.scans >= maxScans {
			return true
		}
		if s.met == nil {
			s.met = map[string]bool{}
		}
		met = s.Fleet.Holder(&placement.Query{Partitions: s.partitions(r.Partition), Rules: r.Rules})(&placement.Demand{}, 1)
		if s.met[key] = met; !met {
			s.scans++
		}
	}
	w.Found(met)
	return met
}

// rouse wakes the dormant waiters whose constraints a changed node may meet.
func (s *scheduler) rouse(described map[string]bool) {
	if len(described) > 0 {
		s.met = nil
	}
	if len(described) > manyNodes {
		s.Queues.Rouse(nil, nil)
		return
	}
	var nodes []*node.Account
	var supply resource.Vector
	for id := range described {
		if a := s.Fleet.Account(id); a != nil {
			nodes, supply = append(nodes, a), supply.Max(placement.Supply(nil, &a.Empty))
		}
	}
	if len(nodes) > 0 {
		s.Queues.Rouse(supply, func(w *queue.Waiter) bool {
			filter := constraint.Loosest(s.Requests.Get(w.ID).Rules, nil, true)
			return slices.ContainsFunc(nodes, func(a *node.Account) bool { return filter.Failing(&a.Location) == nil })
		})
	}
}

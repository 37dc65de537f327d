package request

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
)

// Affinity is the reason that other work rules a node out.
const Affinity placement.Code = "affinity"

// partitions lists where work of a partition may go, in order.
func (s *scheduler) partitions(own string) []string {
	if own != "" {
		return []string{own}
	}
	return append([]string{""}, s.Config.Lenders()...)
}

// reach lists where the request's tasks may go, in order.
func (p *placer) reach() []string {
	if p.r.NoBorrow {
		return []string{p.r.Partition}
	}
	return p.partitions(p.r.Partition)
}

func (p *placer) query(m *ledger.Member) *placement.Query { return p.queryOn("", m) }

// queryOn asks for one node, or with "" for any.
func (p *placer) queryOn(id string, m *ledger.Member) *placement.Query {
	r := p.r
	q := &placement.Query{
		Demand: m.Demand(p.Fleet.Registry), Policy: cmp.Or(r.Policy, p.Config.Document.Policy),
		Partitions: p.reach(), Tiers: p.tiers(m), Rules: r.Rules, Peers: p.peers,
	}
	p.room.Bind(q)
	if len(r.Affinity) > 0 {
		q.Lifts = lifts(r)
		q.BarEffort = constraint.Effort(r.Affinity)
		q.Bar = func(a *node.Account) (bar placement.Bar) {
			if !p.Tags.Allow(r.Affinity, a.ID, &a.Location) {
				bar = placement.Bar{Code: Affinity, Message: "ruled out by the request's affinity"}
			}
			return bar
		}
	}
	if len(m.Shared) > 0 {
		for _, region := range m.Shared {
			q.Demand.Scalars = q.Demand.Scalars.Shift(p.Fleet.Registry.Vector(region.Resources), 1)
		}
		q.Credit = map[string]resource.Vector{}
		regions := p.regions
		if id != "" {
			regions = map[string][]string{id: nil}
		}
		for id := range regions {
			if credit := p.credit(m, id); credit != nil {
				q.Credit[id] = credit
			}
		}
	}
	p.narrow(q, id)
	return q
}

// lifts reports whether a task of the request can satisfy its affinity for the next.
func lifts(r *ledger.Request) bool {
	return slices.ContainsFunc(constraint.Watches(r.Affinity), func(w constraint.Watch) bool {
		return w.Rise && slices.Contains(r.Tags, w.Tag)
	})
}

// narrow leaves a query only one node, under the name of the first tier that has it. With "" it does nothing.
func (p *placer) narrow(q *placement.Query, id string) {
	if id == "" {
		return
	}
	tiers := q.Tiers
	if tiers == nil {
		tiers = []placement.Tier{{Others: true}}
	}
	q.Tiers = []placement.Tier{{}}
	for i := range tiers {
		if p.Fleet.Admitter(&placement.Query{Partitions: q.Partitions, Tiers: tiers[i : i+1]})(id) {
			q.Tiers[0] = placement.Tier{Name: tiers[i].Name, Nodes: []string{id}}
			return
		}
	}
}

// credit sums the member's regions that are already charged on a node.
func (p *placer) credit(m *ledger.Member, id string) (credit resource.Vector) {
	for _, region := range m.Shared {
		if slices.Contains(p.regions[id], region.Name) {
			credit = credit.Shift(p.Fleet.Registry.Vector(region.Resources), 1)
		}
	}
	return credit
}

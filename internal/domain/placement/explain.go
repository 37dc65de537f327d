package placement

import (
	"fmt"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/spec"
)

// Explain says why a search finds nothing. It may look at every node, so it is for refusals only.
func (f *Fleet) Explain(q *Query) *Refusal {
	e := explainer{
		query:    q,
		tally:    NewTally(f.Registry),
		bars:     NewBars(constraint.Loosest(q.Rules, q.Peers, true)),
		peerless: constraint.Loosest(q.Rules, nil, true),
		foreign:  Bar{Partition, fmt.Sprintf("not in the partition %q", q.Partitions[0])},
		never:    true,
	}
	if q.Partitions[0] == "" {
		e.foreign.Message = "in an exclusive partition"
	}
	// Work that is tied to one node is not helped by hearing about the others.
	if tiers := q.tiers(); len(tiers) == 1 && len(tiers[0].Nodes) == 1 && len(tiers[0].Hosts)+len(tiers[0].Racks) == 0 {
		m := f.byID[tiers[0].Nodes[0]]
		if m == nil {
			return Never(NoNodes, "there is no node %q", tiers[0].Nodes[0])
		}
		e.add(m)
	} else {
		e.addAll(f)
	}
	if f.Effort += e.looks * q.effort(e.peerless); e.tally.nodes == 0 {
		return Never(NoNodes, "the cluster has no nodes")
	}
	refusal := e.tally.Refusal("nodes")
	refusal.Never = e.never
	return refusal
}

type explainer struct {
	query    *Query
	tally    *Tally
	bars     Bars
	peerless constraint.Filter
	foreign  Bar
	never    bool
	looks    int // at single nodes
}

func (e *explainer) addAll(f *Fleet) {
	for _, name := range e.query.Partitions {
		if p := f.partitions[name]; p != nil && e.query.sweeps(p) {
			e.sweep(p)
		} else if p != nil {
			for _, m := range p.members {
				e.add(m)
			}
		}
	}
	// A node of another partition can be the nearest only if the query's own have none.
	if own := e.tally.nodes; own > 0 {
		e.tally.nodes = len(f.byID)
		e.tally.count(miss{code: e.foreign.Code, detail: e.foreign.Message}, len(f.byID)-own)
		return
	}
	for _, m := range f.byID {
		e.add(m)
	}
}

func (e *explainer) add(m *member) {
	e.looks++
	q := e.query
	c := candidate{node: m.ID, demand: &q.Demand, room: q.credited(m.Account)}
	switch {
	case !slices.Contains(q.Partitions, m.Partition):
		c.bar = e.foreign
	case q.Tiers != nil && !q.inTiers(m.Node):
		c.bar = Bar{Locality, "not among the required hosts and racks"}
	default:
		c.bar = e.bar(m)
		if !q.Demand.Fits(&m.Empty) {
			c.distance = tooSmall
		} else if e.never && e.peerless.Failing(&m.Location) == nil {
			e.never = false
		}
	}
	e.tally.add(c)
}

func (e *explainer) bar(m *member) Bar {
	q := e.query
	bar := e.bars.At(&m.Location)
	if bar.Code == "" && !m.open {
		bar = closed(m.Account)
	}
	if bar.Code == "" && q.Bar != nil {
		bar = q.Bar(m.Account)
	}
	if bar.Code == "" && q.Kept != nil && q.Demand.Fits(q.credited(m.Account)) {
		bar = Bar{Earmarked, "the free room is kept for a request that is ahead"}
	}
	return bar
}

// Holder returns a test of whether the nodes that meet a query's partitions, tiers and rules might hold so many
// tasks, if they were empty. However many demands are tested, it tries the rules on each node once.
func (f *Fleet) Holder(q *Query) func(d *Demand, tasks int) bool {
	peerless := constraint.Loosest(q.Rules, nil, true)
	effort := peerless.Effort()
	var untried [][]*member
	for _, name := range q.Partitions {
		if p := f.partitions[name]; p != nil {
			untried = append(untried, p.members)
		}
	}
	var met []*member
	return func(d *Demand, tasks int) bool {
		for i := 0; i < len(met) && tasks > 0; i++ {
			if f.Effort++; d.Fits(&met[i].Empty) {
				tasks -= d.times(&met[i].Empty, tasks)
				// What holds one demand is likely to hold the next.
				met[i], met[i/2] = met[i/2], met[i]
			}
		}
		for i := range untried {
			for ; len(untried[i]) > 0 && tasks > 0; untried[i] = untried[i][1:] {
				f.Effort += effort
				if m := untried[i][0]; q.inTiers(m.Node) && peerless.Failing(&m.Location) == nil {
					if met = append(met, m); d.Fits(&m.Empty) {
						tasks -= d.times(&m.Empty, tasks)
					}
				}
			}
		}
		return tasks <= 0
	}
}

// times bounds how often a demand that fits a room fits it, up to most.
func (d *Demand) times(room *node.Room, most int) int {
	for slot, wanted := range d.Scalars {
		if wanted > 0 {
			most = min(most, int(room.Scalars[slot]/wanted))
		}
	}
	if len(d.Mounts) > 0 {
		most = min(most, len(room.Mounts)/len(d.Mounts))
	}
	if slices.ContainsFunc(d.Ports, func(port spec.Port) bool { return port.Number != 0 }) {
		return 1
	}
	return most
}

// Bars turns the failures of a filter into bars.
type Bars struct {
	filter constraint.Filter
	bars   []Bar
}

// NewBars words each test's bar once.
func NewBars(filter constraint.Filter) Bars {
	bars := make([]Bar, len(filter))
	for i, test := range filter {
		bars[i] = Bar{Constraint, "ruled out by the constraint " + test.String()}
	}
	return Bars{filter, bars}
}

// At returns the bar of the first test that a location fails.
func (b Bars) At(l *constraint.Location) Bar {
	if i := b.filter.FirstFailing(l); i >= 0 {
		return b.bars[i]
	}
	return Bar{}
}

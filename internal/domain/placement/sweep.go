package placement

import (
	"math"
	"slices"

	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// A full cluster refuses most calls, so the commonest refusals, of amounts, ports and constraints, are counted in
// bulk: a partition keeps each component of its members' Supply in a column, in the order of members.

// shut fills the columns for a member that takes no work. Nothing is lacking there, so a sweep looks at it alone.
const shut = math.MaxInt64

// post copies a member's supply to the columns.
func (m *member) post() {
	p := m.partition
	for len(p.columns) < len(m.item.Vector) {
		column := make([]resource.Amount, len(p.members))
		for i, other := range p.members {
			if !other.open {
				column[i] = shut
			}
		}
		p.columns, p.floors = append(p.columns, column), append(p.floors, 0)
	}
	for slot := range p.columns {
		if m.inPartition == len(p.columns[slot]) {
			p.columns[slot] = append(p.columns[slot], 0)
		}
		if p.columns[slot][m.inPartition] = shut; m.open {
			p.columns[slot][m.inPartition], p.floors[slot] = m.item.Vector.At(slot), min(p.floors[slot], m.item.Vector.At(slot))
		}
	}
}

// unpost mirrors takeOut.
func (m *member) unpost() {
	for slot, column := range m.partition.columns {
		column[m.inPartition] = column[len(column)-1]
		m.partition.columns[slot] = column[:len(column)-1]
	}
}

// sweeps reports whether the columns and the nodes' descriptions tell all that keeps a partition from the query.
func (q *Query) sweeps(p *partition) bool {
	d := &q.Demand
	return len(q.Credit)+len(d.Devices)+len(d.Mounts) == 0 && q.Tiers == nil && q.Bar == nil && q.Peers.None() &&
		!slices.ContainsFunc(d.Ports, func(port spec.Port) bool { return port.Number != 0 || len(port.Within) > 0 }) &&
		Summary+len(d.Scalars) <= len(p.columns)
}

// sweep adds the members of a partition as add would, but for which of equally near nodes is named.
func (e *explainer) sweep(p *partition) {
	if cap(p.distances) < len(p.members) {
		p.distances = make([]float64, len(p.members), 2*len(p.members))
	}
	distances, screen := p.distances[:len(p.members)], e.screen(p)
	clear(distances)
	for slot, wanted := range e.query.Demand.Scalars {
		if slot == resource.GPUsSlot && wanted > 0 {
			e.sweepGPUs(p, wanted, distances, screen)
		} else {
			e.tally.count(miss{code: Insufficient, slot: slot}, p.lack(Summary+slot, wanted, distances, screen))
		}
	}
	e.tally.count(miss{code: NoPorts}, p.lack(portsColumn, count(e.query.Demand.Ports), distances, screen))
	for i, positions := range screen {
		open := 0
		for _, at := range positions {
			if p.columns[gpusColumn][at] != shut {
				open++
				distances[at] += barred
			}
		}
		e.tally.count(miss{code: Constraint, detail: e.bars.bars[i].Message}, open)
	}
	e.addNearest(p, distances)
}

// addNearest counts the members that were swept, and adds those that lack nothing, which something else must bar.
func (e *explainer) addNearest(p *partition, distances []float64) {
	var nearest *member
	least, swept := math.Inf(1), len(distances)
	for i, distance := range distances {
		if distance == 0 {
			swept--
			e.add(p.members[i])
		} else if distance < least {
			if e.query.Demand.Fits(&p.members[i].Empty) {
				e.never = e.never && distance >= barred
			} else if distance += tooSmall; distance >= least {
				continue
			}
			nearest, least = p.members[i], distance
		}
	}
	if e.tally.nodes += swept; nearest != nil {
		e.tally.consider(candidate{node: nearest.ID, bar: e.bars.At(&nearest.Location), demand: &e.query.Demand, room: &nearest.Free, distance: least})
	}
}

// lack adds to each distance the fraction of wanted that its member lacks, and counts those that lack any and pass the screen.
func (p *partition) lack(slot int, wanted resource.Amount, distances []float64, screen screen) (short int) {
	if wanted <= max(p.floors[slot], 0) {
		return 0
	}
	column, unit := p.columns[slot], 1/float64(wanted)
	distances = distances[:len(column)]
	for i, free := range column {
		lacking := max(wanted-free, 0)
		short += int(min(lacking, 1))
		distances[i] += float64(lacking) * unit
	}
	if short == 0 {
		p.floors[slot] = wanted
	}
	for _, positions := range screen {
		for _, at := range positions {
			short -= int(min(max(wanted-column[at], 0), 1))
		}
	}
	return short
}

// sweepGPUs is lack for gpus, which may be free in sum and yet split over devices.
func (e *explainer) sweepGPUs(p *partition, wanted resource.Amount, distances []float64, screen screen) {
	short, split := 0, 0
	note := func(at, sign int) resource.Amount {
		if lacking := wanted - p.columns[Summary+resource.GPUsSlot][at]; lacking > 0 {
			short += sign
			return lacking
		}
		most := p.columns[gpusColumn][at]
		if wanted >= resource.One && most < resource.One {
			most = 0
		}
		if most < wanted {
			split += sign
		}
		return max(wanted-most, 0)
	}
	for at := range distances {
		distances[at] += float64(note(at, 1)) / float64(wanted)
	}
	for _, positions := range screen {
		for _, at := range positions {
			note(int(at), -1)
		}
	}
	e.tally.count(miss{code: Fragmented, slot: resource.GPUsSlot}, split)
	e.tally.count(miss{code: Insufficient, slot: resource.GPUsSlot}, short)
}

// screen lists, for each test of a filter, the positions of the members that fail it first.
type screen [][]int32

const maxScreens = 64

// screen is kept until a node of the partition is described anew.
func (e *explainer) screen(p *partition) screen {
	filter := e.bars.filter
	if len(filter) == 0 {
		return nil
	}
	var rows []byte
	for _, test := range filter {
		rows = test.AppendKey(rows)
	}
	key := string(rows)
	if p.screens[key] == nil {
		if len(p.screens)%maxScreens == 0 {
			p.screens = map[string]screen{}
		}
		failing := make(screen, len(filter))
		for at, m := range p.members {
			if i := filter.FirstFailing(&m.Location); i >= 0 {
				failing[i] = append(failing[i], int32(at))
			}
		}
		p.screens[key], e.looks = failing, e.looks+len(p.members)
	}
	return p.screens[key]
}

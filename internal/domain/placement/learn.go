package placement

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// Census counts the tasks of one partition by shape. Amounts within a factor of two count as one
// shape, except for gpus, where a small difference decides what can share a device.
type Census struct {
	shapes map[string]*tallied
	tasks  int64
}

type tallied struct {
	key   string
	tasks int64
	sums  resource.Amounts // over its tasks; owned, and changed in place
	rules []constraint.Rule
}

// largestCounted keeps the sums from overflowing. Adding and taking off stay exact.
const largestCounted resource.Amount = 1 << 36

// Add counts n more tasks. n may be negative.
func (c *Census) Add(size resource.Amounts, rules []constraint.Rule, n int) {
	var buffer [128]byte
	key := buffer[:0]
	for _, s := range size {
		bucket := uint64(bits.Len64(uint64(s.Amount)))
		if s.Name == resource.GPUs {
			bucket = uint64(s.Amount)
		}
		key = binary.AppendUvarint(append(append(key, s.Name...), 0), bucket)
	}
	key = appendRules(append(key, 0), rules)
	t := c.shapes[string(key)]
	if t == nil {
		t = &tallied{key: string(key), sums: slices.Clone(size), rules: slices.DeleteFunc(slices.Clone(rules), constraint.Rule.Counts)}
		for i := range t.sums {
			t.sums[i].Amount = 0
		}
		if c.shapes == nil {
			c.shapes = map[string]*tallied{}
		}
		c.shapes[t.key] = t
	}
	for i, s := range size {
		t.sums[i].Amount += resource.Amount(n) * min(s.Amount, largestCounted)
	}
	c.tasks += int64(n)
	if t.tasks += int64(n); t.tasks == 0 {
		delete(c.shapes, t.key)
	}
}

// appendRules spells the rules that depend on the node alone.
func appendRules(key []byte, rules []constraint.Rule) []byte {
	for _, rule := range rules {
		for i := 0; !rule.Counts() && i < len(rule.Row()); i++ {
			key = append(binary.AppendUvarint(key, uint64(len(rule.Row()[i]))+2), rule.Row()[i]...)
		}
	}
	return key
}

// Due reports whether enough has arrived to learn a mix anew. The interval grows with the work, so learning costs little.
func (c *Census) Due(old *Mix, arrival int64) bool {
	const fewest = 16
	if old == nil {
		return c.tasks >= fewest
	}
	since := max(arrival-old.Learned, old.Learned-arrival)
	return c.tasks >= fewest && since >= max(fewest, min(c.tasks/4, max(512, c.tasks/32)))
}

const (
	maxShapes = 48
	maxRules  = 64 // a bit for each
	// maxSampled limits the nodes on which the supply for each shape is measured.
	maxSampled = 512
)

// Learn works out a partition's mix from its census, or returns nil if it has nothing to go by. nodes yields the fleet in a fixed order.
func (f *Fleet) Learn(name string, census *Census, arrival int64, nodes iter.Seq[*node.Node]) *Mix {
	p := f.partitions[name]
	if p == nil {
		return nil
	}
	shapes := slices.SortedFunc(maps.Values(census.shapes), func(a, b *tallied) int { return cmp.Or(cmp.Compare(b.tasks, a.tasks), cmp.Compare(a.key, b.key)) })
	pressure, capacity := map[string]float64{}, f.Registry.Amounts(p.capacity)
	for _, shape := range shapes {
		for _, s := range shape.sums {
			if total := capacity.Get(s.Name); total > 0 {
				pressure[s.Name] += float64(s.Amount) / float64(total)
			}
		}
	}
	mix := &Mix{Partition: name, Learned: arrival, Scarce: scarcest(pressure)}
	shapes = slices.DeleteFunc(shapes, func(shape *tallied) bool { return shape.sums.Get(mix.Scarce) == 0 })
	if len(shapes) == 0 {
		return nil
	}
	mix.average(shapes, pressure)
	// Rules keep their bits for as long as there is room, since each change moves nodes in the index.
	if p.valuer != nil && len(p.valuer.Rules) < maxRules {
		mix.Rules = slices.Clip(p.valuer.Rules)
	}
	for _, shape := range shapes[:min(len(shapes), maxShapes)] {
		mix.add(shape)
	}
	f.weigh(mix, p, nodes)
	return mix
}

// scarcest returns the resource in most demand for its capacity. Hardware beyond cpus, memory and disk is
// what a node is bought for, so it counts fourfold.
func scarcest(pressure map[string]float64) (scarcest string) {
	most := 0.0
	for _, name := range slices.Sorted(maps.Keys(pressure)) {
		weighed := pressure[name]
		if name != resource.CPUs && name != resource.Mem && name != resource.Disk {
			weighed *= 4
		}
		if weighed > most {
			scarcest, most = name, weighed
		}
	}
	return scarcest
}

// average sets what a unit of the scarce resource takes to feed. Where the feed runs out first, not every
// unit can be fed, and it pays to keep just enough for the tasks that take the least.
func (m *Mix) average(shapes []*tallied, pressure map[string]float64) {
	total := func(name string) (sum float64) {
		for _, shape := range shapes {
			sum += float64(shape.sums.Get(name))
		}
		return sum
	}
	feed := func(name string) float64 {
		if name == m.Scarce || pressure[name] == 0 {
			return 0
		}
		const steepness = 6
		return total(name) / total(m.Scarce) * math.Pow(min(pressure[m.Scarce]/pressure[name], 1), steepness)
	}
	tasks := 0.0
	for _, shape := range shapes {
		tasks += float64(shape.tasks)
	}
	m.CPUs, m.Mem, m.Typical = feed(resource.CPUs), feed(resource.Mem), max(resource.Amount(total(m.Scarce)/tasks), 1)
}

func (m *Mix) add(t *tallied) {
	mean := func(name string) resource.Amount { return t.sums.Get(name) / resource.Amount(t.tasks) }
	shape := MixShape{CPUs: mean(resource.CPUs), Mem: mean(resource.Mem), Scarce: mean(m.Scarce), Weight: float64(t.tasks)}
	if key := string(appendRules(nil, t.rules)); key != "" {
		i := slices.IndexFunc(m.Rules, func(rules []constraint.Rule) bool { return string(appendRules(nil, rules)) == key })
		if i < 0 && len(m.Rules) == maxRules {
			return
		} else if i < 0 {
			i, m.Rules = len(m.Rules), append(m.Rules, t.rules)
		}
		shape.Needs = 1 << i
	}
	m.Shapes = append(m.Shapes, shape)
}

// weigh divides each shape's count by the supply that is left for it, which protects the kinds of
// node and the whole nodes that are running out.
func (f *Fleet) weigh(mix *Mix, p *partition, nodes iter.Seq[*node.Node]) {
	v, supply := newValuer(mix, f.Registry), make([]float64, len(mix.Shapes))
	stride, seen := (len(p.members)+maxSampled-1)/maxSampled, 0
	for n := range nodes {
		if n.Partition != mix.Partition {
			continue
		}
		if seen++; seen%stride != 0 || !f.byID[n.ID].open {
			continue
		}
		s := v.state(&f.byID[n.ID].Free, v.suits(&n.Location), nil, nil, nil)
		for i := range mix.Shapes {
			supply[i] += float64(s.usable(&mix.Shapes[i]))
		}
	}
	sum := 0.0
	for i := range mix.Shapes {
		shape := &mix.Shapes[i]
		shape.Weight /= supply[i] + float64(max(shape.Scarce, mix.Typical))
		sum += shape.Weight
	}
	for i := range mix.Shapes {
		mix.Shapes[i].Weight /= sum
	}
}

package whatif

import (
	"maps"
	"math"
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// Of the nodes, partitions, queues or requests that a remedy could name, so many are tried, and so many listed.
const (
	maxCandidates = 32
	maxAlike      = 3
)

// among tries candidates until enough have worked.
func among[T any](d *doctor, candidates []T, works func(T) bool) {
	found := 0
	for i := 0; i < len(candidates) && found < maxAlike; i++ {
		if i == maxCandidates {
			d.Truncated = true
			return
		}
		if works(candidates[i]) {
			found++
		}
	}
}

func without[T any](list []T, i int) []T { return slices.Concat(list[:i], list[i+1:]) }

// loosen drops one condition at a time.
func (d *doctor) loosen() {
	r := d.r
	for i, rule := range r.Rules {
		d.suggest(Remedy{Kind: "drop_constraint", Index: &i}, d.reworded(func(t *ledger.Terms) { t.Rules = without(t.Rules, i) }), "drop the constraint %s", rule)
	}
	for i := range r.Affinity {
		d.suggest(Remedy{Kind: "drop_affinity", Index: &i}, d.reworded(func(t *ledger.Terms) { t.Affinity = without(t.Affinity, i) }), "drop affinity[%d]", i)
	}
	if r.Locality != nil && !r.Locality.Relax {
		relaxed := *r.Locality
		relaxed.Relax = true
		d.suggest(Remedy{Kind: "relax_locality"}, d.reworded(func(t *ledger.Terms) { t.Locality = &relaxed }), "let the locality relax")
	}
	if r.Node != "" && !slices.ContainsFunc(r.Members, func(m ledger.Member) bool { return len(m.Devices) > 0 }) {
		d.suggest(Remedy{Kind: "unpin", Node: r.Node}, d.reworded(func(t *ledger.Terms) { t.Node = "" }), "take any node instead of %s", r.Node)
	}
	if len(r.Members) > 1 {
		return
	}
	for i, port := range r.Members[0].Ports {
		if port.Number != 0 {
			ports := slices.Clone(r.Members[0].Ports)
			ports[i].Number = 0
			d.suggest(Remedy{Kind: "any_port", Index: &i}, d.reworded(func(t *ledger.Terms) { t.Members[0].Ports = ports }), "take any port instead of %d", port.Number)
		}
	}
	if r.Gang && r.Pending > 1 {
		d.suggest(Remedy{Kind: "split_gang"}, d.reworded(func(t *ledger.Terms) { t.Gang = false }), "place the tasks one by one, not as a gang")
	}
}

// reroute tries other partitions and, where the turn is at fault, other queues and a higher priority.
func (d *doctor) reroute(cause request.Cause) {
	r, own := d.r, d.Config.Queue(d.r.Queue)
	partitions := slices.DeleteFunc(d.Partitions(), func(name string) bool { return name == r.Partition || !own.Reaches(name) })
	among(d, partitions, func(name string) bool {
		return d.suggest(Remedy{Kind: "use_partition", Partition: &name}, d.reworded(func(t *ledger.Terms) { t.Partition = name }), "ask for the partition %q", name)
	})
	if cause != request.AtMaximum && cause != request.Behind {
		return
	}
	among(d, slices.DeleteFunc(d.Config.Queues(), func(q *config.Queue) bool { return q == own || !d.takes(q) }), func(q *config.Queue) bool {
		return d.suggest(Remedy{Kind: "use_queue", Queue: q.Name}, d.reworded(func(t *ledger.Terms) { t.Queue = q.Name }), "use the queue %s", q.Name)
	})
	priority, places := d.nearest(int64(r.Priority), math.MaxInt32, func(priority int64) int {
		places, _ := d.amended(request.Amendment{Priority: new(int32(priority))})
		return places
	})
	d.suggest(Remedy{Kind: "raise_priority", Priority: new(int32(priority))}, places, "raise the priority to %d", priority)
}

// takes reports whether a queue would accept the request.
func (d *doctor) takes(q *config.Queue) bool {
	return len(q.Children) == 0 && !q.Stopped && q.Reaches(d.r.Partition) && !slices.ContainsFunc(d.r.Members, func(m ledger.Member) bool {
		_, err := d.Config.Size("", m.Resources, q)
		return err != nil
	})
}

func (d *doctor) uncordon() {
	var ids []string
	for n := range d.Nodes.After("") {
		if n.State == node.Cordoned && n.Drain == "" && slices.ContainsFunc(d.r.Members, func(m ledger.Member) bool {
			demand := m.Demand(d.Fleet.Registry)
			return demand.Fits(&d.Fleet.Account(n.ID).Free)
		}) {
			ids = append(ids, n.ID)
		}
	}
	among(d, ids, func(id string) bool {
		return d.suggest(Remedy{Kind: "uncordon", Node: id}, d.places(func(tx *ledger.Tx) error { return drain.Cordon(tx, id, false) }), "uncordon the node %s", id)
	})
}

// raiseMaximum tries each maximum of the request's queue and of those above it.
func (d *doctor) raiseMaximum() {
	registry := d.Fleet.Registry
	var capacity resource.Vector
	for _, partition := range d.Partitions() {
		capacity = capacity.Shift(d.Fleet.Totals(partition).Capacity, 1)
	}
	all, cost := registry.Amounts(capacity), registry.Amounts(d.r.Cost(registry))
	for q := d.Config.Queue(d.r.Queue); q != nil; q = q.Parent {
		for _, most := range d.Queues.Book(q.Name, d.r.Partition).Limits().Maximum {
			if cost.Get(most.Name) == 0 || most.Amount >= all.Get(most.Name) {
				continue
			}
			value, places := d.nearest(int64(most.Amount), int64(all.Get(most.Name)), func(value int64) int {
				document := d.withMaximum(q.Name, most.Name, resource.Amount(value))
				return d.places(func(tx *ledger.Tx) error { return inventory.PutConfig(tx, document) })
			})
			amount := resource.Amount(value)
			d.suggest(Remedy{Kind: "raise_maximum", Queue: q.Name, Resource: most.Name, Amount: &amount}, places,
				"raise the maximum of %s from %s to %s %s", q.Name, most.Amount, amount, most.Name)
		}
	}
}

// withMaximum returns the config with one maximum changed. A queue that has one is declared.
func (d *doctor) withMaximum(queue, name string, amount resource.Amount) config.Document {
	document := d.Config.Document
	document.Queues = slices.Clone(document.Queues)
	q := &document.Queues[slices.IndexFunc(document.Queues, func(q config.QueueDocument) bool { return q.Name == queue })]
	raised := func(quota config.QuotaDocument) config.QuotaDocument {
		quota.Maximum = maps.Clone(quota.Maximum)
		quota.Maximum[name] = resource.Quantity(amount.String())
		return quota
	}
	if own, ok := q.Quotas[d.r.Partition]; ok {
		q.Quotas = maps.Clone(q.Quotas)
		q.Quotas[d.r.Partition] = raised(own)
	} else {
		q.QuotaDocument = raised(q.QuotaDocument)
	}
	return document
}

// resize asks for less of one resource, or for a smaller gang. A gang of unlike members cannot be amended.
func (d *doctor) resize() {
	r := d.r
	if len(r.Members) > 1 {
		return
	}
	for _, s := range r.Members[0].Resources {
		d.reduce(s)
	}
	if r.Gang && r.Pending > 1 {
		count, places := int64(1), func(count int64) int {
			places, _ := d.amended(request.Amendment{Count: new(int(count))})
			return places
		}
		if places(count) > 0 {
			count = d.edge(count, int64(r.Pending), func(count int64) bool { return places(count) > 0 })
			d.suggest(Remedy{Kind: "shrink_gang", Count: int(count)}, int(count), "ask for a gang of %d instead of %d", count, r.Pending)
		}
	}
}

func (d *doctor) reduce(s resource.Scalar) {
	// The search is over steps: thousandths, except that gpus above one come whole.
	const one = int64(resource.One)
	now, amountAt := int64(s.Amount), func(step int64) resource.Amount { return resource.Amount(step) }
	if s.Name == resource.GPUs && now > one {
		now, amountAt = one+now/one-1, func(step int64) resource.Amount { return resource.Amount(max(step, (step-one+1)*one)) }
	}
	sized := map[int64]resource.Amount{} // after the config's minimum and increment
	places := func(step int64) int {
		places, r := d.amended(request.Amendment{Resources: d.r.Members[0].Resources.With(s.Name, amountAt(step)).Quantities()})
		if places > 0 {
			sized[step] = r.Members[0].Resources.Get(s.Name)
		}
		return places
	}
	// The search stops short of 0: work that asks for a resource cannot run without it.
	step, n := d.nearest(now, 1, places)
	d.suggest(Remedy{Kind: "reduce", Resource: s.Name, Amount: new(sized[step])}, n, "ask for %s %s instead of %s", sized[step], s.Name, s.Amount)
}

// release tries the end of each other request on the node that came closest.
func (d *doctor) release(nearest *placement.Nearest) {
	if nearest == nil {
		return
	}
	var ids []string
	for task := range d.TasksByNode.Of(nearest.Node) {
		if task.Request != "" && task.Request != d.r.ID {
			ids = append(ids, task.Request)
		}
	}
	ids = resource.NewSet(ids...)
	among(d, ids[:min(len(ids), maxCandidates)], func(id string) bool {
		return d.suggest(Remedy{Kind: "release", Request: id, Node: nearest.Node}, d.places(func(tx *ledger.Tx) error { return request.Release(tx, id) }),
			"release the request %s, which is on %s", id, nearest.Node)
	})
}

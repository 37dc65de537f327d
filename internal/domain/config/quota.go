package config

import (
	"maps"
	"math/bits"
	"strings"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// QuotaDocument gives, for each resource or for Every, an amount, a percentage of the parent's ("25%"),
// or in a guarantee a weight ("2w"). Among siblings amounts are served first, percentages apply to what
// remains, and weights share the rest.
type QuotaDocument struct {
	Guaranteed resource.Quantities `json:"guaranteed,omitempty"`
	Maximum    resource.Quantities `json:"maximum,omitempty"`
}

type quota struct{ guaranteed, maximum portions }

// portion is an amount of a resource, of a percent or of a weight, as suffix says.
type portion struct {
	amount resource.Amount
	suffix string
}

const (
	percent = "%"
	weight  = "w"

	hundred   = 100 * resource.One
	maxWeight = 1e6 * resource.One
)

type portions map[string]portion

func (ps portions) of(name string) (portion, bool) {
	p, ok := ps[name]
	if !ok {
		p, ok = ps[Every]
	}
	return p, ok
}

func (q *Queue) quota(partition string) quota {
	if own, ok := q.quotas[partition]; ok {
		return own
	}
	return q.quotas[Every]
}

func (c *Config) readQuotas(queue *Queue, document *QueueDocument, faults *problem.Faults) {
	queue.quotas = map[string]quota{Every: c.readQuota("", &document.QuotaDocument, faults)}
	document.Quotas = maps.Clone(document.Quotas)
	for _, partition := range sortedKeys(document.Quotas) {
		own := document.Quotas[partition]
		faults.Include("quotas."+partition, CheckLabel(partition))
		queue.quotas[partition] = c.readQuota("quotas."+partition, &own, faults)
		document.Quotas[partition] = own
	}
}

func (c *Config) readQuota(field string, document *QuotaDocument, faults *problem.Faults) quota {
	guaranteed, err := c.readPortions(&document.Guaranteed, percent, weight)
	faults.Include(problem.Join(field, "guaranteed"), err)
	maximum, err := c.readPortions(&document.Maximum, percent)
	faults.Include(problem.Join(field, "maximum"), err)
	for _, name := range resource.NewSet(append(sortedKeys(guaranteed), sortedKeys(maximum)...)...) {
		least, _ := guaranteed.of(name)
		if most, ok := maximum.of(name); ok && most.suffix == least.suffix && most.amount < least.amount {
			faults.Add(problem.Join(field, "guaranteed."+name), "above_maximum", "is above the queue's maximum")
		}
	}
	return quota{guaranteed, maximum}
}

// readPortions reads quantities and replaces them with their canonical form.
func (c *Config) readPortions(quantities *resource.Quantities, suffixes ...string) (portions, error) {
	read := portions{}
	parse := func(name string, q resource.Quantity) (amount resource.Amount, err error) {
		for _, suffix := range suffixes {
			if number, ok := strings.CutSuffix(strings.TrimSpace(string(q)), suffix); ok {
				if amount, err = resource.Round(number); err == nil && (amount < 0 || amount > maxWeight || suffix == percent && amount > hundred) {
					err = problem.New(problem.Invalid, "invalid_amount", "%s is out of range", q)
				}
				read[name] = portion{amount, suffix}
				return amount, err
			}
		}
		if name == Every {
			return 0, problem.New(problem.Invalid, "invalid_amount", "needs a percentage, since resources differ in unit")
		}
		amount, err = c.Type(name).Capacity(q)
		read[name] = portion{amount: amount}
		return amount, err
	}
	var faults problem.Faults
	named := maps.Clone(*quantities)
	if q, ok := named[Every]; ok {
		_, err := parse(Every, q)
		faults.Include(Every, err)
		delete(named, Every)
	}
	_, err := named.Resolve(parse)
	faults.Include("", err)
	*quantities = resource.Quantities{}
	for name, p := range read {
		(*quantities)[name] = resource.Quantity(p.amount.String() + p.suffix)
	}
	return read, faults.Err()
}

// CheckBreadth refuses quotas that name so many partitions or resources that New would take long, since it adds up
// every queue for each pair. It is not applied to a stored config, so that whatever was once accepted loads.
func (d *Document) CheckBreadth() error {
	partitions, names := map[string]QuotaDocument{}, resource.Quantities{}
	for i := range d.Queues {
		maps.Copy(partitions, d.Queues[i].Quotas)
		maps.Copy(names, d.Queues[i].Guaranteed)
		for _, quota := range d.Queues[i].Quotas {
			maps.Copy(names, quota.Guaranteed)
		}
	}
	// A resource may go by several names.
	if len(partitions) > MaxPartitions || len(names) > 2*resource.MaxTypes {
		return problem.At(problem.Invalid, "queues", "too_many", "have quotas for more than %d partitions or %d kinds of resource", MaxPartitions, resource.MaxTypes)
	}
	return nil
}

// tolerance lets percentages such as three times 33.34 pass for 100.
const tolerance = resource.One / 20

// checkChildren refuses guarantees that add up to more than the parent has to give.
func (q *Queue) checkChildren() error {
	partitions := map[string]bool{}
	for _, queue := range append([]*Queue{q}, q.Children...) {
		for partition := range queue.quotas {
			partitions[partition] = true
		}
	}
	for _, partition := range sortedKeys(partitions) {
		names := map[string]bool{}
		for _, child := range q.Children {
			for name := range child.quota(partition).guaranteed {
				names[name] = true
			}
		}
		for _, name := range sortedKeys(names) {
			sums, err := q.childSums(partition, name)
			own, limited := q.quota(partition).guaranteed.of(name)
			if err != nil || sums[percent] > hundred+tolerance || limited && own.suffix == "" && sums[""] > own.amount {
				return problem.New(problem.Invalid, "over_guaranteed", "the children of %s are guaranteed more %s than it has", q.Name, name)
			}
		}
	}
	return nil
}

// childSums adds up the children's guarantees of one resource, by suffix.
func (q *Queue) childSums(partition, name string) (sums map[string]resource.Amount, err error) {
	sums = map[string]resource.Amount{}
	for _, child := range q.Children {
		p, _ := child.quota(partition).guaranteed.of(name)
		if sums[p.suffix], err = sums[p.suffix].Add(p.amount); err != nil {
			break
		}
	}
	return sums, err
}

// Limits is a queue's quota in one partition, as amounts. A resource that Maximum lacks has no maximum.
type Limits struct{ Guaranteed, Maximum resource.Amounts }

// Limits works out every queue's quota in a partition that has this capacity.
// Percentages beneath a queue with no guarantee or maximum of its own are of what its parent has.
func (c *Config) Limits(partition string, capacity resource.Amounts) map[string]Limits {
	limits := map[string]Limits{}
	names := map[string]bool{}
	for _, name := range c.Named() {
		names[name] = true
	}
	for _, s := range capacity {
		names[s.Name] = true
	}
	for name := range names {
		var share func(siblings *Queue, guaranteed, maximum resource.Amount)
		share = func(parent *Queue, guaranteed, maximum resource.Amount) {
			sums, _ := parent.childSums(partition, name)
			remaining := max(guaranteed-sums[""], 0)
			rest := remaining - scale(remaining, min(sums[percent], hundred), hundred)
			for _, queue := range parent.Children {
				own, quota := limits[queue.Name], queue.quota(partition)
				guaranteed, maximum := guaranteed, maximum
				if p, ok := quota.guaranteed.of(name); ok {
					if guaranteed = p.of(remaining); p.suffix == weight {
						guaranteed = scale(rest, p.amount, sums[weight])
					}
					own.Guaranteed = own.Guaranteed.With(name, guaranteed)
				}
				// All of the parent is no limit of its own: work that waits for a bigger fleet should say so.
				if p, ok := quota.maximum.of(name); ok && p != (portion{hundred, percent}) {
					maximum = p.of(maximum)
					own.Maximum = own.Maximum.With(name, maximum)
				}
				limits[queue.Name] = own
				share(queue, guaranteed, maximum)
			}
		}
		share(&Queue{Children: []*Queue{c.queues[Root]}}, capacity.Get(name), capacity.Get(name))
	}
	return limits
}

func (p portion) of(whole resource.Amount) resource.Amount {
	if p.suffix == percent {
		return scale(whole, p.amount, hundred)
	}
	return p.amount
}

// scale returns amount × part / whole, rounded down. part is at most whole.
func scale(amount, part, whole resource.Amount) resource.Amount {
	if part == 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return resource.Amount(quotient)
}

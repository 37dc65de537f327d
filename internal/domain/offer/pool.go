package offer

import (
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Pool is a collection of resources in which addable ones are merged. The zero value is empty.
// A method that fails changes nothing. Assigning a Pool does not copy it; Clone does.
type Pool struct {
	entries []entry        // in first-seen order; a used-up entry keeps its place
	index   map[string]int // by key; nil while a scan is cheaper
	volumes map[volumeKey]int
}

// entry holds one divisible resource, or equal copies of an indivisible one.
type entry struct {
	Resource
	key    string
	copies int
}

// volumeKey is what is unique about a persistent volume on its agent.
type volumeKey struct{ role, id string }

func (r Resource) volumeKey() volumeKey { return volumeKey{r.Owner().Role, r.Volume.ID} }

// maxScanned is the number of entries above which a pool keeps an index.
const maxScanned = 16

// NewPool returns the sum of resources. A fault's field is an index into them.
func NewPool(resources []Resource) (Pool, error) {
	p := Pool{entries: make([]entry, 0, len(resources))}
	// Ranges and sets are united once, at the end: one by one, many small ones would take quadratic time.
	later := map[int]resource.Value{}
	for i, r := range resources {
		err := r.Check()
		if at, key := p.find(r); err == nil && at >= 0 && r.Value.Kind != resource.KindScalar {
			more := later[at]
			more.Ranges = append(more.Ranges, r.Value.Ranges...)
			more.Set = append(more.Set, r.Value.Set...)
			later[at] = more
		} else if err == nil {
			err = p.put(at, key, r)
		}
		if err != nil {
			return Pool{}, problem.Under(problem.Item("", i), err)
		}
	}
	for at, more := range later {
		if err := p.put(at, "", p.entries[at].With(more)); err != nil {
			return Pool{}, err
		}
	}
	return p, nil
}

// find returns the position of r's entry, or else -1 and the key for a new one.
func (p *Pool) find(r Resource) (at int, newKey string) {
	var buffer keyBuffer
	key := r.appendKey(buffer[:0])
	if at, ok := p.index[string(key)]; ok {
		return at, ""
	}
	for at := 0; p.index == nil && at < len(p.entries); at++ {
		if p.entries[at].key == string(key) {
			return at, ""
		}
	}
	return -1, string(key)
}

// put adds r, for which find returned at and key.
func (p *Pool) put(at int, key string, r Resource) error {
	switch {
	case r.Value.Empty():
		return nil
	case at < 0:
		p.append(entry{r, key, 1})
	case p.entries[at].copies == 0:
		p.entries[at].Resource, p.entries[at].copies = r, 1
	case !r.Divisible():
		p.entries[at].copies++
	default:
		sum, err := p.entries[at].Value.Add(r.Value)
		if err != nil {
			return err
		}
		p.entries[at].Value = sum
	}
	if r.Volume != nil {
		if p.volumes == nil {
			p.volumes = map[volumeKey]int{}
		}
		p.volumes[r.volumeKey()]++
	}
	return nil
}

func (p *Pool) append(e entry) {
	p.entries = append(p.entries, e)
	if len(p.entries) <= maxScanned {
		return
	}
	if p.index == nil {
		p.index = make(map[string]int, cap(p.entries))
	}
	for at := len(p.index); at < len(p.entries); at++ {
		p.index[p.entries[at].key] = at
	}
}

// Add puts r into the pool. It refuses an invalid resource and a sum that overflows, and drops an empty one.
func (p *Pool) Add(r Resource) error {
	if err := r.Check(); err != nil {
		return err
	}
	at, key := p.find(r)
	return p.put(at, key, r)
}

// Held returns all that the pool has of a divisible r's identity, or an indivisible r itself; else an empty value.
func (p *Pool) Held(r Resource) resource.Value {
	if at, _ := p.find(r); at >= 0 && p.entries[at].copies > 0 {
		return p.entries[at].Value
	}
	return resource.Value{Kind: r.Value.Kind}
}

// Contains reports whether Take would succeed.
func (p *Pool) Contains(r Resource) bool { return r.Value.Scalar >= 0 && p.Held(r).Contains(r.Value) }

// Take removes r, or returns a Conflict if the pool does not hold all of it.
func (p *Pool) Take(r Resource) error {
	if r.Value.Empty() || p.remove(r) {
		return nil
	}
	return problem.New(problem.Conflict, "not_offered", "the offer does not hold %.600s", r)
}

// remove takes out r, which is not empty, and reports whether it was all there.
func (p *Pool) remove(r Resource) bool {
	at, _ := p.find(r)
	if at < 0 || p.entries[at].copies == 0 || r.Value.Scalar < 0 {
		return false
	}
	e := &p.entries[at]
	rest, ok := e.Value.Subtract(r.Value)
	if !ok {
		return false
	}
	if rest.Empty() {
		e.copies--
	} else {
		e.Value = rest
	}
	if r.Volume != nil {
		p.volumes[r.volumeKey()]--
	}
	return true
}

// Equal reports whether both pools hold the same, in any order.
func (p *Pool) Equal(other *Pool) bool {
	rest := p.Clone()
	for _, r := range other.Resources() {
		if !rest.remove(r) {
			return false
		}
	}
	return len(rest.Resources()) == 0
}

// Resources lists what the pool holds, in first-seen order. Each copy of an indivisible resource is an item.
func (p *Pool) Resources() []Resource {
	resources := make([]Resource, 0, len(p.entries))
	for i := range p.entries {
		for range p.entries[i].copies {
			resources = append(resources, p.entries[i].Resource)
		}
	}
	return resources
}

// Clone returns a pool that changes independently of p.
func (p *Pool) Clone() Pool {
	return Pool{slices.Clone(p.entries), maps.Clone(p.index), maps.Clone(p.volumes)}
}

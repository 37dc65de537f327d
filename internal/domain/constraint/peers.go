package constraint

import "slices"

// Peers counts where the other tasks of a request, or the other instances of a pod type, are.
// The zero value, and nil, count none.
type Peers struct{ fields map[string]*tally }

type tally struct {
	byValue map[string]int // never holds 0
	levels  map[int]int    // how many values have each count
}

// None reports whether no peer was ever counted.
func (p *Peers) None() bool { return p == nil || p.fields == nil }

// Add counts n more peers at a location, on every field that it has. n may be negative.
func (p *Peers) Add(l *Location, n int) {
	fields := []string{Hostname, Rack, Zone, Region, "rack", "zone", "region"}
	for _, attribute := range l.Attributes {
		fields = append(fields, attribute.Name)
	}
	p.add(l, n, fields)
}

// AddFor counts one more peer, only on the fields that these rules count.
func (p *Peers) AddFor(rules []Rule, l *Location) {
	var fields []string
	for _, rule := range rules {
		if rule.Counts() {
			fields = append(fields, rule.Field())
		}
	}
	p.add(l, 1, fields)
}

func (p *Peers) add(l *Location, n int, fields []string) {
	slices.Sort(fields)
	for _, field := range slices.Compact(fields) {
		values := make([]string, 0, 4)
		for attribute := range l.values(field) {
			values = append(values, attribute.Value)
		}
		// A location that repeats an attribute is still one peer.
		slices.Sort(values)
		for _, value := range slices.Compact(values) {
			if p.fields == nil {
				p.fields = map[string]*tally{}
			}
			t := p.fields[field]
			if t == nil {
				t = &tally{map[string]int{}, map[int]int{}}
				p.fields[field] = t
			}
			t.add(value, n)
		}
	}
}

func (t *tally) add(value string, n int) {
	if before := t.byValue[value]; before > 0 {
		shift(t.levels, before, -1)
	}
	if after := shift(t.byValue, value, n); after > 0 {
		shift(t.levels, after, 1)
	}
}

func shift[K comparable](counts map[K]int, key K, n int) int {
	count := counts[key] + n
	if count == 0 {
		delete(counts, key)
	} else {
		counts[key] = count
	}
	return count
}

func (p *Peers) tally(field string) tally {
	if p == nil || p.fields[field] == nil {
		return tally{}
	}
	return *p.fields[field]
}

package ledger

import "slices"

// shapes remembers recent members, by a hash of their amounts. Most fleets run a few sizes of task, and a
// request's members are a fifth of the memory that it takes.
type shapes [512][]Member

// Share returns members that equal the given ones, and that other requests may hold too.
func (l *Ledger) Share(members []Member) []Member {
	if len(members) != 1 {
		return members
	}
	m := &members[0]
	if len(m.Devices)+len(m.Ports)+len(m.Volumes)+len(m.Shared) > 0 {
		return members
	}
	if l.shapes == nil {
		l.shapes = &shapes{}
	}
	hash := uint64(m.Count)
	for _, s := range m.Resources {
		hash = (hash + uint64(s.Amount)) * 0x9e3779b97f4a7c15
	}
	known := &l.shapes[hash>>32%uint64(len(l.shapes))]
	if k := *known; k == nil || k[0].Name != m.Name || k[0].Count != m.Count || k[0].Profile != m.Profile || !slices.Equal(k[0].Resources, m.Resources) {
		*known = members
	}
	return *known
}

package ledger

import (
	"cmp"
	"reflect"
	"slices"
)

// Net reduces changes to one for each record, in the order first touched, and drops those that cancel out.
// It may return its argument.
func Net(changes []Change) []Change {
	// A second change to a record has an old one, or follows a delete.
	if !slices.ContainsFunc(changes, func(c Change) bool { return c.Old != nil }) {
		return changes
	}
	type identity struct {
		kind reflect.Type
		key  string
	}
	net, at := make([]Change, 0, len(changes)), make(map[identity]int, len(changes))
	for _, change := range changes {
		record := change.Record()
		id := identity{reflect.TypeOf(record), record.Key()}
		if i, seen := at[id]; seen {
			net[i].New, net[i].Doc = change.New, change.Doc
		} else {
			at[id], net = len(net), append(net, change)
		}
	}
	return slices.DeleteFunc(net, func(c Change) bool { return c.Old == c.New })
}

// Record returns the new record, or the old one if there is none.
func (c Change) Record() Record { return cmp.Or(c.New, c.Old) }

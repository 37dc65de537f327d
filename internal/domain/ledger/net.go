package ledger

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// Trusted is for JSON made from Berth's own types, which cannot repeat a name. Looking for one is slow.
var Trusted = jsontext.AllowDuplicateNames(true)

// Encode sets the Doc of each change. It needs no ledger, so it may run beside a command.
func Encode(changes []Change) error {
	// Documents share pieces of memory of about this size. A piece is left before it would have to grow.
	const piece, usual = 32 << 10, 256
	var docs strings.Builder
	for i, change := range changes {
		if change.New == nil {
			continue
		}
		if docs.Cap()-docs.Len() < usual {
			docs.Reset()
			docs.Grow(min(piece, usual*(len(changes)-i)))
		}
		start := docs.Len()
		if err := json.MarshalWrite(&docs, change.New, Trusted); err != nil {
			return fmt.Errorf("encode %T %q: %w", change.New, change.New.Key(), err)
		}
		changes[i].Doc = docs.String()[start:]
	}
	return nil
}

package repo

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
)

// table has the columns cluster and id, and then columns. In a table of records the last of those is doc.
type table struct {
	name    string
	columns []string
	kind    reflect.Type
	values  func(ledger.Record) []string // of the columns before doc
	fresh   func() ledger.Record
}

func records[T any, R interface {
	*T
	ledger.Record
}](name string, columns []string, values func(R) []string) *table {
	t := &table{name: name, columns: append(columns, "doc"), kind: reflect.TypeFor[R](), fresh: func() ledger.Record { return R(new(T)) }}
	t.values = func(record ledger.Record) []string {
		if r, ok := record.(R); ok && values != nil {
			return values(r)
		}
		return nil
	}
	return t
}

// tables is in the order of loading: nodes come before whatever has a claim on them.
var tables = []*table{
	records[config.Config]("configs", nil, nil),
	records[placement.Mix]("mixes", nil, nil),
	records("nodes", []string{"state"}, func(n *node.Node) []string { return []string{string(n.State)} }),
	records("requests", []string{"queue", "state"}, func(r *ledger.Request) []string { return []string{r.Queue, r.State()} }),
	records("tasks", []string{"node", "request", "service"}, func(t *ledger.Task) []string { return []string{t.Node, t.Request, t.Service} }),
	records("volumes", []string{"node", "state"}, func(v *ledger.Volume) []string { return []string{v.Node, string(v.State)} }),
	records[ledger.Service]("services", nil, nil),
	records[ledger.Version]("versions", nil, nil),
	records("pods", []string{"node"}, func(p *ledger.Pod) []string { return []string{p.Node} }),
	records("reservations", []string{"node", "service", "state"}, func(r *ledger.Reservation) []string {
		return []string{r.Node, r.Service, string(r.State)}
	}),
	records[ledger.Receipt]("receipts", nil, nil),
	records[ledger.Document]("documents", nil, nil),
	records[ledger.Property]("properties", nil, nil),
	records[ledger.Override]("overrides", nil, nil),
	records[ledger.Lock]("locks", nil, nil),
	records("drains", []string{"state"}, func(d *ledger.Drain) []string { return []string{string(d.State)} }),
}

var claims = &table{name: "claims", columns: []string{"holder"}}

// write is what one commit does to one table: the deletes, and then the inserts. A changed record is one of each.
type write struct {
	*table
	deleted  []string
	inserted [][]string // by column, id first
}

// insert adds a row. About as many as expected will be added.
func (w *write) insert(id string, values []string, last string, expected int) {
	if w.inserted == nil {
		w.inserted = make([][]string, 1+len(w.columns))
		for i := range w.inserted {
			w.inserted[i] = make([]string, 0, min(expected, 1024))
		}
	}
	w.inserted[0] = append(w.inserted[0], id)
	for i, value := range values {
		w.inserted[1+i] = append(w.inserted[1+i], value)
	}
	w.inserted[len(w.columns)] = append(w.inserted[len(w.columns)], last)
}

// writes sorts net changes, which are encoded, by table.
func writes(changes []ledger.Change) []write {
	all := make([]write, len(tables)+1)
	for i, t := range tables {
		all[i].table = t
	}
	held := &all[len(tables)]
	held.table = claims
	for i, change := range changes {
		kind, key := reflect.TypeOf(change.Record()), change.Record().Key()
		w := &all[slices.IndexFunc(tables, func(t *table) bool { return t.kind == kind })]
		if change.Old != nil {
			w.deleted = append(w.deleted, key)
		}
		if change.New != nil {
			w.insert(key, w.values(change.New), change.Doc, (len(changes)-i+1)/2)
		}
		if before, after := claimIDs(change.Old), claimIDs(change.New); !slices.Equal(before, after) {
			held.deleted = append(held.deleted, before...)
			for _, id := range after {
				held.insert(id, nil, key, len(after))
			}
		}
	}
	return slices.DeleteFunc(all, func(w write) bool { return w.deleted == nil && w.inserted == nil })
}

// claimIDs names the ports and the disk that a record holds.
func claimIDs(record ledger.Record) (ids []string) {
	if task, ok := record.(*ledger.Task); ok && len(task.Ports) == 0 {
		return nil
	}
	claim := ledger.ClaimOf(record)
	if claim == nil {
		return nil
	}
	for _, port := range claim.Ports {
		ids = append(ids, claim.Node+"/port/"+strconv.FormatInt(port, 10))
	}
	if claim.Mount != nil {
		ids = append(ids, claim.Node+"/mount/"+claim.Mount.Root)
	}
	return ids
}

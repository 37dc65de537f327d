package ledger

import (
	"iter"
	"reflect"
)

// Kind is a type of record, under the name of its table. The store lists them all, in the order of loading.
type Kind struct {
	Name string
	New  func() Record
}

// Snapshot is a ledger's records at one revision. It may be read while the ledger changes.
type Snapshot struct {
	Revision int64
	kinds    []Kind
	tables   map[reflect.Type]frozen
}

type frozen interface {
	table
	freeze() frozen
	stored() iter.Seq[Record]
}

// freeze copies no record: the trees share their nodes until one of them changes.
func (t *Table[R]) freeze() frozen { return &Table[R]{rows: *t.rows.Copy()} }

func (t *Table[R]) stored() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		t.rows.Scan(func(_ string, row R) bool {
			volume, isVolume := Record(row).(*Volume)
			return isVolume && volume.Reservation != nil || yield(row)
		})
	}
}

// Snapshot takes the records as they are now, in a time that does not depend on their number.
func (tx *Tx) Snapshot(kinds []Kind) *Snapshot {
	s := &Snapshot{Revision: tx.Revision, kinds: kinds, tables: map[reflect.Type]frozen{}}
	for _, kind := range kinds {
		s.tables[reflect.TypeOf(kind.New())] = tx.tableOf(kind.New()).(frozen).freeze()
	}
	return s
}

// Has reports whether a record's key is taken.
func (l *Ledger) Has(record Record) bool { return l.tableOf(record).find(record.Key()) != nil }

// Of yields, in key order, the records of the same type as an example.
func (s *Snapshot) Of(example Record) iter.Seq[Record] {
	return s.tables[reflect.TypeOf(example)].stored()
}

// All yields every record with the name of its kind, in the order of loading.
func (s *Snapshot) All() iter.Seq2[string, Record] {
	return func(yield func(string, Record) bool) {
		for _, kind := range s.kinds {
			for record := range s.Of(kind.New()) {
				if !yield(kind.Name, record) {
					return
				}
			}
		}
	}
}

// Rewind goes back one revision, given the net changes that made the present one.
func (s *Snapshot) Rewind(changes []Change) {
	for _, change := range changes {
		s.tables[reflect.TypeOf(change.Record())].replace(change.New, change.Old)
	}
	s.Revision--
}

// Package restore decides whether records that come from outside make a cluster that works.
package restore

import (
	"fmt"
	"time"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// Table is the records of one kind.
type Table struct {
	Name    string
	Records []ledger.Record
}

// trial is a ledger that is thrown away.
type trial struct {
	*ledger.Ledger
	now   time.Time
	newID func() string
	held  map[holding]bool
	used  resource.Vector // by all claims

	// What is being looked at, to blame.
	table  string
	record ledger.Record
}

// Check takes tables in the order of loading. It applies the rules that records must meet, and then,
// for what no rule foresees, loads them and runs the commands that touch each one.
func Check(tables []Table, now time.Time, newID func() string) (err error) {
	t := &trial{Ledger: ledger.New(), now: now, newID: newID, held: map[holding]bool{}}
	defer func() {
		if recover() != nil {
			err = t.blame(disagrees("does not agree with the other records"))
		}
	}()
	for _, step := range []func(ledger.Record) error{t.load, t.references, t.exercise} {
		if err := t.each(tables, step); err != nil {
			return err
		}
	}
	t.record = nil
	tx := t.Begin(now, newID)
	request.WakeAll(tx)
	request.Retry(tx)
	drain.Settle(tx)
	return t.each(tables, t.dismantle)
}

func (t *trial) each(tables []Table, step func(ledger.Record) error) error {
	for _, table := range tables {
		t.table = table.Name
		for _, t.record = range table.Records {
			if err := step(t.record); err != nil {
				return t.blame(err)
			}
		}
	}
	return nil
}

func (t *trial) blame(err error) error {
	field := "requests" // only the waiters are tried together
	if t.record != nil {
		field = fmt.Sprintf("%s[%.255q]", t.table, t.record.Key())
	}
	return problem.Under(field, err)
}

func (t *trial) load(record ledger.Record) error {
	if err := t.admit(record); err != nil {
		return err
	}
	t.Load(record)
	return nil
}

// exercise tries what would be done to a record in service, and takes it back. A refusal is as good as a success.
func (t *trial) exercise(record ledger.Record) error {
	tx := t.Begin(t.now, t.newID)
	switch r := record.(type) {
	case *ledger.Request:
		_, _ = request.Get(tx, r.ID)
	case *ledger.Task:
		if len(r.Carries)+len(r.Volumes) > 0 {
			_ = request.ReleaseTask(tx, r.ID)
		}
	case *ledger.Service:
		if target := pod.Target(t.Ledger, r); target != nil {
			_, _ = pod.Retarget(tx, r, target)
		}
		pod.VersionsInUse(t.Ledger, r)
	case *ledger.Pod:
		_, _ = pod.Place(tx, &pod.Ask{Service: r.Service, Pod: r.Name})
	case *ledger.Reservation:
		_ = pod.Destroy(tx, r.Service, r.ID)
	}
	tx.Undo(0)
	return nil
}

// dismantle ends a record as a caller would.
func (t *trial) dismantle(record ledger.Record) error {
	tx := t.Begin(t.now, t.newID)
	switch r := record.(type) {
	case *node.Node:
		ledger.Edit(tx, r, func(n *node.Node) { n.State = node.Down })
		_, _ = inventory.WriteOff(tx, r.ID)
	case *ledger.Request:
		_ = request.Release(tx, r.ID)
	case *ledger.Service:
		_, _, _ = pod.Uninstall(tx, r.ID)
	}
	return nil
}

package engine

import (
	"context"
	"slices"
	"time"

	"github.com/berth/berth/internal/domain/audit"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// pinTimeout bounds the one query for which a check holds a cluster's lock.
const pinTimeout = time.Second

// Check compares the ledger with the store at one revision, and its totals with its records. Calls go on meanwhile.
func (c *Cluster) Check(ctx context.Context) (*audit.Report, error) {
	e := c.engine
	// A check keeps one of the store's few connections for as long as it runs.
	if !e.checking.TryLock() {
		return nil, problem.New(problem.Busy, "busy", "this replica is running another check; try again")
	}
	defer e.checking.Unlock()
	rows, err := e.store.Rows(ctx, c.name)
	if err != nil {
		return nil, e.unavailable("begin a check", err)
	}
	defer rows.Close()
	var snapshot *ledger.Snapshot
	var totals *audit.Totals
	var unconfirmed []*step
	report := &audit.Report{}
	err = c.Read(ctx, func(tx *ledger.Tx) (err error) {
		snapshot, totals, unconfirmed = tx.Snapshot(e.Kinds()), audit.Take(tx.Ledger), c.unconfirmed()
		// While the lock is held nothing is decided, so the store can lack only steps that are unconfirmed.
		pinning, cancel := context.WithTimeout(ctx, pinTimeout)
		defer cancel()
		if report.Revision, err = rows.Pin(pinning); err != nil {
			return e.unavailable("begin a check", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if c.writer == nil && report.Revision > 0 {
		return nil, ErrMoved // the cluster has been created since it was opened
	}
	totals.Compare(snapshot, report)
	for _, s := range slices.Backward(unconfirmed) {
		if snapshot.Revision > report.Revision {
			_ = s.encode() // until then its author may be netting the changes
			snapshot.Rewind(s.changes)
		}
	}
	if snapshot.Revision != report.Revision {
		report.Add("clusters", c.name, audit.Different, "the ledger is at revision %d, and SQL at %d", snapshot.Revision, report.Revision)
	}
	if err := rows.Compare(ctx, snapshot, report); err != nil {
		return nil, e.unavailable("check a cluster", err)
	}
	return report, nil
}

// unconfirmed lists the steps whose commit has not been seen, oldest first. It is called with the lock held.
func (c *Cluster) unconfirmed() (steps []*step) {
	if c.writer != nil {
		for _, b := range []*batch{c.writer.flying, c.writer.open} {
			if b != nil {
				steps = append(steps, b.steps...)
			}
		}
	}
	return steps
}

package engine

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/berth/berth/internal/domain/audit"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/restore"
)

// BackupStore reads and writes clusters whole.
type BackupStore interface {
	// Kinds lists every type of record, in the order of loading.
	Kinds() []ledger.Kind
	// Restore is Commit for an empty cluster. It drops the cluster's events, and moves it to a later revision.
	Restore(ctx context.Context, held lease.Lease, revision int64, changes []ledger.Change) error
	Rows(ctx context.Context, cluster string) (audit.Rows, error)
}

// Kinds lists every type of record, in the order of loading.
func (e *Engine) Kinds() []ledger.Kind { return e.store.Kinds() }

// Snapshot returns the records at a committed revision.
func (c *Cluster) Snapshot(ctx context.Context) (snapshot *ledger.Snapshot, err error) {
	err = c.Read(ctx, func(tx *ledger.Tx) error {
		snapshot = tx.Snapshot(c.engine.Kinds())
		return nil
	})
	return snapshot, err
}

var errImporting = problem.New(problem.Unavailable, "importing", "the cluster is being imported; try again")

// Vacant refuses a cluster that has a record.
func (c *Cluster) Vacant(ctx context.Context) error { return c.Read(ctx, c.engine.vacant) }

func (e *Engine) vacant(tx *ledger.Tx) error {
	for table, record := range tx.Snapshot(e.Kinds()).All() {
		return problem.At(problem.Conflict, "cluster", "not_empty", "must be empty, but has %q in %s; import into another cluster or a new database", record.Key(), table)
	}
	return nil
}

// Import fills an empty cluster with tables that were exported at a revision, and returns its new revision.
// That is at least the time in microseconds, which no history that the records have had can have counted up to:
// so every cursor from before is behind it, with no events to follow, even one from after the export.
func (c *Cluster) Import(ctx context.Context, exported int64, tables []restore.Table, dryRun bool) (revision int64, err error) {
	e := c.engine
	if err := restore.Check(tables, e.Now().UTC(), uuid.NewString); err != nil || dryRun {
		return 0, err
	}
	if c.writer == nil {
		if c.writer, err = e.create(c.name); err != nil {
			return 0, err
		}
	}
	var changes []ledger.Change
	for _, table := range tables {
		for _, record := range table.Records {
			changes = append(changes, ledger.Change{New: record})
		}
	}
	if err := ledger.Encode(changes); err != nil {
		return 0, err
	}
	w, reserved, present := c.writer, false, int64(0)
	err = c.Read(ctx, func(tx *ledger.Tx) error {
		if err := e.vacant(tx); err != nil {
			return err
		}
		// The writer takes no more commands but does not stop, which would let the cluster be loaded again.
		w.refusal, reserved, present = errImporting, true, tx.Revision
		return nil
	})
	if reserved {
		defer w.reload()
	}
	if err != nil {
		return 0, err
	}
	revision = max(e.Now().UnixMicro(), exported+1, present+1)
	return revision, w.restore(ctx, present, revision, changes)
}

func (w *writer) restore(ctx context.Context, present, revision int64, changes []ledger.Change) error {
	// A commit is not given up for a caller that has gone, since its outcome would be unknown while the cluster loads.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute+timeToCommit(changes))
	defer cancel()
	held, err := w.engine.store.Acquire(ctx, w.name, w.session.id)
	switch {
	case errors.Is(err, lease.ErrLeased) || err == nil && held.Revision != present:
		return ErrMoved
	case err != nil:
		return w.engine.unavailable("take the cluster for an import", err)
	}
	switch err := w.engine.store.Restore(ctx, held, revision, changes); {
	case errors.Is(err, lease.ErrFenced):
		return ErrMoved
	case errors.Is(err, lease.ErrRejected):
		w.engine.Log.WarnContext(ctx, "an import was rejected", "cluster", w.name, "error", err)
		return problem.New(problem.Invalid, "inconsistent", "the store cannot hold these records; the server's log says why")
	case err != nil:
		w.engine.Log.WarnContext(ctx, "an import failed", "cluster", w.name, "error", err)
		return problem.New(problem.Unavailable, "commit_failed", "the store did not confirm the import; repeat it, and if the cluster is then not empty, it took effect")
	}
	w.engine.Log.InfoContext(ctx, "imported", "cluster", w.name, "records", len(changes), "revision", revision)
	return nil
}

// reload stops a writer that was held for an import, so that another loads what is stored.
func (w *writer) reload() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refusal = nil
	w.refuse(ErrMoved)
}

package repo

import (
	"context"
	"time"

	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
)

// Kinds lists every type of record that can be stored, in the order of loading.
func (*Store) Kinds() []ledger.Kind {
	kinds := make([]ledger.Kind, len(tables))
	for i, t := range tables {
		kinds[i] = ledger.Kind{Name: t.name, New: t.fresh}
	}
	return kinds
}

// Restore fills an empty cluster with encoded changes in one transaction, and moves it to a later revision that has no history.
func (s *Store) Restore(ctx context.Context, held lease.Lease, revision int64, changes []ledger.Change) error {
	// Events from before would lead a watcher up to the gap, and across it.
	if err := s.Prune(ctx, held.Cluster, held.Revision, time.Time{}); err != nil {
		return err
	}
	return s.dialect.commit(ctx, &commit{Lease: held, next: revision, writes: writes(changes)})
}

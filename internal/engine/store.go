package engine

import (
	"context"
	"time"

	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
)

// Store is where clusters are kept. A method that returns nil has committed durably.
type Store interface {
	TokenStore
	BackupStore

	// Join registers a server for a term, counted from each call of Join or Renew. A term of 0 needs no renewal.
	Join(ctx context.Context, server lease.Server) (term time.Duration, err error)
	// Renew returns lease.ErrFenced once another server has struck this one off.
	Renew(ctx context.Context, server string) error
	Leave(ctx context.Context, server string) error
	// Survey covers one cluster or, with "", all.
	Survey(ctx context.Context, cluster string) (lease.Survey, error)

	// Acquire raises a cluster's epoch, creating the cluster if need be. It returns lease.ErrLeased while
	// another server is alive and leads it.
	Acquire(ctx context.Context, cluster, server string) (lease.Lease, error)
	// Hand passes a lease to another server.
	Hand(ctx context.Context, held lease.Lease, server string) error

	// Load passes every record to add, in the order that ledger.Load needs. It returns lease.ErrOutdated
	// if there may be records that this release does not know.
	Load(ctx context.Context, cluster string, add func(ledger.Record)) error
	// Commit writes net changes, which are encoded, and advances the revision by one for each event. It returns lease.ErrFenced
	// unless the epoch and revision are the lease's, and lease.ErrRejected if a constraint fails.
	// After any other error the outcome is unknown.
	Commit(ctx context.Context, held lease.Lease, changes []ledger.Change, events []event.Event) error

	// Events returns some of the events that are still kept after a revision, in order.
	Events(ctx context.Context, cluster string, after int64) ([]event.Event, error)
	// Prune drops the events up to a revision, and those from before a time.
	Prune(ctx context.Context, cluster string, revision int64, before time.Time) error
}

package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
)

// Observer is told of each transaction that a writer sends: its revisions, its time and how it ended. It must not block.
type Observer func(revisions int, took time.Duration, err error)

// Observe sets the engine's one observer.
func (e *Engine) Observe(observer Observer) { e.observer.Store(&observer) }

// observed is a store whose commits are reported.
type observed struct {
	Store
	observer *atomic.Pointer[Observer]
}

func (s observed) Commit(ctx context.Context, held lease.Lease, changes []ledger.Change, events []event.Event) error {
	began := time.Now()
	err := s.Store.Commit(ctx, held, changes, events)
	if observer := s.observer.Load(); observer != nil {
		(*observer)(len(events), time.Since(began), err)
	}
	return err
}

// Led returns, by name, the clusters that this replica leads or is loading. It does not ask the store.
func (e *Engine) Led() map[string]*Cluster {
	clusters := map[string]*Cluster{}
	for _, w := range e.led() {
		clusters[w.name] = &Cluster{engine: e, name: w.name, writer: w}
	}
	return clusters
}

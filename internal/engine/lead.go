package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
)

const (
	tickEvery = time.Second
	// retryAfter is how long calls are refused after a load has failed, before another is tried.
	retryAfter = 250 * time.Millisecond
)

// run leads the cluster until the writer is stopped or a commit fails.
func (w *writer) run() {
	ctx, cancel := context.WithCancel(context.Background())
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel()
	helpers.Go(func() {
		select {
		case <-w.stopped:
			cancel()
		case <-ctx.Done():
		}
	})
	held, err := w.load(ctx)
	if err != nil {
		outdated := errors.Is(err, lease.ErrOutdated)
		if outdated {
			w.engine.retire(err)
		}
		if outdated || errors.Is(err, lease.ErrLeased) {
			w.stop(ErrMoved)
			close(w.loaded)
			return
		}
		w.stop(w.engine.unavailable("load the cluster "+w.name, err))
		close(w.loaded)
		time.Sleep(retryAfter)
		return
	}
	close(w.loaded)
	defer every(ctx, &helpers, tickEvery, w.tick)()
	defer every(ctx, &helpers, pruneEvery, w.prune)()
	for last := false; !last; {
		select {
		case <-w.kick:
		case <-w.stopped:
			last = true
		}
		// Calls that are ready to decide get into this batch. With none, that takes no time.
		runtime.Gosched()
		if err := w.flush(&held); err != nil {
			w.engine.Log.Warn("a commit failed; the cluster will be loaded afresh", "cluster", w.name, "error", err)
			return
		}
	}
	w.bequeath(held)
}

// MaxLoads is how many clusters a replica loads at once. More would use up their time in waiting for a connection.
const MaxLoads = 4

func (w *writer) load(ctx context.Context) (held lease.Lease, err error) {
	// Records are read without a snapshot, so a replica that is deposed meanwhile may get some that do not agree.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the records do not agree: %v", cause)
		}
	}()
	if err := w.engine.loads.Acquire(ctx, 1); err != nil {
		return held, err
	}
	defer w.engine.loads.Release(1)
	began := time.Now()
	acquiring, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	if held, err = w.engine.store.Acquire(acquiring, w.name, w.session.id); err != nil {
		return held, err
	}
	// A load may take any time, but one that falls silent is on a dead connection.
	loading, giveUp := context.WithCancel(ctx)
	defer giveUp()
	l, silence := ledger.New(), time.AfterFunc(commitTimeout, giveUp)
	defer silence.Stop()
	err = w.engine.store.Load(loading, w.name, func(record ledger.Record) {
		silence.Reset(commitTimeout)
		if r, ok := record.(*ledger.Request); ok {
			r.Members = l.Share(r.Members)
		}
		l.Load(record)
	})
	if err != nil {
		return held, err
	}
	w.feed.start(held.Revision)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ledger, w.revision, l.Hints.Paced = l, held.Revision, true
	if held.Revision > 0 {
		w.engine.Log.Info("leading", "cluster", w.name, "epoch", held.Epoch, "revision", held.Revision, "took", time.Since(began).Round(time.Millisecond))
	}
	return held, w.apply(w.engine.Now().UTC(), func(tx *ledger.Tx) error {
		request.WakeAll(tx)
		return nil
	}, true)
}

func (w *writer) tick(context.Context) {
	_, _, err := w.decide(func(tx *ledger.Tx) error {
		request.Retry(tx)
		return nil
	}, true)
	if _, expected := errors.AsType[*problem.Error](err); err != nil && !expected {
		w.engine.Log.Error("a tick failed", "cluster", w.name, "error", err)
	}
}

func (w *writer) bequeath(held lease.Lease) {
	w.mu.Lock()
	heir := w.heir
	w.mu.Unlock()
	if heir == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), controlTimeout)
	defer cancel()
	if err := w.engine.store.Hand(ctx, held, heir); err != nil {
		w.engine.Log.Warn("could not hand over", "cluster", w.name, "error", err)
	}
}

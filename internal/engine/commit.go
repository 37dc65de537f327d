package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
)

const (
	tickEvery = time.Second
	// retryAfter is how long calls are refused after a load has failed, before another is tried.
	retryAfter = 250 * time.Millisecond
	// A commit that takes longer than this is taken to be on a dead connection.
	commitTimeout, timeoutPerChange, timeoutPerByte = 10 * time.Second, time.Millisecond, time.Microsecond / 2
)

// allowance is the time that a commit of encoded changes is given.
func allowance(changes []ledger.Change) time.Duration {
	total := commitTimeout
	for i := range changes {
		total += timeoutPerChange + time.Duration(len(changes[i].Doc))*timeoutPerByte
	}
	return total
}

var errUnknown = problem.New(problem.Unavailable, "commit_failed",
	"the store did not confirm the commit, so the call may or may not have taken effect; repeat it with the same id")

// step is one command's changes, and one revision.
type step struct {
	revision int64
	at       time.Time
	changes  []ledger.Change

	once  sync.Once
	event event.Event
	err   error
}

// encode nets and encodes the changes. Their author does that while an earlier batch commits, unless the
// writer needs them first.
func (s *step) encode() error {
	s.once.Do(func() {
		// Once would count a panic as done, and the step would be stored without its documents.
		defer func() {
			if cause := recover(); cause != nil {
				s.err = fmt.Errorf("encoding panicked: %v\n%s", cause, debug.Stack())
			}
		}()
		s.changes = ledger.Net(s.changes)
		s.event, s.err = event.Of(s.revision, s.at, s.changes), ledger.Encode(s.changes)
	})
	return s.err
}

// batch is the steps of one transaction.
type batch struct {
	steps []*step
	done  chan struct{}
	// Once done is closed: unless failure is nil, only the first committed steps are known to be stored.
	committed int
	failure   error
}

// point is a place in the order of commits. The zero value has been passed.
type point struct {
	batch *batch
	steps int
}

func (b *batch) end() point {
	if b == nil {
		return point{}
	}
	return point{b, len(b.steps)}
}

// wait returns once the point is committed. author says that the caller made its last step.
// A call that surely changed nothing gets ErrMoved, and so is run again on what is stored.
func (p point) wait(author bool) error {
	if p.batch == nil {
		return nil
	}
	b := p.batch
	switch <-b.done; {
	case b.failure == nil || p.steps > 0 && p.steps <= b.committed:
		return nil
	case !author || errors.Is(b.failure, lease.ErrFenced):
		return ErrMoved
	case !errors.Is(b.failure, lease.ErrRejected):
		return errUnknown
	case p.steps == b.committed+1:
		return b.failure
	}
	return ErrMoved
}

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

func (w *writer) load(ctx context.Context) (held lease.Lease, err error) {
	// Records are read without a snapshot, so a replica that is deposed meanwhile may get some that do not agree.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the records do not agree: %v", cause)
		}
	}()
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
	w.ledger, w.revision = l, held.Revision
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

// flush commits the open batch. If that fails, so does all that was decided on top of it.
func (w *writer) flush(held *lease.Lease) error {
	w.mu.Lock()
	b := w.open
	w.open, w.flying = nil, b
	w.mu.Unlock()
	if b == nil {
		return nil
	}
	b.failure = w.commit(held, b.steps)
	if errors.Is(b.failure, lease.ErrRejected) && len(b.steps) > 1 {
		// Find the one command at fault, so that those before it stand.
		for b.failure = nil; b.failure == nil && b.committed < len(b.steps); {
			if b.failure = w.commit(held, b.steps[b.committed:][:1]); b.failure == nil {
				b.committed++
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.flying = nil; b.failure != nil {
		w.refuse(ErrMoved)
		if w.open != nil {
			w.open.failure = lease.ErrFenced // it was never sent
			close(w.open.done)
		}
	}
	close(b.done)
	return b.failure
}

func (w *writer) commit(held *lease.Lease, steps []*step) error {
	events, parts := make([]event.Event, len(steps)), make([][]ledger.Change, len(steps))
	for i, s := range steps {
		if err := s.encode(); err != nil {
			return fmt.Errorf("%w: %w", lease.ErrRejected, err)
		}
		events[i], parts[i] = s.event, s.changes
	}
	changes := ledger.Net(slices.Concat(parts...))
	ctx, cancel := context.WithTimeout(context.Background(), allowance(changes))
	defer cancel()
	if err := w.engine.store.Commit(ctx, *held, changes, events); err != nil {
		return err
	}
	held.Revision += int64(len(steps))
	w.feed.publish(events)
	return nil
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

package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// A commit that takes longer than this is taken to be on a dead connection.
const commitTimeout, timeoutPerChange, timeoutPerByte = 10 * time.Second, time.Millisecond, time.Microsecond / 2

// timeToCommit is the time that a commit of encoded changes is given.
func timeToCommit(changes []ledger.Change) time.Duration {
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
	changes := slices.Concat(parts...)
	if len(steps) > 1 { // each step is net already
		changes = ledger.Net(changes)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeToCommit(changes))
	defer cancel()
	if err := w.engine.store.Commit(ctx, *held, changes, events); err != nil {
		return err
	}
	held.Revision += int64(len(steps))
	w.feed.publish(events)
	return nil
}

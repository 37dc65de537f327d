package engine

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
)

// MaxWaiting limits the calls that one cluster has in hand. More are told to come back.
const MaxWaiting = 4096

// writer holds one cluster in memory for one epoch. Commands decide under its lock, on their callers'
// goroutines, while its own goroutine commits what was decided before. After any failure it is thrown
// away, and another is loaded from the store.
type writer struct {
	engine  *Engine
	session *session
	name    string
	loaded  chan struct{} // closed once commands can run, or never will
	stopped chan struct{}
	kick    chan struct{} // the open batch needs committing
	waiting atomic.Int32
	feed    feed

	mu       sync.Mutex
	ledger   *ledger.Ledger
	revision int64  // the last one decided
	open     *batch // takes the next command's changes; nil if nothing awaits a commit
	flying   *batch // being committed
	refusal  error  // set once no more commands are taken
	heir     string // the server to hand the cluster to
	signals  map[string]*signal
}

func newWriter(e *Engine, name string) *writer {
	return &writer{
		engine: e, session: e.session, name: name, signals: map[string]*signal{},
		loaded: make(chan struct{}), stopped: make(chan struct{}), kick: make(chan struct{}, 1),
	}
}

func (w *writer) do(ctx context.Context, command Command, write bool) error {
	defer w.waiting.Add(-1)
	if w.waiting.Add(1) > MaxWaiting {
		return problem.New(problem.Busy, "busy", "the cluster has %d calls in hand; try again", MaxWaiting)
	}
	if err := w.await(ctx); err != nil {
		return err
	}
	// Writes that arrive together are all decoded first, and then decide one after another with the ledger in the cache.
	if write && w.waiting.Load() > 1 {
		runtime.Gosched()
	}
	seen, made, err := w.decide(command, write)
	if made != nil {
		_ = made.encode() // the commit reports a failure
	}
	if failed := seen.wait(made != nil); failed != nil {
		return failed
	}
	return err
}

// await waits for the cluster to load.
func (w *writer) await(ctx context.Context) error {
	select {
	case <-w.loaded:
		return nil
	default:
	}
	select {
	case <-w.loaded:
		return nil
	case <-ctx.Done():
		return problem.New(problem.Unavailable, "loading", "the cluster is being loaded; try again")
	}
}

// decide runs a command, and returns the point in the commits that its answer must wait for, and its step if it made one.
func (w *writer) decide(command Command, write bool) (seen point, made *step, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refusal != nil {
		return point{}, nil, w.refusal
	}
	defer func() {
		// The ledger may be half changed. What was decided before is sound, and is still committed.
		if cause := recover(); cause != nil {
			w.refuse(ErrMoved)
			err = fmt.Errorf("a command panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	now := w.engine.Now().UTC()
	if w.ledger.Due(now) != nil {
		_ = w.apply(now, lapse, true) // it cannot fail
	}
	before := w.revision
	if err = w.apply(now, command, write); w.revision > before {
		made = w.open.steps[len(w.open.steps)-1]
	}
	switch {
	case w.open == nil && !w.session.current():
		// Only a commit, even of nothing, can now show that no other replica has taken over.
		return w.batch().end(), made, err
	case w.open != nil:
		return w.open.end(), made, err
	}
	return w.flying.end(), made, err
}

func (w *writer) apply(now time.Time, command Command, write bool) error {
	tx := w.ledger.Begin(now, uuid.NewString)
	tx.Revision = w.revision
	err := command(tx)
	if err != nil || !write {
		tx.Undo(0)
		return err
	}
	if drain.Settle(tx); len(tx.Changes()) > 0 {
		w.revision++
		b := w.batch()
		b.steps = append(b.steps, &step{revision: w.revision, at: now, changes: tx.Changes()})
		w.notify(tx.Changes())
	}
	return nil
}

// batch returns the open batch, opening one if need be.
func (w *writer) batch() *batch {
	if w.open == nil {
		w.open = &batch{done: make(chan struct{})}
		select {
		case w.kick <- struct{}{}:
		default:
		}
	}
	return w.open
}

// maxLapses bounds the records that one command clears up for.
const maxLapses = 10_000

// lapse deals with the records whose time has come.
func lapse(tx *ledger.Tx) error {
	for i := 0; i < maxLapses && tx.Due(tx.Now) != nil; i++ {
		if r, ok := tx.Due(tx.Now).(*ledger.Request); ok {
			request.Lapse(tx, r)
		} else {
			tx.Delete(tx.Due(tx.Now))
		}
	}
	return nil
}

// stop takes no more commands. Those already decided are still committed.
func (w *writer) stop(why error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refuse(why)
}

func (w *writer) refuse(why error) {
	if w.refusal == nil {
		w.refusal = why
		close(w.stopped)
	}
}

// hand stops the writer and passes the cluster to another server.
func (w *writer) hand(to string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heir = to
	w.refuse(ErrMoved)
}

// size counts the records that are commonest, and reports whether the writer takes commands.
func (w *writer) size() (records int, serving bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ledger == nil || w.refusal != nil {
		return 0, false
	}
	return w.ledger.Nodes.Len() + w.ledger.Requests.Len() + w.ledger.Tasks.Len() + w.ledger.Reservations.Len(), true
}

// signal fires when a request changes.
type signal struct {
	fired    chan struct{}
	watchers int
}

// watch is called with the lock held.
func (w *writer) watch(id string) *signal {
	if w.signals[id] == nil {
		w.signals[id] = &signal{fired: make(chan struct{})}
	}
	w.signals[id].watchers++
	return w.signals[id]
}

func (w *writer) unwatch(id string, s *signal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.watchers--; s.watchers == 0 && w.signals[id] == s {
		delete(w.signals, id)
	}
}

func (w *writer) notify(changes []ledger.Change) {
	for i := 0; i < len(changes) && len(w.signals) > 0; i++ {
		if r, ok := changes[i].Record().(*ledger.Request); ok && w.signals[r.ID] != nil {
			close(w.signals[r.ID].fired)
			delete(w.signals, r.ID)
		}
	}
}

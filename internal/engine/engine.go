// Package engine runs commands against clusters: one writer for each, in order, and with no answer
// before its commit.
package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/problem"
)

// DefaultCluster exists from the first start.
const DefaultCluster = "default"

// MaxClusters limits the clusters of one store.
const MaxClusters = 10_000

// Options configure an engine.
type Options struct {
	Address   string        // the URL at which other replicas reach this one
	Retention time.Duration // how long events are kept
	Log       *slog.Logger
	Now       func() time.Time // the time that commands see; time.Now unless set
}

// Engine is one replica.
type Engine struct {
	store    Store
	keys     keyring
	loads    *semaphore.Weighted
	observer atomic.Pointer[Observer]
	Options
	stopRenewing, stopSurveying  context.CancelFunc
	renewing, surveying, writing sync.WaitGroup
	checking                     sync.Mutex
	retired                      sync.Once
	retiring                     sync.WaitGroup

	mu      sync.RWMutex
	session *session
	writers map[string]*writer // the clusters that are led here, or being loaded
	leaders map[string]*Leader // the others, as last surveyed
	count   int                // of clusters, as last surveyed
	closed  bool
}

// Start joins the store and begins to lead the clusters that nobody does.
func Start(ctx context.Context, store Store, options Options) (*Engine, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	e := &Engine{Options: options, loads: semaphore.NewWeighted(MaxLoads), writers: map[string]*writer{}, leaders: map[string]*Leader{}}
	e.store = observed{store, &e.observer}
	if err := e.join(ctx); err != nil {
		return nil, fmt.Errorf("join the store: %w", err)
	}
	ctx = context.WithoutCancel(ctx)
	e.stopRenewing = every(ctx, &e.renewing, renewEvery, e.renew)
	e.stopSurveying = every(ctx, &e.surveying, surveyEvery, e.survey)
	return e, nil
}

// every runs step now and then again and again, until the function returned is called.
func every(ctx context.Context, group *sync.WaitGroup, interval time.Duration, step func(context.Context)) context.CancelFunc {
	ctx, cancel := context.WithCancel(ctx)
	group.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for ctx.Err() == nil {
			step(ctx)
			select {
			case <-ticker.C:
			case <-ctx.Done():
			}
		}
	})
	return cancel
}

// Yield is Close if another replica is alive to take over, so that no cluster waits for this one's slowest caller.
func (e *Engine) Yield(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	survey, err := e.store.Survey(ctx, DefaultCluster)
	if err != nil || !slices.ContainsFunc(survey.Servers, func(s lease.Server) bool { return s.ID != e.ID() }) {
		return err
	}
	return e.Close(ctx)
}

// Close commits what was decided and gives up the leases, so that another replica can lead at once.
// Afterwards Open still finds other leaders. It may be called again.
func (e *Engine) Close(ctx context.Context) error {
	defer e.retiring.Wait()
	return e.leave(ctx)
}

// retire makes this replica one that only forwards. It does not wait, since a writer calls it.
func (e *Engine) retire(why error) {
	e.retired.Do(func() {
		e.Log.Error("this replica gives up its clusters, and will only forward calls", "error", why)
		e.retiring.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
			defer cancel()
			_ = e.leave(ctx) // its registration runs out anyway
		})
	})
}

func (e *Engine) leave(ctx context.Context) error {
	e.stopSurveying()
	e.surveying.Wait()
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	for _, w := range e.led() {
		w.stop(ErrMoved)
	}
	e.writing.Wait()
	e.stopRenewing()
	e.renewing.Wait()
	return e.store.Leave(ctx, e.session.id)
}

func (e *Engine) led() []*writer {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return slices.Collect(maps.Values(e.writers))
}

// ID is the name under which other replicas know this one, until it has to join again.
func (e *Engine) ID() string {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.session.id
}

// Leader is another replica that leads a cluster.
type Leader struct {
	lease.Server
	// Leading is done once it is seen to lead no more.
	Leading context.Context
	depose  context.CancelFunc
}

// ErrMoved means that a call was not run, because the cluster is no longer led here. Opening it again finds its leader.
var ErrMoved = problem.New(problem.Unavailable, "leader_changing", "the cluster is changing leader; try again")

// unavailable hides a store's error, which may hold an address, from callers.
func (e *Engine) unavailable(doing string, err error) error {
	if !errors.Is(err, context.Canceled) {
		e.Log.Warn("the store failed", "doing", doing, "error", err)
	}
	return problem.New(problem.Unavailable, "store_unavailable", "the store cannot be reached; try again")
}

// Open finds where a cluster is led, and takes the lead if nobody has it. With fresh it asks the store
// rather than go by the last survey. It creates nothing.
func (e *Engine) Open(ctx context.Context, name string, fresh bool) (*Cluster, error) {
	e.mu.RLock()
	w, leader := e.writers[name], e.leaders[name]
	e.mu.RUnlock()
	if w != nil || leader != nil && !fresh {
		return &Cluster{engine: e, name: name, writer: w, leader: leader}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	survey, err := e.store.Survey(ctx, name)
	if err != nil {
		return nil, e.unavailable("find a leader", err)
	}
	c := &Cluster{engine: e, name: name}
	if server, exists := survey.Leaders[name]; exists || name == DefaultCluster {
		if c.leader = e.follow(name, server); c.leader == nil {
			c.writer, err = e.lead(name)
		}
	}
	return c, err
}

// follow notes who leads a cluster. It returns nil if that is nobody, or this replica.
func (e *Engine) follow(name string, server lease.Server) *Leader {
	e.mu.Lock()
	defer e.mu.Unlock()
	leader := e.leaders[name]
	if leader != nil && leader.Server == server {
		return leader
	}
	if leader != nil {
		leader.depose()
		delete(e.leaders, name)
	}
	if server.ID == "" || server.ID == e.session.id {
		return nil
	}
	leader = &Leader{Server: server}
	leader.Leading, leader.depose = context.WithCancel(context.Background())
	e.leaders[name] = leader
	return leader
}

// lead returns a cluster's writer, starting one if there is none.
func (e *Engine) lead(name string) (*writer, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, ErrMoved
	}
	if w := e.writers[name]; w != nil {
		return w, nil
	}
	w := newWriter(e, name)
	e.writers[name] = w
	e.writing.Go(func() {
		w.run()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.writers, name)
	})
	return w, nil
}

// create is lead for a cluster that does not exist yet.
func (e *Engine) create(name string) (*writer, error) {
	e.mu.RLock()
	full := max(e.count, len(e.writers)) >= MaxClusters
	e.mu.RUnlock()
	if full {
		return nil, problem.At(problem.Invalid, "cluster", "too_many", "would be past the limit of %d clusters", MaxClusters)
	}
	return e.lead(name)
}

// Clusters lists the names of the store's clusters in order, whichever replica leads them.
func (e *Engine) Clusters(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	survey, err := e.store.Survey(ctx, "")
	if err != nil {
		return nil, e.unavailable("list clusters", err)
	}
	return slices.Sorted(maps.Keys(survey.Leaders)), nil
}

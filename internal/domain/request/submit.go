package request

import (
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/problem"
)

// scheduler is one command's view of whose turn it is.
type scheduler struct {
	*ledger.Tx
	dry      bool                // the changes will be undone, so nothing may be learned from them
	earmarks map[string]*earmark // by partition; good until room is freed, or taken by work that they do not bind
	met      map[string]bool     // whether any node meets some constraints
	scans    int
	terse    bool     // refusals are not explained node by node
	parked   []string // by a dry run
	arriving allowance
	waking   pace
}

// Result is a request as it stands.
type Result struct {
	*ledger.Request
	Tasks   []*ledger.Task     // the live ones, in the order placed
	Refusal *placement.Refusal // why the rest wait, or were dropped
	Victims []*ledger.Task     // to stop and release, so that it can be placed
	Scores  []placement.Score
	Created bool // this call stored the request
	DryRun  bool
}

// Submit places what it can of an ask, and queues or drops the rest. An error leaves the ledger as it was.
func Submit(tx *ledger.Tx, ask *Ask) (Result, error) { return (&scheduler{Tx: tx}).submit(ask) }

var errUndecided = problem.New(problem.Busy, "not_decided", "the requests before it in the batch took too much searching or storage; send it again")

// SubmitAll submits asks in order. Each has a result or an error.
func SubmitAll(tx *ledger.Tx, asks []*Ask) ([]Result, []error) {
	s, meter := &scheduler{Tx: tx}, Measure(tx)
	results, errs := make([]Result, len(asks)), make([]error, len(asks))
	for i, ask := range asks {
		if meter.Spent() {
			errs[i] = errUndecided
			continue
		}
		s.terse = meter.effort() > terseEffort
		results[i], errs[i] = s.submit(ask)
	}
	return results, errs
}

func (s *scheduler) submit(ask *Ask) (Result, error) {
	w, err := ask.read(s.Config, &s.Hints.Rules)
	if err != nil {
		s.Fleet.Effort += constraint.SetUp(w.Rules, nil)
		return Result{}, err
	}
	s.Fleet.Effort += constraint.SetUp(w.Rules, w.Affinity)
	r := &ledger.Request{ID: ask.ID, Arrival: s.NextArrival(), Pending: ask.Tasks()}
	if r.ID == "" {
		r.ID = s.NewID()
	} else if r.Digest = ledger.Digest(&w); s.Requests.Get(r.ID) != nil {
		return s.replay(r, ask.DryRun)
	}
	if r.Terms, err = resolve(s.Ledger, &w); err != nil {
		return Result{}, err
	}
	if err := checkWeight(&r.Terms, r.Pending); err != nil {
		return Result{}, err
	}
	r.Members, r.Until = s.Share(r.Members), until(s.Tx, r.TTL)
	if s.dry = ask.DryRun; !s.dry {
		// Room that the command has already freed goes to the waiters first.
		s.wake()
	}
	mark := s.Mark()
	s.arriving = allowance{request: r.ID}
	defer func() { s.arriving = allowance{} }()
	tasks := s.admit(r)
	result := Result{Request: r, Tasks: tasks, Refusal: r.Dropped}
	// Waking may have placed more of the request, or marked its tasks as victims.
	if !ask.Quiet && !s.arriving.cut && (r.Pending > 0 || s.Promising.First(ledger.All) != nil) {
		result = s.result(s.Requests.Get(r.ID))
	}
	if s.arriving.cut {
		s.Undo(mark)
		s.forget(true)
		return Result{}, errTooCostly
	}
	if ask.Explain {
		result.Scores = s.scores(&result)
	}
	if result.DryRun = ask.DryRun; ask.DryRun || r.Drop && r.Placed == 0 {
		s.Undo(mark)
		s.forget(len(result.Tasks) > 0)
	} else {
		result.Created = true
	}
	return result, nil
}

// forget drops what was learned from changes that have been undone.
func (s *scheduler) forget(placed bool) {
	for i := 0; placed && i < len(s.parked); i++ {
		s.Queues.Nudge(s.parked[i])
	}
	s.earmarks, s.parked = nil, nil
}

func (s *scheduler) replay(asked *ledger.Request, dryRun bool) (Result, error) {
	stored := s.Requests.Get(asked.ID)
	if stored.Digest != asked.Digest {
		return Result{}, problem.At(problem.Conflict, "id", "id_in_use", "%q names a request with another body", asked.ID)
	}
	result := s.result(stored)
	result.DryRun = dryRun
	return result, nil
}

// admit stores a new request with whatever of it fits.
func (s *scheduler) admit(r *ledger.Request) []*ledger.Task {
	for _, volume := range keptVolumes(s.Ledger, r.Members...) {
		ledger.Edit(s.Tx, volume, func(v *ledger.Volume) { v.Request = r.ID })
	}
	p := s.placer(r)
	tasks := p.place(r.Pending)
	if s.arriving.cut {
		return nil
	}
	if r.Pending > 0 && r.Drop {
		r.Dropped = s.explain(r)
		r.Pending = 0
	}
	s.Put(r)
	if r.Placed > 0 && !s.dry {
		s.Learn(r)
	}
	if r.Pending > 0 {
		p.contest()
		s.preempt(r)
	}
	if !s.dry && (r.Placed > 0 || r.Pending > 0) {
		s.wake()
	}
	return tasks
}

func (s *scheduler) scores(result *Result) (scores []placement.Score) {
	demand, scored := result.Members[0].Demand(s.Fleet.Registry), map[string]bool{}
	for _, task := range result.Tasks {
		if !scored[task.Node] {
			scored[task.Node], scores = true, append(scores, s.Fleet.Score(task.Node, &demand))
		}
	}
	return scores
}

// Get returns a request as it stands. One that was released is gone.
func Get(tx *ledger.Tx, id string) (Result, error) {
	r := tx.Requests.Get(id)
	if r == nil || r.Ending == ledger.Released {
		return Result{}, problem.Missing("request", id)
	}
	return (&scheduler{Tx: tx}).result(r), nil
}

func (s *scheduler) result(r *ledger.Request) Result {
	result := Result{Request: r, Tasks: Tasks(s.Ledger, r.ID), Refusal: r.Dropped}
	if r.Pending > 0 {
		result.Refusal, result.Victims = s.explain(r), slices.Collect(s.TasksByVictor.Of(r.ID))
	}
	return result
}

// Tasks lists a request's live tasks in the order placed.
func Tasks(l *ledger.Ledger, id string) []*ledger.Task {
	// Their ids differ only in a number at the end, and the index has them in order as text.
	return slices.SortedStableFunc(l.TasksByOwner.Of(id), func(a, b *ledger.Task) int { return len(a.ID) - len(b.ID) })
}

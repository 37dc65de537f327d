package simulate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// command runs one call as the engine does: the command, and then the waiters' turn. An error ends the simulation, so
// nothing is undone. Every request has an id and none has volumes, so no random id is ever needed.
func command(l *ledger.Ledger, now int64, run func(*ledger.Tx) error, observe func(ledger.Change)) error {
	tx := l.Begin(time.UnixMilli(now).UTC(), nil)
	if err := run(tx); err != nil {
		return err
	}
	request.Wake(tx)
	for _, change := range tx.Changes() {
		if observe != nil {
			observe(change)
		}
	}
	return nil
}

// step is the state from some point on: a time in seconds or, in a fill, the percentage of demand that has arrived.
type step struct{ at, allocated, unplaced float64 }

// departure is a task's end. Those of one instant go in the order in which they were placed.
type departure struct {
	at    int64
	order int
	task  string
}

// replay is the course of a trace under one policy.
type replay struct {
	*simulation
	outcome    Outcome
	ledger     *ledger.Ledger
	now        int64
	offered    float64         // in a fill
	byID       map[string]*job // those that have arrived
	departures *btree.BTreeG[departure]
	waits      []int64
	onNode     map[string]int
	used       map[string]resource.Amount
	usedTime   map[string]float64 // the percentage in use, times milliseconds
}

func (s *simulation) replay(ctx context.Context, policy placement.Policy) (Outcome, error) {
	l, err := s.cluster(policy)
	if err != nil {
		return Outcome{}, err
	}
	r := &replay{
		simulation: s, outcome: Outcome{Policy: policy, steps: []step{{}}}, ledger: l,
		byID: map[string]*job{}, onNode: map[string]int{}, used: map[string]resource.Amount{}, usedTime: map[string]float64{},
		departures: btree.NewBTreeG(func(a, b departure) bool { return cmp.Or(cmp.Compare(a.at, b.at), a.order-b.order) < 0 }),
	}
	for i, j := range s.jobs {
		if err := r.departUpTo(ctx, j.arrival); err != nil {
			return Outcome{}, err
		}
		r.advance(j.arrival)
		r.byID[j.ask.ID], r.offered = j, r.offered+s.demands[i]
		r.outcome.Unplaced += j.ask.Tasks()
		if err := r.do(func(tx *ledger.Tx) error { _, err := request.Submit(tx, &j.ask); return err }); err != nil {
			return Outcome{}, s.trace.blame(j, "", err)
		}
		if s.Mode == Fill {
			s.Progress(j.ask.Tasks())
		}
	}
	if err := r.departUpTo(ctx, cmp.Or(s.Until.Milliseconds(), math.MaxInt64)); err != nil {
		return Outcome{}, err
	}
	r.advance(max(r.now, s.Until.Milliseconds()))
	r.record()
	return r.sumUp(), nil
}

func (r *replay) departUpTo(ctx context.Context, limit int64) error {
	for ctx.Err() == nil {
		next, some := r.departures.Min()
		if !some || next.at > limit {
			return nil
		}
		r.departures.Delete(next)
		r.advance(next.at)
		if err := r.do(func(tx *ledger.Tx) error { return request.ReleaseTask(tx, next.task) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *replay) advance(to int64) {
	for _, scalar := range r.report.Capacity {
		r.usedTime[scalar.Name] += r.percent(scalar.Name) * float64(to-r.now)
	}
	r.now = to
}

func (r *replay) percent(name string) float64 {
	return 100 * float64(r.used[name]) / float64(r.report.Capacity.Get(name))
}

func (r *replay) do(run func(*ledger.Tx) error) error {
	err := command(r.ledger, r.now, run, r.observe)
	r.outcome.Nodes = max(r.outcome.Nodes, len(r.onNode))
	r.record()
	return err
}

func (r *replay) observe(change ledger.Change) {
	if task, ok := change.Old.(*ledger.Task); ok && change.New == nil {
		r.charge(task, -1)
	}
	if task, ok := change.New.(*ledger.Task); ok && change.Old == nil {
		r.charge(task, 1)
		j := r.byID[task.Request]
		r.waits = append(r.waits, r.now-j.arrival)
		r.outcome.Placed++
		r.outcome.Unplaced--
		if r.Mode == ByTime {
			r.Progress(1)
		}
		if j.duration != forever {
			r.departures.Set(departure{r.now + j.duration, r.outcome.Placed, task.ID})
		}
	}
}

func (r *replay) charge(task *ledger.Task, sign int) {
	for _, scalar := range task.Resources {
		r.used[scalar.Name] += resource.Amount(sign) * scalar.Amount
	}
	if r.onNode[task.Node] += sign; r.onNode[task.Node] == 0 {
		delete(r.onNode, task.Node)
	}
}

func (r *replay) record() {
	now := step{r.offered, r.percent(r.report.Resource), float64(r.outcome.Unplaced)}
	if r.Mode == ByTime {
		now.at = seconds(r.now)
	}
	if last := len(r.outcome.steps) - 1; r.outcome.steps[last].at == now.at {
		r.outcome.steps = r.outcome.steps[:last]
	}
	r.outcome.steps = append(r.outcome.steps, now)
}

func (r *replay) sumUp() Outcome {
	o := r.outcome
	o.Allocated = map[string]float64{}
	for _, name := range r.report.Resources() {
		percent := r.percent(name)
		if r.now > 0 {
			percent = r.usedTime[name] / float64(r.now)
		}
		o.Allocated[name] = math.Round(percent*1000) / 1000
	}
	if r.Mode == Fill {
		return o
	}
	o.Span = new(seconds(r.now))
	if n := len(r.waits); n > 0 {
		slices.Sort(r.waits)
		var sum float64
		for _, wait := range r.waits {
			sum += float64(wait)
		}
		// By nearest rank, so each is a wait that some task had.
		percentile := func(p int) float64 { return seconds(r.waits[(n*p+99)/100-1]) }
		o.Waits = &Waits{math.Round(sum/float64(n)) / second, percentile(50), percentile(90), percentile(99), percentile(100)}
	}
	return o
}

func seconds(milliseconds int64) float64 { return float64(milliseconds) / second }

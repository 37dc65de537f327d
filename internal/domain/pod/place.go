package pod

import (
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Ask asks for tasks of one pod to be launched.
type Ask struct {
	Service, Pod, ID string
	Tasks            []string
	Replace          bool
	// Offers is nil for registered nodes.
	Offers []offer.Offer
}

// Placement has either a plan or a refusal.
type Placement struct {
	Plan    *Plan              `json:"plan"`
	Tasks   []*ledger.Task     `json:"tasks"`
	Kill    []Kill             `json:"kill,omitempty"`
	Refusal *placement.Refusal `json:"-"`
}

// Place reserves what a pod lacks and launches tasks of it. A dry run is the same, and then undone.
func Place(tx *ledger.Tx, ask *Ask) (result Placement, err error) {
	call := NewCall(ask.Service, ask.ID, struct {
		Pod              string
		Tasks            resource.Set
		Replace, OnNodes bool
	}{ask.Pod, resource.NewSet(ask.Tasks...), ask.Replace, ask.Offers == nil}, ask.Offers)
	replayed, err := call.Replay(tx.Ledger, &result)
	if err != nil {
		return result, err
	}
	// On nodes, nothing but an id tells a retry from the next launch once the tasks have been heard from.
	if replayed && (ask.Offers != nil || ask.ID != "" || staging(tx.Ledger, result.Tasks)) {
		result.Plan.attach(tx.Ledger, ask.Service)
		return result, nil
	}
	j, err := newJob(tx, ask.Service, ask.Pod)
	if err == nil {
		err = j.choose(ask.Tasks)
	}
	if err != nil {
		return Placement{}, err
	}
	if result, err = j.place(ask); err != nil || result.Plan == nil {
		return result, err
	}
	var used []string
	if ask.Offers != nil {
		used = []string{result.Plan.Offer}
	}
	return result, call.Keep(tx, &result, used, []string{result.Plan.Version, result.Plan.Executor.Version})
}

func staging(l *ledger.Ledger, launched []*ledger.Task) bool {
	return !slices.ContainsFunc(launched, func(then *ledger.Task) bool {
		now := l.Tasks.Get(then.Key())
		return now == nil || now.Unwanted || now.State != ledger.Staging
	})
}

func (j *job) place(ask *Ask) (result Placement, err error) {
	tx, mark := j.tx, j.tx.Mark()
	var m *market
	source := ledger.Nodes
	if ask.Offers != nil {
		m, source = newMarket(tx.Ledger, j.service, ask.Offers), ledger.Offers
		m.open(j.version.Spec)
		m.observe(tx, j.service)
	}
	// What the offers showed is worth keeping whatever happens, except that a failed replace changes nothing at all.
	if !ask.Replace {
		mark = tx.Mark()
	}
	if j.service, err = UseSource(tx, j.service, source, ""); err != nil {
		return result, err
	}
	if j.load(); ask.Replace && j.seat != nil {
		j.replace()
	}
	if result.Plan, result.Refusal, err = j.run(m); result.Plan == nil {
		tx.Undo(mark)
		return result, err
	}
	if m != nil {
		_, err = UseSource(tx, j.service, source, result.Plan.Framework)
	}
	for _, launch := range result.Plan.Launches {
		result.Tasks = append(result.Tasks, tx.Tasks.Get(ledger.Scoped(j.service.ID, launch.ID)))
	}
	result.Kill = kills(slices.Collect(tx.TasksByOwner.Of(ledger.Scoped(j.service.ID, j.name))))
	return result, err
}

// run places the job in a market or, with nil, on registered nodes.
func (j *job) run(m *market) (plan *Plan, refusal *placement.Refusal, _ error) {
	footprint, err := j.footprint()
	switch set := j.sharedSet(); {
	case err != nil:
		return nil, nil, problem.New(problem.Invalid, "overflow", "the sum of the resources of the pod %s %v", j.podType.Type, err)
	case set != "":
		refusal = placement.Never(SetShared, "two of the tasks share the resource set %s, which runs one at a time", set)
	case m == nil:
		plan, refusal = j.onNodes(footprint)
	default:
		plan, refusal = j.onOffers(m)
	}
	return plan, refusal, nil
}

package pod

import (
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// MaxCycle limits the pods that one cycle places, and those that it lists as unplaced.
const MaxCycle = 1000

// A cycle also stops once its answer comes to about maxWeight bytes. Launches repeat their templates.
const (
	maxWeight    = 64 << 20
	recordWeight = 2 << 10
)

// Round is the outcome of an offer cycle.
type Round struct {
	Framework string                `json:"framework"`
	Verdicts  []Verdict             `json:"verdicts"`
	Unplaced  []Unplaced            `json:"unplaced,omitempty"`
	Kill      []Kill                `json:"kill,omitempty"`
	Orphans   []*ledger.Reservation `json:"orphans,omitempty"`
}

// Verdict is the answer to the offers of one agent and role: the releases, and then the plans. With neither, it is to decline them.
type Verdict struct {
	Offers    []string          `json:"offers"`
	Agent     string            `json:"agent"`
	Framework string            `json:"framework"`
	Unstacked bool              `json:"unstacked,omitzero"`
	Releases  []offer.Operation `json:"releases,omitempty"`
	Plans     []*Plan           `json:"plans,omitempty"`
}

// Unplaced is a pod that needs a launch and got none.
type Unplaced struct {
	Pod     string             `json:"pod"`
	Agent   string             `json:"agent,omitempty"` // that it is tied to
	Needs   resource.Amounts   `json:"needs"`
	Refusal *placement.Refusal `json:"refusal"`
}

// Cycle answers a batch of offers: it cleans up, and launches every task whose goal is to run and that does not.
func Cycle(tx *ledger.Tx, id, callID string, offers []offer.Offer) (round Round, err error) {
	service, err := Service(tx.Ledger, id)
	if err != nil {
		return round, err
	}
	call := NewCall(id, callID, "cycle", offers)
	if replayed, err := call.Replay(tx.Ledger, &round); replayed || err != nil {
		round.eachPlan(func(plan *Plan) { plan.attach(tx.Ledger, id) })
		return round, err
	}
	if len(offers) > 0 {
		if service, err = UseSource(tx, service, ledger.Offers, offers[0].Framework); err != nil {
			return round, err
		}
	}
	// An offer that was used must not spoil an ACCEPT of its agent's others, and is only declined.
	var fresh []offer.Offer
	var stale []Verdict
	for _, o := range offers {
		if tx.Spent(id, o.ID) {
			stale = append(stale, Verdict{Offers: []string{o.ID}, Agent: o.Agent, Framework: o.Framework})
		} else {
			fresh = append(fresh, o)
		}
	}
	groups, err := offer.Groups(fresh)
	if err != nil {
		return round, err
	}
	if round, err = answer(tx, service, groups); err != nil {
		return round, err
	}
	round.Verdicts = append(round.Verdicts, stale...)
	var used, versions []string
	for _, v := range round.Verdicts {
		if len(v.Releases)+len(v.Plans) > 0 {
			used = append(used, v.Offers...)
		}
	}
	if len(used) == 0 {
		return round, nil
	}
	round.eachPlan(func(plan *Plan) { versions = append(versions, plan.Version, plan.Executor.Version) })
	return round, call.Keep(tx, &round, used, versions)
}

func (r *Round) eachPlan(visit func(*Plan)) {
	for _, v := range r.Verdicts {
		for _, plan := range v.Plans {
			visit(plan)
		}
	}
}

func answer(tx *ledger.Tx, service *ledger.Service, groups []offer.Group) (Round, error) {
	pooled := make([]offer.Offer, len(groups))
	for i := range groups {
		pooled[i] = groups[i].Offer
	}
	m := newMarket(tx.Ledger, service, pooled)
	m.observe(tx, service)
	round, at := Round{Framework: service.Framework}, map[string]int{}
	for i, s := range m.sites {
		at[s.ID] = i
		round.Verdicts = append(round.Verdicts, Verdict{groups[i].IDs, s.Agent, s.Framework, s.Unstacked, s.release(tx, service.ID), nil})
	}
	jobs, placed, weight := due(tx, service), 0, 0
	if len(jobs) > 0 {
		m.open(jobs[0].version.Spec)
	}
	refused := map[string]*placement.Refusal{} // new pods of one type fare alike
	for _, j := range jobs {
		unplaced := Unplaced{Pod: j.name}
		if j.seat != nil {
			unplaced.Agent = j.seat.Node
		} else {
			unplaced.Refusal = refused[j.podType.Type]
		}
		if placed == MaxCycle || weight > maxWeight {
			unplaced.Refusal = placement.Refuse(CycleFull, "one cycle places at most %d pods, and up to about %d MiB of operations", MaxCycle, maxWeight>>20)
		}
		if unplaced.Refusal == nil {
			mark := tx.Mark()
			plan, refusal, err := j.run(m)
			if err != nil {
				return round, err
			}
			if plan != nil {
				verdict := &round.Verdicts[at[plan.Offer]]
				verdict.Plans, placed = append(verdict.Plans, plan), placed+1
				weight += j.weight() + recordWeight*(tx.Mark()-mark)
				continue
			}
			if tx.Undo(mark); unplaced.Agent == "" {
				refused[j.podType.Type] = refusal
			}
			unplaced.Refusal = refusal
		}
		if len(round.Unplaced) < MaxCycle {
			unplaced.Needs, _ = j.footprint() // an overflow is reported when the pod's turn comes
			round.Unplaced = append(round.Unplaced, unplaced)
		}
	}
	round.Kill, round.Orphans = Unwanted(tx.Ledger, service.ID), m.orphans(tx.Ledger, service.ID)
	return round, nil
}

// weight is the most bytes of templates that the job's launches repeat. A task's environment is in both its checks too.
func (j *job) weight() (weight int) {
	for _, task := range j.tasks {
		weight += len(j.podType.Template) + 3*len(task.Template) + len(j.podType.Set(task.Set).Template)
	}
	return weight
}

// due lists the pods that have tasks to launch. Those with a seat come first, since only one agent will do for them.
func due(tx *ledger.Tx, service *ledger.Service) []*job {
	version := Target(tx.Ledger, service)
	if version == nil || service.Uninstalled {
		return nil
	}
	var jobs []*job
	for seat := range tx.Pods.Under(ledger.Scoped(service.ID, ""), "") {
		j := job{tx: tx, service: service, version: version, podType: version.Spec.Pod(seat.Type), index: seat.Index, name: seat.Name}
		if j.chooseDue(launches(tx.Ledger, seat.Key())); len(j.tasks) > 0 {
			jobs = append(jobs, new(j).load())
		}
	}
	for i := range version.Spec.Pods {
		j := job{tx: tx, service: service, version: version, podType: &version.Spec.Pods[i]}
		runs := slices.ContainsFunc(j.podType.Tasks, func(t spec.Task) bool { return t.Goal == spec.Running })
		// No more than this many can be placed or listed.
		for room := 2 * MaxCycle; runs && room > 0 && j.index < j.podType.Count; j.index++ {
			if j.name, j.tasks = Name(j.podType.Type, j.index), nil; tx.Pods.Get(ledger.Scoped(service.ID, j.name)) == nil {
				j.chooseDue(nil) // for each instance, since it may have overrides
			}
			if len(j.tasks) > 0 {
				jobs, room = append(jobs, new(j)), room-1
			}
		}
	}
	return jobs
}

// chooseDue picks the tasks whose goal is to run, and whose set nothing is known to be running on.
// Where a launch's fate is unknown, the offers will decide.
func (j *job) chooseDue(last []*ledger.Task) {
	for i := range j.podType.Tasks {
		task := &j.podType.Tasks[i]
		occupied := slices.ContainsFunc(last, func(t *ledger.Task) bool {
			unheard := t.State == ledger.Staging && !j.tx.Now.Before(t.Launched.Add(Deadline))
			return t.State.Progress() > 0 && !unheard && (t.Set == task.Set || t.Name == j.taskName(task))
		})
		wanted := task.Goal == spec.Running && !j.tx.Withheld(j.service.ID, j.taskName(task))
		if wanted && !occupied && !slices.ContainsFunc(j.tasks, func(other *spec.Task) bool { return other.Set == task.Set }) {
			j.tasks = append(j.tasks, task)
		}
	}
}

package pod

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// Deadline is how long a reservation that nothing has shown, or a launch that nothing has reported, is waited for.
const Deadline = 5 * time.Minute

// job is the launch of some tasks of one instance.
type job struct {
	tx      *ledger.Tx
	service *ledger.Service
	version *ledger.Version
	podType *spec.Pod
	index   int
	name    string
	tasks   []*spec.Task
	landing string // the node to try first, on which a drain held room
	ahead   bool   // it yields to no earmark

	// What the instance has; all empty until it is placed.
	seat     *ledger.Pod
	held     []*ledger.Reservation
	launches []*ledger.Task // the last of each task, and any unwanted one that may still be on its reservations
}

// installed returns a service that has a spec in force.
func installed(l *ledger.Ledger, id string) (*ledger.Service, *ledger.Version, error) {
	service, err := Service(l, id)
	switch {
	case err != nil:
		return nil, nil, err
	case Gone(l, service):
		return nil, nil, problem.Missing("service", id)
	case service.Uninstalled:
		return nil, nil, problem.New(problem.Conflict, "uninstalling", "the service is being uninstalled")
	case service.Target == "":
		return nil, nil, problem.New(problem.Conflict, "no_spec", "the service has no spec, and so no pods")
	}
	return service, Target(l, service), nil
}

// newJob finds the instance that a name such as node-0 stands for.
func newJob(tx *ledger.Tx, id, name string) (*job, error) {
	service, version, err := installed(tx.Ledger, id)
	if err != nil {
		return nil, err
	}
	podType := version.Spec.Pod(TypeOf(name))
	index, err := strconv.Atoi(name[strings.LastIndexByte(name, '-')+1:])
	switch {
	case podType == nil || err != nil || name != Name(podType.Type, index):
		return nil, problem.New(problem.NotFound, "not_found", "there is no pod %q; a pod's name is its type and its index, such as %s", name, Name(version.Spec.Pods[0].Type, 0))
	case index >= podType.Count:
		return nil, problem.New(problem.NotFound, "not_found", "there is no pod %q: the count of %s is %d", name, podType.Type, podType.Count)
	}
	return (&job{tx: tx, service: service, version: version, podType: podType, index: index, name: name}).load(), nil
}

// load reads the instance's records afresh.
func (j *job) load() *job {
	key := ledger.Scoped(j.service.ID, j.name)
	j.seat, j.held, j.launches = j.tx.Pods.Get(key), nil, nil
	if j.seat != nil {
		j.held = slices.Collect(j.tx.ReservationsByPod.Of(key))
		for task := range j.tx.TasksByOwner.Of(key) {
			if !task.Unwanted || task.Executor == j.seat.Executor && mayRun(task) {
				j.launches = append(j.launches, task)
			}
		}
	}
	return j
}

// choose picks the tasks to launch: those named, or else those whose goal is to run.
func (j *job) choose(names []string) error {
	var faults problem.Faults
	for i, name := range names {
		if j.podType.Task(name) == nil {
			faults.Add(problem.Item("tasks", i), "unknown_task", "the pod %s has no task %.64q", j.podType.Type, name)
		}
	}
	for i := range j.podType.Tasks {
		if task := &j.podType.Tasks[i]; slices.Contains(names, task.Name) || len(names) == 0 && task.Goal == spec.Running {
			j.tasks = append(j.tasks, task)
		}
	}
	if len(j.tasks)+len(faults) == 0 {
		faults.Add("tasks", "required", "is required, since no task of the pod %s has the goal RUNNING", j.podType.Type)
	}
	return faults.Err()
}

func (j *job) taskName(task *spec.Task) string { return j.name + "-" + task.Name }

// asked reports whether a launch is of one of the job's tasks.
func (j *job) asked(launch *ledger.Task) bool {
	return slices.ContainsFunc(j.tasks, func(task *spec.Task) bool { return launch.Name[len(j.name)+1:] == task.Name })
}

// sets lists the sets to reserve for: all at the first placement, and later only those of the job's tasks.
func (j *job) sets() (names []string) {
	for _, task := range j.podType.Tasks {
		if (j.seat == nil || slices.ContainsFunc(j.tasks, func(t *spec.Task) bool { return t.Set == task.Set })) && !slices.Contains(names, task.Set) {
			names = append(names, task.Set)
		}
	}
	return names
}

// sharedSet returns a set that two of the job's tasks would need at once, or "".
func (j *job) sharedSet() string {
	for i, task := range j.tasks {
		if slices.ContainsFunc(j.tasks[:i], func(other *spec.Task) bool { return other.Set == task.Set }) {
			return task.Set
		}
	}
	return ""
}

// busy reports whether a launch may be running on a set's reservations or, with "", on the executor's.
func (j *job) busy(set string) bool {
	return slices.ContainsFunc(j.launches, func(t *ledger.Task) bool { return t.Live() && (set == "" || t.Set == set) })
}

// claimed is busy without the launches that the master has said it does not know.
func (j *job) claimed(set string) bool {
	return slices.ContainsFunc(j.launches, func(t *ledger.Task) bool { return t.Live() && t.State != ledger.Unknown && (set == "" || t.Set == set) })
}

// othersRun reports whether a task outside the job can be relied on to keep the executor alive.
func (j *job) othersRun() bool {
	return slices.ContainsFunc(j.launches, func(t *ledger.Task) bool { return t.State.Progress() > 0 && t.State != ledger.Killing && !j.asked(t) })
}

// hopeless reports whether it is no use to wait for an intended reservation: its time is up, or each
// launch that it was made with has ended in a way that says nothing of an agent having it.
func (j *job) hopeless(r *ledger.Reservation) bool {
	if r.Seen || !j.tx.Now.Before(r.Since.Add(Deadline)) {
		return !r.Seen
	}
	since := slices.DeleteFunc(slices.Clone(j.launches), func(t *ledger.Task) bool { return r.Since.After(t.Launched) })
	with := slices.DeleteFunc(slices.Clone(since), func(t *ledger.Task) bool { return t.Set != r.Set })
	if len(with) == 0 {
		with = since
	}
	return !slices.ContainsFunc(with, func(t *ledger.Task) bool {
		return t.Live() || t.State == ledger.Failed || t.State == ledger.Killed || t.State == ledger.TaskFinished
	})
}

// restart forgets a placement of which nothing seems to have happened, so that the pod may go anywhere.
// It returns the agent that the pod has left, or "".
func (j *job) restart() (agent string) {
	if j.seat == nil || slices.ContainsFunc(j.held, func(r *ledger.Reservation) bool { return !j.hopeless(r) }) {
		return ""
	}
	agent = j.seat.Node
	for _, r := range j.held {
		bury(j.tx, r, ledger.Abandoned)
	}
	Unseat(j.tx, j.seat)
	j.load()
	return agent
}

// footprint sums the scalars that the job would reserve on a first placement.
func (j *job) footprint() (sum resource.Amounts, err error) {
	for _, set := range append(j.sets(), "") {
		for _, w := range wants(j.podType, set) {
			if w.port == nil && err == nil {
				sum, err = sum.Plus(w.name, w.amount)
			}
		}
	}
	return sum, err
}

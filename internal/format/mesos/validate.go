package mesos

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// The limits on the task infos of one call, and on the resources of one task or executor.
const (
	MaxTasks     = 10_000
	MaxResources = 1000
)

// Validate lists every rule that a master would find broken in a LAUNCH of these tasks, as far as
// that can be told without an offer. Fault fields are relative to the list, as in "[0].resources[1]".
func Validate(tasks []TaskInfo) problem.Faults {
	_, faults := readTasks(tasks, true)
	return faults
}

// task is a TaskInfo with its resources read. Its slices are in the order of the wire's.
type task struct {
	*TaskInfo
	resources []offer.Resource
	executor  *executor // nil for a command task
	role      string    // the allocation role that its resources name, if any
}

func readTasks(infos []TaskInfo, needAgent bool) ([]task, problem.Faults) {
	var faults problem.Faults
	if len(infos) > MaxTasks {
		faults.Add("", "too_many", "has %d tasks; the limit is %d", len(infos), MaxTasks)
		return nil, faults
	}
	tasks := make([]task, len(infos))
	ids := make(map[ID]bool, len(infos))
	executors := map[[2]ID]*executor{}
	for i := range infos {
		info, field := &infos[i], problem.Item("", i)
		var err error
		tasks[i], err = readTask(info)
		faults.Include(field, err)
		if needAgent || info.AgentID.Value != "" {
			faults.Include(field+".agent_id", checkName(info.AgentID.Value))
		}
		if ids[info.TaskID] {
			faults.Add(field+".task_id", "duplicate", "task %.255q is given twice", info.TaskID.Value)
		}
		ids[info.TaskID] = info.TaskID.Value != ""
		if e := tasks[i].executor; e != nil && e.readable {
			// An executor's id is its own only on one agent.
			key := [2]ID{info.AgentID, e.ExecutorID}
			if first := executors[key]; first == nil {
				executors[key] = e
			} else if !first.equal(e) {
				faults.Add(field+".executor", string(ExecutorDiffers), "describes executor %.255q otherwise than an earlier task does", e.ExecutorID.Value)
			}
		}
	}
	return tasks, faults
}

func readTask(info *TaskInfo) (task, error) {
	var faults problem.Faults
	t := task{TaskInfo: info}
	if info.Name == "" {
		faults.Include("name", required(""))
	}
	faults.Include("task_id", offer.CheckID(info.TaskID.Value))

	var err error
	t.resources, err = readUsed(info.Resources)
	faults.Include("resources", err)
	if err == nil {
		if !slices.ContainsFunc(t.resources, func(r offer.Resource) bool { return !r.Value.Empty() }) {
			faults.Add("resources", "required", "a task needs at least one resource that is not empty")
		}
		faults.Include("limits", info.Limits.check(t.resources))
	}

	if (info.Command == nil) == (info.Executor == nil) {
		faults.Add("command", "command_or_executor", "a task needs exactly one of command and executor")
	}
	if info.Executor != nil {
		t.executor, err = readExecutor(info.Executor)
		faults.Include("executor", err)
	}
	t.role, err = t.checkTogether()
	faults.Include("", err)
	faults.Include("", info.checkParts())
	return t, faults.Err()
}

// checkParts checks all of a task that concerns neither its resources nor its executor.
func (t *TaskInfo) checkParts() error {
	var faults problem.Faults
	faults.Include("command", t.Command.check())
	faults.Include("container", t.Container.check())
	if !t.SharesCgroups() {
		faults.Add("container.linux_info.share_cgroups", "not_allowed", "can be false only in a task group")
	}
	faults.Include("health_check", t.HealthCheck.check())
	faults.Include("check", t.Check.check())
	if t.KillPolicy != nil {
		faults.Include("kill_policy.grace_period", t.KillPolicy.GracePeriod.check())
	}
	faults.Include("max_completion_time", t.MaxCompletionTime.check())
	faults.Include("labels", t.Labels.check())
	faults.Include("discovery", t.Discovery.check())
	return faults.Err()
}

func (l *Limits) check(requested []offer.Resource) error {
	if l == nil {
		return nil
	}
	var faults problem.Faults
	faults.Include(resource.CPUs, checkLimit(l.CPUs, resource.CPUs, requested))
	faults.Include(resource.Mem, checkLimit(l.Mem, resource.Mem, requested))
	var others map[string]jsontext.Value
	if len(l.Extra) > 0 {
		faults.Include("", json.Unmarshal(l.Extra, &others))
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if !isNull(others[name]) {
			faults.Add(name, "not_allowed", "only cpus and mem can have a limit")
		}
	}
	return faults.Err()
}

func checkLimit(limit *Scalar, name string, requested []offer.Resource) error {
	if limit == nil {
		return nil
	}
	request, err := total(requested, name)
	switch {
	case err != nil:
		return err
	case request == 0:
		return problem.New(problem.Invalid, "not_requested", "limits %s, which the task does not request", name)
	case limit.Value == Infinity:
		return nil
	}
	amount, err := limit.amount()
	if err == nil && amount < request {
		return problem.New(problem.Invalid, "below_request", "%s is below the %s that the task requests", amount, request)
	}
	return err
}

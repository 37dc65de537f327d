package zookeeper

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/format/mesos"
	"github.com/berth/berth/internal/format/taskinfo"
)

// task is a stored task.
type task struct {
	mesos.TaskInfo
	at       string // the path of its TaskInfo
	labels   map[string]string
	launch   *ledger.Task // nil if it was never launched
	override *ledger.Override
}

func (t *task) live() bool { return t.launch != nil && t.launch.Live() }

func (s *service) tasks() {
	var live, others []*task
	for _, name := range s.list(s.at + "/Tasks") {
		switch t := s.task(s.at+"/Tasks/"+name, name); {
		case t == nil:
		case t.live():
			live = append(live, t)
		default:
			others = append(others, t)
		}
	}
	// A crash may leave a pod's tasks at odds. Those that run then say where it is, and under which executor.
	var strays []*task
	for _, t := range append(live, others...) {
		if s.Service.Target == "" || t.labels["task_type"] == "" {
			s.plain(t)
		} else if why := s.seat(t); why != "" {
			s.ignore(t.at, "orphaned", "%s; what only it holds becomes orphans, to adopt or destroy by id", why)
			strays = append(strays, t)
			continue
		}
		s.keep(t.launch, t.at)
		if t.override != nil {
			s.Overrides = append(s.Overrides, t.override)
		}
	}
	for _, t := range strays {
		s.reserve(t, ledger.Reservation{State: ledger.Orphan, Location: new(t.location())})
		if t.launch != nil && !t.launch.State.Over() {
			t.launch.Unwanted = true
			s.keep(t.launch, t.at)
		}
	}
}

func (s *service) task(at, name string) *task {
	s.list(at)
	t := &task{at: at + "/TaskInfo", labels: map[string]string{}, override: s.override(at+"/Metadata", name)}
	if !s.has(t.at) {
		if t.override != nil {
			s.Overrides = append(s.Overrides, t.override)
		}
		return nil
	}
	if !s.protobuf(t.at, "TaskInfo", &t.TaskInfo) {
		return nil
	}
	if t.Name != name || problem.CheckText(name) != nil {
		s.faults.Add(t.at+".name", "name_mismatch", "is %.255q, which is not the name of its node, or cannot be stored", t.Name)
		return nil
	}
	if t.Labels != nil {
		for _, label := range t.Labels.Labels {
			t.labels[label.Key] = *cmp.Or(label.Value, new(""))
		}
	}
	var status mesos.TaskStatus
	if node := at + "/TaskStatus"; s.has(node) && s.protobuf(node, "TaskStatus", &status) {
		status.AgentID = cmp.Or(status.AgentID, t.AgentID)
		s.faults.Include(node, status.Check())
	}
	if t.TaskID.Value != "" || status.TaskID.Value != "" {
		s.faults.Include(t.at, s.launch(t, &status))
	}
	return t
}

// launch fills in a task's launch. Like dcos-commons at its start, it counts one without a status of its own as failed.
func (s *service) launch(t *task, status *mesos.TaskStatus) (err error) {
	if status.TaskID != t.TaskID {
		s.ignore(t.at, "marked_failed", "has no status with its task id, so it counts as failed")
		t.TaskID = cmp.Or(status.TaskID, t.TaskID)
		status = &mesos.TaskStatus{TaskID: t.TaskID, AgentID: t.AgentID, State: string(ledger.Failed)}
	}
	var faults problem.Faults
	faults.Include("task_id", offer.CheckID(t.TaskID.Value))
	faults.Include("agent_id", problem.CheckID(t.AgentID.Value))
	launch, err := taskinfo.Launch(s.id, &t.TaskInfo)
	if faults.Include("", err); len(faults) > 0 {
		return faults.Err()
	}
	launch.State, launch.Update, launch.Healthy = ledger.TaskState(status.State), status.UUID, status.Healthy
	launch.Message = strings.ToValidUTF8(status.Message[:min(len(status.Message), maxMessage)], "")
	launch.Status, err = mesos.Stored(status)
	t.launch = launch
	return err
}

// maxMessage limits what a launch repeats of its status's message, in bytes.
const maxMessage = 4096

func (s *service) keep(launch *ledger.Task, at string) {
	if launch == nil {
		return
	}
	if s.launched[launch.ID] {
		s.faults.Add(at+".task_id", "duplicate", "another task has the id %q", launch.ID)
	}
	s.launched[launch.ID], s.Launches = true, append(s.Launches, launch)
}

func (s *service) plain(t *task) {
	info, err := taskinfo.Encode(&t.TaskInfo)
	s.faults.Include(t.at, err)
	s.Infos = append(s.Infos, info)
}

// seat gives a task to its pod, or says why it has none.
func (s *service) seat(t *task) (whyNot string) {
	podType := s.specs[s.Service.Target].Pod(t.labels["task_type"])
	index, err := strconv.Atoi(t.labels["index"])
	switch {
	case t.labels["permanently-failed"] == "true":
		return "the task is marked as permanently failed"
	case podType == nil || err != nil || index < 0 || index >= podType.Count:
		return "the target has no such pod"
	}
	name := pod.Name(podType.Type, index)
	short, named := strings.CutPrefix(t.Name, name+"-")
	seat := s.seats[name]
	switch {
	case !named || podType.Task(short) == nil:
		return "the target has no such task"
	case seat != nil && seat.Node != t.AgentID.Value:
		return "the task is on another agent than the rest of its pod"
	}
	version := t.labels["target_configuration"]
	if s.specs[version] == nil || s.specs[version].Pod(podType.Type) == nil {
		version = s.Service.Target
	}
	if seat == nil {
		seat = &ledger.Pod{Service: s.id, Name: name, Type: podType.Type, Index: index, Node: t.AgentID.Value, Location: t.location(), Version: version}
		s.seats[name], s.Pods = seat, append(s.Pods, seat)
	}
	set := podType.Task(short).Set
	s.reserve(t, ledger.Reservation{State: ledger.Confirmed, Pod: name, Set: set})
	if launch := t.launch; launch != nil {
		if seat.Executor == "" {
			seat.Executor, seat.ExecutorInfo, seat.Version = launch.Executor, launch.ExecutorInfo, version
			seat.SharedCgroups = t.SharesCgroups()
		}
		launch.Pod, launch.Set, launch.Version, launch.ExecutorInfo = name, set, version, nil
		// A pod's launch lists its disks as volumes only.
		launch.Resources = slices.DeleteFunc(launch.Resources, func(s resource.Scalar) bool { return s.Name == resource.Disk })
	}
	return ""
}

// reserve records, after a pattern, those reservations of a task and its executor that no task before it has.
func (s *service) reserve(t *task, pattern ledger.Reservation) {
	s.faults.Include(t.at+".agent_id", problem.CheckID(t.AgentID.Value))
	pattern.Service, pattern.Node, pattern.Offered, pattern.Seen = s.id, t.AgentID.Value, true, true
	for i := range t.Resources {
		s.reserveOne(t, problem.Item(t.at+".resources", i), &t.Resources[i], pattern)
	}
	if pattern.Set = ""; t.Executor != nil {
		for i := range t.Executor.Resources {
			s.reserveOne(t, problem.Item(t.at+".executor.resources", i), &t.Executor.Resources[i], pattern)
		}
	}
}

func (s *service) reserveOne(t *task, field string, written *mesos.Resource, r ledger.Reservation) {
	var err error
	if r.Resource, err = mesos.ReadResource(written); err != nil {
		s.faults.Include(field, err)
		return
	}
	r.ID = r.Resource.ID()
	value, isPort := r.Resource.Value, r.Resource.Name == resource.Ports
	switch earlier := s.reserved[r.ID]; {
	case r.ID == "" || !r.Resource.Owner().Dynamic:
		s.ignore(field, notActedOn, "has no resource_id, so it is not a reservation of the pod")
	case problem.CheckID(r.ID) != nil:
		s.faults.Add(field, "invalid", "its resource_id %v", problem.CheckID(r.ID))
	case isPort && value.Ranges.Count() != 1 || !isPort && value.Kind != resource.KindScalar:
		s.faults.Add(field, "invalid", "a reservation of a pod is one scalar or one port")
	case earlier != nil && r.Held() && earlier.Pod != r.Pod:
		s.faults.Add(field, "duplicate", "the pod %s also holds the reservation %q", earlier.Pod, r.ID)
	case earlier == nil:
		if isPort && r.Held() {
			r.Port = t.portName(value.Ranges[0].Begin)
		}
		s.noteRole(field, &r, s.specs[s.Service.Target], t.labels["task_type"])
		s.reserved[r.ID], s.Reservations = &r, append(s.Reservations, &r)
	}
}

// noteRole makes sure that cleanup knows a reservation for the service's, even in a role that the service has left.
func (s *service) noteRole(field string, r *ledger.Reservation, target *spec.Service, podType string) {
	role := r.Resource.Owner().Role
	if !slices.Contains(s.Service.Roles, role) {
		s.Service.Roles = append(s.Service.Roles, role)
	}
	if r.Held() && role != target.Role(target.Pod(podType)) {
		s.ignore(field, "other_role", "is reserved for the role %q, which the target has left; the pod %s must be replaced to launch again", role, r.Pod)
	}
}

func (t *task) portName(number int64) string {
	if t.Discovery != nil && t.Discovery.Ports != nil {
		for _, port := range t.Discovery.Ports.Ports {
			if int64(port.Number) == number {
				return port.Name
			}
		}
	}
	return ""
}

// location returns where the task was placed. Constraints compare attributes as text, so their types are not needed.
func (t *task) location() constraint.Location {
	location := constraint.Location{Hostname: t.labels["offer_hostname"], Zone: t.labels["offer_zone"], Region: t.labels["offer_region"], Offered: true}
	for attribute := range strings.SplitSeq(t.labels["offer_attributes"], ";") {
		if name, value, ok := strings.Cut(attribute, ":"); ok {
			location.Attributes = append(location.Attributes, constraint.Text(name, value))
		}
	}
	return location
}

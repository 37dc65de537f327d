package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// Task is work that has a place. A request's task holds its own resources for as long as its record
// exists. A service's task is one launch, and runs on what its pod has reserved.
type Task struct {
	ID        string           `json:"id"`
	Node      string           `json:"node"`
	Name      string           `json:"name,omitempty"` // of its member, or in its spec or task info
	Resources resource.Amounts `json:"resources"`
	Devices   []int            `json:"devices,omitempty"`
	Ports     map[string]int64 `json:"ports,omitempty"`
	Volumes   []Disk           `json:"volumes,omitempty"`

	Request   string `json:"request,omitempty"`
	Queue     string `json:"queue,omitempty"`
	Partition string `json:"partition,omitempty"` // that it asked for and is charged to, even when it borrows
	queue.Rank
	Locality string   `json:"locality,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	Carries  []string `json:"carries,omitempty"` // the shared regions that Resources includes
	Victim   *Victim  `json:"victim,omitzero"`

	Succession *Succession `json:"succession,omitzero"`

	Service string `json:"service,omitempty"`
	*Run    `json:"run,omitzero"`
}

// Victim marks a task that its owner should stop and release, to make room for a request.
type Victim struct {
	For      string    `json:"for"`
	Deadline time.Time `json:"deadline"`
}

// Run is the part of a task that only a service's has.
type Run struct {
	Pod      string    `json:"pod,omitempty"` // empty for a plain task info
	Set      string    `json:"set,omitempty"`
	Version  string    `json:"version,omitempty"` // of the spec that it was launched from
	Executor string    `json:"executor,omitempty"`
	State    TaskState `json:"state"`
	Launched time.Time `json:"launched"`
	Update   []byte    `json:"update,omitempty"` // the uuid of the last status
	Message  string    `json:"message,omitempty"`
	Healthy  *bool     `json:"healthy,omitzero"`
	// Status is the last status, whole. ExecutorInfo is what a task info was launched with. The domain reads neither.
	Status       jsontext.Value `json:"status,omitzero"`
	ExecutorInfo jsontext.Value `json:"executor_info,omitzero"`
	// Unwanted marks a launch that was superseded or whose pod was released. Its record goes when it ends.
	Unwanted bool `json:"unwanted,omitzero"`
	// Until is when the record of an unwanted launch goes although its end was never confirmed.
	Until time.Time `json:"until,omitzero"`
}

// Key is the task's id, scoped by its service if it has one.
func (t *Task) Key() string {
	if t.Service != "" {
		return Scoped(t.Service, t.ID)
	}
	return t.ID
}

func (t *Task) due() (until time.Time) {
	if t.Run != nil {
		until = t.Until
	}
	return until
}

// Phase is a launch's last state, or whether a request's task is placed or marked as a victim.
func (t *Task) Phase() string {
	switch {
	case t.Run != nil:
		return string(t.State)
	case t.Victim != nil:
		return "preempted"
	}
	return "placed"
}

// Live reports whether the task may still be running.
func (t *Task) Live() bool { return t.Run == nil || !t.State.Over() }

// Claim returns what the task holds on a registered node, or nil.
func (t *Task) Claim() *node.Claim {
	if t.Request == "" {
		return nil
	}
	claim := &node.Claim{Node: t.Node, Resources: t.Resources, Devices: t.Devices}
	if len(t.Ports) > 0 {
		claim.Ports = slices.Sorted(maps.Values(t.Ports))
	}
	return claim
}

// Demand returns what a request's task holds, down to the very devices and ports.
func (t *Task) Demand(registry *resource.Registry) placement.Demand {
	demand := placement.Demand{Scalars: registry.Vector(t.Resources), Devices: t.Devices}
	for _, number := range t.Claim().Ports {
		demand.Ports = append(demand.Ports, spec.Port{Number: number})
	}
	return demand
}

// TaskState is the last known state of a launch, spelled as in Mesos.
type TaskState string

// The states of a launch.
const (
	Staging        TaskState = "TASK_STAGING"
	Starting       TaskState = "TASK_STARTING"
	Running        TaskState = "TASK_RUNNING"
	Killing        TaskState = "TASK_KILLING"
	TaskFinished   TaskState = "TASK_FINISHED"
	Failed         TaskState = "TASK_FAILED"
	Killed         TaskState = "TASK_KILLED"
	Errored        TaskState = "TASK_ERROR"
	Dropped        TaskState = "TASK_DROPPED"
	Gone           TaskState = "TASK_GONE"
	Lost           TaskState = "TASK_LOST"
	GoneByOperator TaskState = "TASK_GONE_BY_OPERATOR"
	Unreachable    TaskState = "TASK_UNREACHABLE"
	Unknown        TaskState = "TASK_UNKNOWN"
)

// Progress orders the states of a launch that is known to be alive, from 1. It is 0 for the others.
func (s TaskState) Progress() int {
	return slices.Index([]TaskState{Staging, Starting, Running, Killing}, s) + 1
}

// Final reports whether no other state can follow.
func (s TaskState) Final() bool {
	return slices.Contains([]TaskState{TaskFinished, Failed, Killed, Errored, Dropped, Gone}, s)
}

// Over reports whether the launch has been given up. One that is over but not final may yet come back.
func (s TaskState) Over() bool { return s.Final() || s == Lost || s == GoneByOperator }

// Disk is the space of one volume.
type Disk struct {
	ID      string          `json:"id"`
	Path    string          `json:"path"`
	Type    spec.VolumeType `json:"type"`
	Size    resource.Amount `json:"size"` // of the whole disk, for a MOUNT volume
	Root    string          `json:"root,omitempty"`
	Profile string          `json:"profile,omitempty"`
}

// VolumeState says whether a volume is in use. A pod's volume has its reservation's state.
type VolumeState string

// The states of a volume on a registered node.
const (
	Attached VolumeState = "attached"
	Kept     VolumeState = "kept"      // its task is gone and its data is safe
	Wiping   VolumeState = "releasing" // it was deleted; its space is free once it is reported wiped
)

// Volume is persistent space on a node. It outlives its task.
type Volume struct {
	Disk
	Node    string      `json:"node"`
	State   VolumeState `json:"state"`
	Request string      `json:"request,omitempty"` // that uses it or waits to
	Task    string      `json:"task,omitempty"`
	Service string      `json:"service,omitempty"`
	Pod     string      `json:"pod,omitempty"`
	// Reservation is set on the view of a reservation's volume, which is listed but never stored.
	Reservation *Reservation `json:"-"`
}

// Key is the volume's id.
func (v *Volume) Key() string {
	if v.Reservation != nil && v.Reservation.Offered {
		// Mesos keeps persistence ids unique only per agent and role.
		return v.ID + "/" + v.Reservation.ID
	}
	return v.ID
}

// Claim returns what the volume holds.
func (v *Volume) Claim() *node.Claim {
	if v.Type == spec.Mount {
		return &node.Claim{Node: v.Node, Mount: &node.Mount{Root: v.Root, Size: v.Size, Profile: v.Profile}}
	}
	return &node.Claim{Node: v.Node, Resources: resource.Amounts{{Name: resource.Disk, Amount: v.Size}}}
}

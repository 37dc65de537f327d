// Package taskinfo stores, edits and places the Mesos task infos of a service that builds its own.
package taskinfo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/state"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/mesos"
)

// Validate is mesos.Validate for task infos as they were written. One that does not decode is a fault like any other.
func Validate(written []jsontext.Value) (faults problem.Faults) {
	var infos []mesos.TaskInfo
	var indexes []int
	for i, text := range written {
		var info mesos.TaskInfo
		if err := body.Decode(text, &info); err != nil {
			faults.Include(problem.Item("", i), err)
		} else {
			infos, indexes = append(infos, info), append(indexes, i)
		}
	}
	for _, fault := range mesos.Validate(infos) {
		index, rest, _ := strings.Cut(strings.TrimPrefix(fault.Field, "["), "]")
		if i, err := strconv.Atoi(index); err == nil {
			fault.Field = problem.Item("", indexes[i]) + rest
		}
		faults.Add(fault.Field, fault.Code, "%s", fault.Message)
	}
	return faults
}

// Encode returns a task info as it is stored. It needs only a name: a draft may be stored too.
func Encode(info *mesos.TaskInfo) (state.Info, error) {
	var faults problem.Faults
	if info.Name == "" {
		faults.Add("name", "required", "is required")
	}
	faults.Include("name", problem.CheckText(info.Name))
	text, err := mesos.Stored(info)
	faults.Include("", err)
	return state.Info{Name: info.Name, Body: text}, faults.Err()
}

// EncodeAll is Encode for a batch, in which no name repeats.
func EncodeAll(infos []mesos.TaskInfo) ([]state.Info, error) {
	var faults problem.Faults
	encoded, seen := make([]state.Info, len(infos)), make(map[string]bool, len(infos))
	for i := range infos {
		var err error
		if encoded[i], err = Encode(&infos[i]); err == nil && seen[infos[i].Name] {
			err = problem.At(problem.Invalid, "name", "duplicate", "task %q is given twice", infos[i].Name)
		}
		faults.Include(problem.Item("", i), err)
		seen[infos[i].Name] = true
	}
	return encoded, faults.Err()
}

// Load returns the task info that is stored under a name.
func Load(l *ledger.Ledger, service, name string) (info mesos.TaskInfo, _ error) {
	document, err := state.StoredInfo(l, service, name)
	if err == nil {
		err = json.Unmarshal(document.Body, &info)
	}
	return info, err
}

// Edit is changes to a stored task info, made in the order of the fields.
type Edit struct {
	Replacement *mesos.TaskInfo // takes the stored one's place, with its volumes carried over
	Amounts     resource.Amounts
	Move        *Move
}

// Move gives a volume another path.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Apply stores the edited task info. Faults are under "task_info", "resources" and "volume_path".
func (e *Edit) Apply(tx *ledger.Tx, service, name string) (none state.Info, _ error) {
	info, err := Load(tx.Ledger, service, name)
	if err == nil && e.Replacement != nil {
		info, err = e.Replacement.WithVolumesOf(&info)
	}
	if err != nil {
		return none, err
	}
	var faults problem.Faults
	info, err = info.WithAmounts(e.Amounts)
	faults.Include("resources", err)
	if e.Move != nil {
		info, err = info.WithVolumePath(e.Move.From, e.Move.To)
		faults.Include("volume_path", err)
	}
	encoded, err := Encode(&info)
	if faults.Include("task_info", err); len(faults) > 0 {
		return none, faults.Err()
	}
	_, err = state.StoreInfos(tx, service, encoded)
	return encoded, err
}

// maxPorts limits the ports that a launch lists. A task may hold whole ranges.
const maxPorts = 256

// Launch returns the record of a task info's launch, without its state and time.
func Launch(service string, info *mesos.TaskInfo) (*ledger.Task, error) {
	amounts, ports, err := info.Usage()
	if err != nil {
		return nil, err
	}
	task := &ledger.Task{
		ID: info.TaskID.Value, Node: info.AgentID.Value, Name: info.Name, Resources: amounts, Ports: namePorts(info, ports),
		Service: service, Run: &ledger.Run{},
	}
	for i := range info.Resources {
		if info.Resources[i].Disk == nil {
			continue
		}
		r, err := mesos.ReadResource(&info.Resources[i])
		if err != nil {
			return nil, err
		}
		if volume := (&ledger.Reservation{Resource: r}).Volume(); volume != nil {
			task.Volumes = append(task.Volumes, volume.Disk)
		}
	}
	if info.Executor != nil {
		task.Executor = info.Executor.ExecutorID.Value
		task.ExecutorInfo, err = mesos.Stored(info.Executor)
	}
	return task, err
}

// namePorts lists ports under their names for discovery, and the others under their numbers. A name goes to its first port.
func namePorts(info *mesos.TaskInfo, ports resource.Ranges) map[string]int64 {
	var discovered []mesos.Port
	if info.Discovery != nil && info.Discovery.Ports != nil {
		discovered = info.Discovery.Ports.Ports[:min(len(info.Discovery.Ports.Ports), maxPorts)]
	}
	named, listed := map[string]int64{}, []int64(nil)
	for _, port := range discovered {
		if _, taken := named[port.Name]; port.Name != "" && !taken {
			named[port.Name], listed = int64(port.Number), append(listed, int64(port.Number))
		}
	}
	for _, r := range ports {
		for i := int64(0); i <= r.End-r.Begin && len(named) < maxPorts; i++ {
			if !slices.Contains(listed, r.Begin+i) {
				named[strconv.FormatInt(r.Begin+i, 10)] = r.Begin + i
			}
		}
	}
	return named
}

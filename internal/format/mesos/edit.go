package mesos

import (
	"slices"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Usage sums the task's own scalars, under their canonical names, and its ports. It leaves out the executor's,
// and any scalar whose name is not well formed.
func (t *TaskInfo) Usage() (amounts resource.Amounts, ports resource.Ranges, err error) {
	resources, err := readUsed(t.Resources)
	if err != nil {
		return nil, nil, problem.Under("resources", err)
	}
	for _, r := range resources {
		if r.Name == resource.Ports {
			ports = append(ports, r.Value.Ranges...)
		}
		if name, nameErr := resource.Canonical(r.Name); nameErr == nil && r.Value.Scalar > 0 {
			if amounts, err = amounts.Plus(name, r.Value.Scalar); err != nil {
				return nil, nil, problem.Under("resources", err)
			}
		}
	}
	return amounts, resource.Merge(ports...), nil
}

// WithAmounts returns a copy that has these totals of cpus and mem. Where the task holds several slices of one,
// each keeps its reservation: the last grows, or they shrink from the last. A fault's field is the resource's name.
func (t *TaskInfo) WithAmounts(amounts resource.Amounts) (TaskInfo, error) {
	var faults problem.Faults
	edited := *t
	for _, s := range amounts {
		switch {
		case s.Name != resource.CPUs && s.Name != resource.Mem:
			faults.Add(s.Name, "not_allowed", "only cpus and mem can be set")
		case s.Amount <= 0:
			faults.Add(s.Name, "too_small", "must be above 0")
		default:
			var err error
			edited.Resources, err = resize(edited.Resources, s.Name, s.Amount)
			faults.Include(s.Name, err)
		}
	}
	return edited, faults.Err()
}

func resize(resources []Resource, name string, left resource.Amount) ([]Resource, error) {
	last := len(resources) - 1
	for last >= 0 && resources[last].Name != name {
		last--
	}
	resized := make([]Resource, 0, len(resources)+1)
	for i, r := range resources {
		if r.Name == name {
			value, err := r.value()
			if err != nil {
				return nil, err
			}
			if value.Kind != resource.KindScalar {
				return nil, problem.New(problem.Invalid, "wrong_type", "is not a scalar in this task")
			}
			kept := left
			if i < last {
				kept = min(left, value.Scalar)
			}
			if left -= kept; kept <= 0 {
				continue
			}
			r.Scalar = &Scalar{Value: Exact(kept), Extra: r.Scalar.Extra}
		}
		resized = append(resized, r)
	}
	if last < 0 {
		resized = append(resized, Resource{Name: name, Type: resource.KindScalar, Scalar: &Scalar{Value: Exact(left)}})
	}
	return resized, nil
}

func (r *Resource) isVolume() bool {
	return r.Disk != nil && r.Disk.Persistence != nil && r.Disk.Volume != nil
}

// VolumePaths lists the container paths of the task's persistent volumes, in order.
func (t *TaskInfo) VolumePaths() (paths []string) {
	for i := range t.Resources {
		if r := &t.Resources[i]; r.isVolume() {
			paths = append(paths, r.Disk.Volume.ContainerPath)
		}
	}
	return paths
}

// WithVolumesOf returns a copy that holds the stored task's persistent volumes, in place of any of its own with
// the same id or path. Volumes do not move, so the copy names the stored task's agent; naming another is a Conflict.
func (t *TaskInfo) WithVolumesOf(stored *TaskInfo) (TaskInfo, error) {
	edited := *t
	carried := slices.DeleteFunc(slices.Clone(stored.Resources), func(r Resource) bool { return !r.isVolume() })
	if len(carried) == 0 {
		return edited, nil
	}
	if agent := stored.AgentID; agent.Value != "" {
		if t.AgentID.Value != "" && t.AgentID != agent {
			return edited, problem.At(problem.Conflict, "agent_id", string(OtherAgent), "the stored task's volumes are on agent %q", agent.Value)
		}
		edited.AgentID = agent
	}
	ids, paths := map[string]bool{}, map[string]bool{}
	for _, r := range carried {
		ids[r.Disk.Persistence.ID], paths[r.Disk.Volume.ContainerPath] = true, true
	}
	own := slices.DeleteFunc(slices.Clone(t.Resources), func(r Resource) bool {
		return r.isVolume() && (ids[r.Disk.Persistence.ID] || paths[r.Disk.Volume.ContainerPath])
	})
	edited.Resources = slices.Concat(own, carried)
	return edited, nil
}

// WithVolumePath returns a copy in which the persistent volume at one path is at another. The volume keeps its id,
// and so its data. from may be empty if the task has only one volume. A fault's field is "from" or "to".
func (t *TaskInfo) WithVolumePath(from, to string) (TaskInfo, error) {
	edited, paths := *t, t.VolumePaths()
	if from == "" && len(paths) == 1 {
		from = paths[0]
	}
	var faults problem.Faults
	at := slices.IndexFunc(t.Resources, func(r Resource) bool { return r.isVolume() && r.Disk.Volume.ContainerPath == from })
	if at < 0 {
		faults.Add("from", "not_found", "none of the task's %d volumes is at %.255q", len(paths), from)
	}
	faults.Include("to", checkName(to))
	if to != from && slices.Contains(paths, to) {
		faults.Add("to", "duplicate", "another volume is at %.255q", to)
	}
	if err := faults.Err(); err != nil {
		return edited, err
	}
	disk := *t.Resources[at].Disk
	disk.Volume = new(*disk.Volume)
	disk.Volume.ContainerPath = to
	edited.Resources = slices.Clone(t.Resources)
	edited.Resources[at].Disk = &disk
	return edited, nil
}

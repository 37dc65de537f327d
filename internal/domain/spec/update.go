package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/problem"
)

// immutable is the code of a change that the reservations already made could not follow.
const immutable = "immutable"

// CheckUpdate lists the changes from old to next that are not allowed. Fields are spelled as in svc.yml.
func CheckUpdate(old, next *Service) error {
	var faults problem.Faults
	keep(&faults, "name", old.Name, next.Name)
	keep(&faults, "scheduler.principal", old.Principal, next.Principal)
	keep(&faults, "scheduler.role", old.OwnRole, next.OwnRole)
	keep(&faults, "scheduler.user", old.User, next.User)
	for i := range old.Pods {
		pod := &old.Pods[i]
		field := problem.Join("pods", pod.Type)
		if successor := next.Pod(pod.Type); successor != nil {
			faults.Include(field, checkPodUpdate(pod, successor))
			checkVolumeLoss(&faults, field, pod, successor, next.Ignored)
		} else if !pod.AllowDecommission {
			faults.Add(field, "decommission_not_allowed", "cannot be removed until a stored spec gives it allow-decommission: true")
		}
	}
	return faults.Err()
}

// checkVolumeLoss refuses to drop a pod's own volume beside an unknown key, which may be the volume's, misspelt.
func checkVolumeLoss(faults *problem.Faults, field string, old, next *Pod, ignored []Ignored) {
	lost := find(old.Volumes, func(v Volume) bool {
		return !slices.ContainsFunc(next.Volumes, func(kept Volume) bool { return kept.Path == v.Path })
	})
	for i := 0; lost != nil && i < len(ignored); i++ {
		if ignored[i].Code == UnknownKey && strings.HasPrefix(ignored[i].Field, field+".") {
			faults.Add(ignored[i].Field, UnknownKey, "is not a field of a pod, and the update would destroy the volume at %q; correct or remove it", lost.Path)
		}
	}
}

func keep(faults *problem.Faults, field, old, next string) {
	if old != next {
		faults.Add(field, immutable, "cannot change from %q to %q", old, next)
	}
}

func checkPodUpdate(old, next *Pod) error {
	var faults problem.Faults
	if next.Count < old.Count && !next.AllowDecommission {
		faults.Add("count", "decommission_not_allowed", "cannot go down from %d to %d without allow-decommission: true", old.Count, next.Count)
	}
	keep(&faults, "pre-reserved-role", old.PreReservedRole, next.PreReservedRole)
	if old.Overlay != next.Overlay {
		faults.Add("networks", immutable, "cannot move the pod between reserving host ports and having an address of its own")
	}
	keepVolumes(&faults, "volumes", old.Volumes, next.Volumes)

	renames := Renames(old, next)
	checked := map[string]bool{}
	for _, task := range old.Tasks {
		successor := next.Task(task.Name)
		if successor == nil {
			continue
		}
		checked[task.Set] = checked[task.Set] || task.Set == successor.Set
		field, volumes := problem.Join("tasks", task.Name), old.Set(task.Set).Volumes
		switch {
		case !slices.EqualFunc(volumes, next.Set(successor.Set).Volumes, Volume.equal):
			faults.Add(field, immutable, "cannot gain or lose a volume, or change a volume's path, type, size or profiles")
		case len(volumes) > 0 && task.Set != successor.Set && renames[task.Set] != successor.Set:
			faults.Add(problem.Join(field, "resource-set"), immutable,
				"cannot move from %q to %q and leave its volumes behind; a set with volumes can only be renamed, to a new name", task.Set, successor.Set)
		}
	}
	// A set keeps its reservations even when all of its tasks are exchanged.
	for _, set := range old.Sets {
		if successor := next.Set(set.Name); successor != nil && !checked[set.Name] {
			keepVolumes(&faults, problem.Join("resource-sets", set.Name), set.Volumes, successor.Volumes)
		}
	}
	return faults.Err()
}

// keepVolumes lets volumes come and go, but not change under the same path.
func keepVolumes(faults *problem.Faults, field string, old, next []Volume) {
	for _, volume := range old {
		if successor := find(next, func(v Volume) bool { return v.Path == volume.Path }); successor != nil && !volume.equal(*successor) {
			faults.Add(field, immutable, "cannot change the type, size or profiles of the volume at %q", volume.Path)
		}
	}
}

// Renames maps the old name of each renamed resource set to its new one. A set is renamed when a task
// moves from a set that is gone to one that is new. Sets that split or merge are not renamed.
func Renames(old, next *Pod) map[string]string {
	renames, sources := map[string]string{}, map[string]string{}
	splits, merges := map[string]bool{}, map[string]bool{}
	for _, task := range old.Tasks {
		successor := next.Task(task.Name)
		if successor == nil || next.Set(task.Set) != nil || old.Set(successor.Set) != nil {
			continue
		}
		from, to := task.Set, successor.Set
		if other, ok := renames[from]; ok && other != to {
			splits[from] = true
		}
		if other, ok := sources[to]; ok && other != from {
			merges[to] = true
		}
		renames[from], sources[to] = to, from
	}
	maps.DeleteFunc(renames, func(from, to string) bool { return splits[from] || merges[to] })
	return renames
}

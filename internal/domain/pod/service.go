package pod

import (
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// spareVersions is how many versions that nothing refers to are kept, to go back to.
const spareVersions = 16

// Update is the outcome of storing a spec.
type Update struct {
	Service *ledger.Service
	Version *ledger.Version
	Created bool
	Kill    []Kill
}

// Service returns a service. One that was uninstalled stays, for its statuses and its cleanup.
func Service(l *ledger.Ledger, id string) (*ledger.Service, error) {
	if service := l.Services.Get(id); service != nil {
		return service, nil
	}
	return nil, problem.Missing("service", id)
}

// Ensure returns a service, creating one without a spec if need be.
func Ensure(tx *ledger.Tx, id string) *ledger.Service {
	service := tx.Services.Get(id)
	if service == nil {
		service = &ledger.Service{ID: id}
		tx.Put(service)
	}
	return service
}

// Target returns the spec that a service's pods are placed by, or nil.
func Target(l *ledger.Ledger, service *ledger.Service) *ledger.Version {
	return l.Versions.Get(ledger.Scoped(service.ID, service.Target))
}

// Gone reports whether a service was uninstalled and has nothing left to stop or release.
func Gone(l *ledger.Ledger, service *ledger.Service) bool {
	return service.Uninstalled && !holds(l, service.ID)
}

func holds(l *ledger.Ledger, service string) bool {
	for r := range l.ReservationsByService.Of(service) {
		if r.State != ledger.Orphan {
			return true
		}
	}
	for task := range l.Tasks.Under(ledger.Scoped(service, ""), "") {
		if mayRun(task) {
			return true
		}
	}
	return false
}

// Put creates or updates a service. Storing the target again changes nothing.
func Put(tx *ledger.Tx, id string, next *spec.Service) (Update, error) {
	if err := next.CheckKey(id); err != nil {
		return Update{}, err
	}
	service := Ensure(tx, id)
	target := Target(tx.Ledger, service)
	if target != nil && !service.Uninstalled && target.Spec.Same(next) {
		return Update{Service: service, Version: target, Kill: Unwanted(tx.Ledger, id)}, nil
	}
	version := &ledger.Version{Service: id, ID: tx.NewID(), Spec: next, Created: tx.Now}
	tx.Put(version)
	return Retarget(tx, service, version)
}

// Retarget makes a stored version the target, and releases what it no longer has.
func Retarget(tx *ledger.Tx, service *ledger.Service, version *ledger.Version) (Update, error) {
	old, next := Target(tx.Ledger, service), version.Spec
	update := Update{Version: version, Created: old == nil || service.Uninstalled}
	if !update.Created {
		if err := spec.CheckUpdate(old.Spec, next); err != nil {
			return Update{}, err
		}
		for _, seat := range slices.Collect(tx.Pods.Under(ledger.Scoped(service.ID, ""), "")) {
			follow(tx, seat, old.Spec.Pod(seat.Type), next.Pod(seat.Type))
		}
	}
	update.Service = ledger.Edit(tx, service, func(s *ledger.Service) {
		if Gone(tx.Ledger, s) {
			s.Source = ""
		}
		roles := slices.Clone(s.Roles)
		for i := range next.Pods {
			roles = append(roles, next.Role(&next.Pods[i]))
		}
		s.Target, s.Uninstalled, s.Roles = version.ID, false, resource.NewSet(roles...)
	})
	pruneVersions(tx, update.Service)
	update.Kill = Unwanted(tx.Ledger, service.ID)
	return update, nil
}

// follow brings the records of one instance into line with a new spec of its type.
func follow(tx *ledger.Tx, seat *ledger.Pod, old, next *spec.Pod) {
	if next == nil || seat.Index >= next.Count {
		release(tx, seat)
		return
	}
	renames := spec.Renames(old, next)
	for _, task := range launches(tx.Ledger, seat.Key()) {
		if to, renamed := renames[task.Set]; renamed {
			task = editRun(tx, task, func(run *ledger.Run) { run.Set = to })
		}
		if next.Task(task.Name[len(seat.Name)+1:]) == nil {
			dismiss(tx, task)
		}
	}
	// A volume that was kept under a set's new name takes the old one, so that it is never mistaken for the set's own.
	for from, to := range maps.Clone(renames) {
		renames[to] = from
	}
	for _, r := range slices.Collect(tx.ReservationsByPod.Of(seat.Key())) {
		to, renamed := renames[r.Set]
		switch {
		case renamed:
			ledger.Edit(tx, r, func(r *ledger.Reservation) { r.Set = to })
		case r.Set == "" || next.Set(r.Set) != nil:
		// Dropping or renaming a task is not a request to destroy its data.
		case r.Resource.Volume == nil:
			releaseOne(tx, r)
		}
	}
}

func pruneVersions(tx *ledger.Tx, service *ledger.Service) {
	prefix := ledger.Scoped(service.ID, "")
	versions := slices.Collect(tx.Versions.Under(prefix, ""))
	if len(versions) <= spareVersions {
		return
	}
	used := VersionsInUse(tx.Ledger, service)
	versions = slices.DeleteFunc(versions, func(v *ledger.Version) bool { return used[v.ID] })
	slices.SortStableFunc(versions, func(a, b *ledger.Version) int { return b.Created.Compare(a.Created) })
	for _, version := range versions[min(len(versions), spareVersions):] {
		tx.Delete(version)
	}
}

// VersionsInUse lists the versions that the target, a pod, a launch or a receipt refers to.
func VersionsInUse(l *ledger.Ledger, service *ledger.Service) map[string]bool {
	prefix, used := ledger.Scoped(service.ID, ""), map[string]bool{service.Target: true}
	for seat := range l.Pods.Under(prefix, "") {
		used[seat.Version] = true
	}
	for task := range l.Tasks.Under(prefix, "") {
		used[task.Version] = true
	}
	for receipt := range l.Receipts.Under(prefix, "") {
		for _, id := range receipt.Versions {
			used[id] = true
		}
	}
	return used
}

// Uninstall releases all that a service has, and lists the launches to stop. It may be repeated.
func Uninstall(tx *ledger.Tx, id string) (*ledger.Service, []Kill, error) {
	service, err := Service(tx.Ledger, id)
	if err != nil {
		return nil, nil, err
	}
	prefix := ledger.Scoped(id, "")
	for _, seat := range slices.Collect(tx.Pods.Under(prefix, "")) {
		release(tx, seat)
	}
	for _, task := range slices.Collect(tx.Tasks.Under(prefix, "")) {
		dismiss(tx, task)
	}
	// A service that is installed again must not get this one's answers.
	for _, receipt := range slices.Collect(tx.Receipts.Under(prefix, "")) {
		tx.Delete(receipt)
	}
	forgetState(tx, id)
	for _, document := range slices.Collect(tx.DocumentsByService.Of(id)) {
		tx.Delete(document)
	}
	if !service.Uninstalled {
		service = ledger.Edit(tx, service, func(s *ledger.Service) { s.Uninstalled = true })
	}
	return service, Unwanted(tx.Ledger, id), nil
}

// UseSource ties a service to one source of capacity, and notes the framework that offers are made to.
func UseSource(tx *ledger.Tx, service *ledger.Service, source ledger.Source, framework string) (*ledger.Service, error) {
	if service.Source != "" && service.Source != source {
		return nil, problem.At(problem.Conflict, "offers", "other_source", "the service is placed on %s, and keeps to that one source", service.Source)
	}
	if framework == "" {
		framework = service.Framework
	}
	if service.Source == source && service.Framework == framework {
		return service, nil
	}
	return ledger.Edit(tx, service, func(s *ledger.Service) { s.Source, s.Framework = source, framework }), nil
}

// Package state is what a scheduler keeps about its service beside pods: task infos, statuses, overrides,
// properties, versions of its spec, its framework's id and its lock. None of it needs a spec.
package state

import (
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
)

// MaxVersions limits the versions of a service beside which another can be stored without becoming the target.
const MaxVersions = 64

// Open returns a service to store something for. One that does not exist, or whose uninstall is over, starts afresh without a spec.
func Open(tx *ledger.Tx, id string) (*ledger.Service, error) {
	service := tx.Services.Get(id)
	switch {
	case service == nil:
		if err := problem.Under("service", problem.CheckID(id)); err != nil {
			return nil, err
		}
		return pod.Ensure(tx, id), nil
	case pod.Gone(tx.Ledger, service):
		// Its roles stay, so that cleanup still knows a released reservation that turns up.
		service = &ledger.Service{ID: id, Roles: service.Roles}
		tx.Put(service)
	}
	return service, nil
}

// SetFramework stores the id that a service's calls to a master carry.
func SetFramework(tx *ledger.Tx, id, framework string) error {
	service, err := Open(tx, id)
	if err == nil && service.Framework != framework {
		ledger.Edit(tx, service, func(s *ledger.Service) { s.Framework = framework })
	}
	return err
}

// ClearFramework forgets that id. It may be repeated.
func ClearFramework(tx *ledger.Tx, id string) error {
	service, err := pod.Service(tx.Ledger, id)
	if err == nil && service.Framework != "" {
		ledger.Edit(tx, service, func(s *ledger.Service) { s.Framework = "" })
	}
	return err
}

// Version returns one version of a service's spec.
func Version(l *ledger.Ledger, service, id string) (*ledger.Version, error) {
	if version := l.Versions.Get(ledger.Scoped(service, id)); version != nil {
		return version, nil
	}
	return nil, problem.Missing("version", id)
}

// StoreVersion stores a spec without making it the target. One that is stored already keeps its version.
func StoreVersion(tx *ledger.Tx, id string, next *spec.Service) (_ *ledger.Version, created bool, _ error) {
	if err := next.CheckKey(id); err != nil {
		return nil, false, err
	}
	if _, err := Open(tx, id); err != nil {
		return nil, false, err
	}
	count := 0
	for version := range tx.Versions.Under(ledger.Scoped(id, ""), "") {
		if count++; version.Spec.Same(next) {
			return version, false, nil
		}
	}
	if count >= MaxVersions {
		return nil, false, problem.New(problem.Conflict, "too_many", "the service has %d versions, and the limit is %d; clear one first", count, MaxVersions)
	}
	version := &ledger.Version{Service: id, ID: tx.NewID(), Spec: next, Created: tx.Now}
	tx.Put(version)
	return version, true, nil
}

// ClearVersion deletes a version that nothing refers to.
func ClearVersion(tx *ledger.Tx, service, id string) error {
	version, err := Version(tx.Ledger, service, id)
	if err != nil {
		return err
	}
	if pod.VersionsInUse(tx.Ledger, tx.Services.Get(service))[id] {
		return problem.New(problem.Conflict, "version_in_use", "the version is the target, or a pod, a launch or an answer kept for retries refers to it")
	}
	tx.Delete(version)
	return nil
}

// SetTarget makes a stored version the target, by the rules for any update.
func SetTarget(tx *ledger.Tx, id, versionID string) (pod.Update, error) {
	version, err := Version(tx.Ledger, id, versionID)
	if err != nil {
		return pod.Update{}, err
	}
	service := tx.Services.Get(id)
	if service.Target == versionID && !service.Uninstalled {
		return pod.Update{Service: service, Version: version, Kill: pod.Unwanted(tx.Ledger, id)}, nil
	}
	return pod.Retarget(tx, service, version)
}

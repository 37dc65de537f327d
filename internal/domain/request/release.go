package request

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// An ended request's id stays taken for Tombstone, so that a late retry books nothing. To keep a busy
// cluster's size level, all but the newest MaxTombstones may go sooner, though never within LeastTombstone.
const (
	Tombstone      = time.Hour
	LeastTombstone = 2 * time.Minute
	MaxTombstones  = 200_000
)

// Release ends a request: its tasks go, and nothing of it waits. Its volumes are kept.
func Release(tx *ledger.Tx, id string) error {
	r := tx.Requests.Get(id)
	if r == nil {
		return problem.Missing("request", id)
	}
	if r.Ending != ledger.Released {
		end(tx, r, ledger.Released)
	}
	return nil
}

// Lapse deals with a request whose time has come: a hold expires, and a tombstone goes.
func Lapse(tx *ledger.Tx, r *ledger.Request) {
	if r.Ending == "" {
		end(tx, r, ledger.Expired)
	} else {
		tx.Delete(r)
	}
}

func end(tx *ledger.Tx, r *ledger.Request, ending ledger.Ending) {
	for _, task := range slices.Collect(tx.TasksByOwner.Of(r.ID)) {
		remove(tx, task)
	}
	stopWaiting(tx, r)
	ledger.Edit(tx, r, func(r *ledger.Request) {
		r.Ending, r.Pending, r.Promises, r.Until = ending, 0, nil, tx.Now.Add(Tombstone)
	})
	// Two for one, so that a surplus shrinks.
	for range 2 {
		if oldest, n := tx.Tombstones(); n > MaxTombstones && oldest.Until.Sub(tx.Now) <= Tombstone-LeastTombstone {
			tx.Delete(oldest)
		}
	}
}

// stopWaiting lets go of the victims and the kept volumes that a request was waiting with.
func stopWaiting(tx *ledger.Tx, r *ledger.Request) {
	if r.Pending == 0 {
		return
	}
	for _, task := range slices.Collect(tx.TasksByVictor.Of(r.ID)) {
		ledger.Edit(tx, task, func(t *ledger.Task) { t.Victim = nil })
	}
	for _, volume := range keptVolumes(tx.Ledger, r.Members...) {
		if volume.State == ledger.Kept && volume.Request == r.ID {
			ledger.Edit(tx, volume, func(v *ledger.Volume) { v.Request = "" })
		}
	}
}

// Cancel ends the wait of a request. The tasks that it has stay.
func Cancel(tx *ledger.Tx, r *ledger.Request) {
	stopWaiting(tx, r)
	finish(tx, ledger.Edit(tx, r, func(r *ledger.Request) { r.Pending, r.Promises = 0, nil }))
}

// ReleaseTask removes one task of a request. It is not placed again, and its volumes are kept.
func ReleaseTask(tx *ledger.Tx, id string) error {
	task := tx.Tasks.Get(id)
	if task == nil || task.Request == "" {
		if launch := tx.LaunchesByID.First(id); launch != nil {
			return problem.New(problem.Conflict, "service_task", "the task belongs to the service %q: stop it and report its status there", launch.Service)
		}
		return problem.Missing("task", id)
	}
	remove(tx, task)
	disinherit(tx, task)
	for _, name := range task.Carries {
		if heir, region := heir(tx.Ledger, task, name); heir != nil {
			ledger.Edit(tx, heir, func(t *ledger.Task) { carry(t, region) })
		}
	}
	finish(tx, tx.Requests.Get(task.Request))
	return nil
}

func finish(tx *ledger.Tx, r *ledger.Request) {
	if r.Pending == 0 && tx.TasksByOwner.First(r.ID) == nil {
		end(tx, r, ledger.Finished)
	}
}

func remove(tx *ledger.Tx, task *ledger.Task) {
	tx.Delete(task)
	for _, disk := range task.Volumes {
		ledger.Edit(tx, tx.Volumes.Get(disk.ID), func(v *ledger.Volume) { v.State, v.Request, v.Task = ledger.Kept, "", "" })
	}
}

// heir returns another task on the same node that uses a region which this one carries, or nil.
func heir(l *ledger.Ledger, task *ledger.Task, name string) (*ledger.Task, ledger.Region) {
	r := l.Requests.Get(task.Request)
	for other := range l.TasksByNode.Of(task.Node) {
		if other.Request != task.Request || other.ID == task.ID {
			continue
		}
		for _, region := range memberOf(r, other).Shared {
			if region.Name == name {
				return other, region
			}
		}
	}
	return nil, ledger.Region{}
}

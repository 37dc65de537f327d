package request

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Amendment changes what a request still waits for. Tasks that are placed stay as they are.
type Amendment struct {
	// Count is the tasks wanted in all, counting every one ever placed, and so is safe to retry.
	// Pending is those still wanted. At most one is given.
	Count     *int                `json:"count"`
	Pending   *int                `json:"pending"`
	Resources resource.Quantities `json:"resources"` // replaces the overrides of the profile
	Priority  *int32              `json:"priority"`
	// An adapter may also replace these.
	Wishes *ledger.Locality `json:"-"`
	Label  *string          `json:"-"`
	Quiet  bool             `json:"-"` // as in an Ask
}

// Amend resizes a request. One that is waiting keeps its age. After an error the caller undoes the command.
func Amend(tx *ledger.Tx, id string, a *Amendment) (Result, error) {
	stored, err := live(tx, id, ledger.Finished)
	if err != nil {
		return Result{}, err
	}
	r := *stored
	if r.Pending, err = a.pending(stored); err != nil {
		return Result{}, err
	}
	if err := a.terms(tx.Ledger, &r); err != nil {
		return Result{}, err
	}
	s := &scheduler{Tx: tx, arriving: allowance{request: id}}
	switch {
	case r.Pending == 0 && stored.Pending > 0:
		Cancel(tx, stored)
	case r.Pending > 0:
		if stored.Pending == 0 {
			r.Arrival = tx.NextArrival()
		}
		if r.Ending != "" {
			r.Ending, r.Until = "", until(tx, r.TTL)
		}
		tx.Put(&r)
		s.preempt(&r)
		tx.Queues.Nudge(id)
	}
	if s.wake(); s.arriving.cut {
		return Result{}, errTooCostly
	}
	if s.arriving = (allowance{}); a.Quiet {
		return Result{Request: tx.Requests.Get(id)}, nil
	}
	return s.result(tx.Requests.Get(id)), nil
}

func (a *Amendment) pending(r *ledger.Request) (int, error) {
	pending, field := r.Pending, "pending"
	switch {
	case a.Count != nil && a.Pending != nil:
		return 0, problem.At(problem.Invalid, "pending", "invalid", "cannot be combined with count")
	case a.Count != nil && *a.Count >= 0 && *a.Count < r.Placed:
		return 0, problem.At(problem.Conflict, "count", "already_placed", "%d tasks were placed already; release those that are not wanted", r.Placed)
	case a.Count != nil:
		pending, field = max(*a.Count, -1)-r.Placed, "count"
	case a.Pending != nil:
		pending = *a.Pending
	}
	switch {
	case pending < 0 || pending > MaxCount:
		return 0, problem.At(problem.Invalid, field, "out_of_range", "must leave from 0 to %d tasks to place", MaxCount)
	case pending == 0 || pending == r.Pending && a.Resources == nil:
	case r.Drop:
		return 0, problem.At(problem.Conflict, field, "not_waiting", "the request does not wait")
	case len(r.Members) > 1 || r.Gang && r.Placed > 0:
		return 0, problem.At(problem.Conflict, field, "gang", "a gang that is placed or has several members can only be cancelled")
	case pending > r.Pending && slices.ContainsFunc(r.Members[0].Volumes, func(v ledger.VolumeAsk) bool { return v.ID != "" }):
		return 0, problem.At(problem.Conflict, field, "volume_in_use", "a request that takes up a volume has one task")
	}
	return pending, nil
}

// terms changes the terms of a request that is in no ledger.
func (a *Amendment) terms(l *ledger.Ledger, r *ledger.Request) error {
	if r.Pending == 0 {
		return nil
	}
	var faults problem.Faults
	leaf, err := l.Config.Leaf(r.Queue)
	if err != nil {
		return problem.New(problem.Conflict, "unknown_queue", "the request's queue %s no longer takes work", r.Queue)
	}
	r.Priority, r.Locality = *cmp.Or(a.Priority, &r.Priority), cmp.Or(a.Wishes, r.Locality)
	faults.Include("locality", checkLocality(r.Locality))
	if a.Label != nil {
		r.Partition, err = Partition(l, leaf, a.Label)
		faults.Include("label_expression", err)
	}
	if len(r.Members) > 1 {
		return faults.Err()
	}
	r.Members = slices.Clone(r.Members)
	member := &r.Members[0]
	member.Count = r.Placed + r.Pending
	if a.Resources != nil {
		if member.Resources, err = l.Config.Demand(a.Resources); err != nil {
			faults.Include("resources", err)
		} else {
			faults.Include("", size(l, member, leaf))
		}
	}
	return cmp.Or(faults.Err(), checkTotal(&r.Terms), checkWeight(&r.Terms, r.Pending))
}

// Renew gives a hold a new time to live from now. With nil it is the one that the hold had.
func Renew(tx *ledger.Tx, id string, ttl *int32) (Result, error) {
	r, err := live(tx, id, "")
	if err != nil {
		return Result{}, err
	}
	if r.TTL == 0 {
		return Result{}, problem.New(problem.Conflict, "not_a_hold", "the request %q is not a hold, or was confirmed", id)
	}
	seconds := *cmp.Or(ttl, &r.TTL)
	if err := checkTTL(seconds); err != nil {
		return Result{}, problem.Under("ttl_seconds", err)
	}
	ledger.Edit(tx, r, func(r *ledger.Request) { r.TTL, r.Until = seconds, until(tx, seconds) })
	return Get(tx, id)
}

// Confirm makes a hold last until it is released.
func Confirm(tx *ledger.Tx, id string) (Result, error) {
	r, err := live(tx, id, "")
	if err != nil {
		return Result{}, err
	}
	if r.TTL > 0 {
		ledger.Edit(tx, r, func(r *ledger.Request) { r.TTL, r.Until = 0, time.Time{} })
	}
	return Get(tx, id)
}

func until(tx *ledger.Tx, ttl int32) (expiry time.Time) {
	if ttl > 0 {
		expiry = tx.Now.Add(time.Duration(ttl) * time.Second)
	}
	return expiry
}

// live returns a request that has not ended, or has ended in the one way allowed.
func live(tx *ledger.Tx, id string, allowed ledger.Ending) (*ledger.Request, error) {
	r := tx.Requests.Get(id)
	switch {
	case r == nil || r.Ending == ledger.Released:
		return nil, problem.Missing("request", id)
	case r.Ending != "" && r.Ending != allowed:
		return nil, problem.New(problem.Conflict, string(r.Ending), "the request %q has %s", id, r.Ending)
	}
	return r, nil
}

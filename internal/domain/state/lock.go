package state

import (
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// Acquire takes a service's lock under a new token or, for its holder, extends it under the same.
func Acquire(tx *ledger.Tx, service, holder string, ttl time.Duration) (_ *ledger.Lock, fresh bool, _ error) {
	if err := problem.Under("service", problem.CheckID(service)); err != nil {
		return nil, false, err
	}
	// Starting from the clock keeps tokens rising even after an older backup has been restored.
	old, lock := tx.Locks.Get(service), &ledger.Lock{Service: service, Holder: holder, Token: tx.Now.UnixMicro(), Expires: tx.Now.Add(ttl)}
	switch {
	case old.Held(tx.Now) && old.Holder != holder:
		return nil, false, heldBy(old)
	case old.Held(tx.Now):
		lock.Token = old.Token
	case old != nil:
		lock.Token = max(lock.Token, old.Token+1)
	}
	tx.Put(lock)
	return lock, !old.Held(tx.Now), nil
}

// Release gives up a lock. It may be repeated.
func Release(tx *ledger.Tx, service, holder string) error {
	switch lock := tx.Locks.Get(service); {
	case !lock.Held(tx.Now):
	case lock.Holder != holder:
		return heldBy(lock)
	default:
		ledger.Edit(tx, lock, func(l *ledger.Lock) { l.Expires = time.Time{} })
	}
	return nil
}

func heldBy(lock *ledger.Lock) error {
	return problem.New(problem.Conflict, "lock_held", "%q holds the lock until %s", lock.Holder, lock.Expires.Format(time.RFC3339))
}

// Fence refuses any token but that of the lock as it is held now.
func Fence(tx *ledger.Tx, service string, token int64) error {
	if lock := tx.Locks.Get(service); !lock.Held(tx.Now) || lock.Token != token {
		return problem.New(problem.Conflict, "stale_token", "the service's lock is not held under the token %d; stop, or take the lock again", token)
	}
	return nil
}

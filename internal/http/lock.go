package http

import (
	"strconv"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/state"
	"github.com/berth/berth/internal/engine"
)

var lockRoutes = []route{
	{"PUT /v1/services/{service}/lock", write, smallBody, acquireLock},
	{"GET /v1/services/{service}/lock", read, noBody, getLock},
	{"DELETE /v1/services/{service}/lock?holder", write, noBody, releaseLock},
}

// fenceHeader carries the token of a service's lock.
const fenceHeader = "Berth-Fencing-Token"

// fenced makes a command conditional on the token that the call presents, if any. Both are then decided as one.
func (c *call) fenced(command engine.Command) engine.Command {
	given := c.Header[fenceHeader]
	if given == nil {
		return command
	}
	return func(tx *ledger.Tx) error {
		token, err := strconv.ParseInt(given[0], 10, 64)
		switch {
		case err != nil || len(given) > 1:
			return problem.At(problem.Invalid, fenceHeader, "wrong_type", "must be one whole number, the token of the service's lock")
		case c.service() == "":
			return problem.At(problem.Invalid, fenceHeader, "not_allowed", "guards only the routes of a service")
		}
		if err := state.Fence(tx, c.service(), token); err != nil {
			return err
		}
		return command(tx)
	}
}

type lockView struct {
	Holder    string    `json:"holder"`
	Token     int64     `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

func viewLock(l *ledger.Lock) lockView { return lockView{l.Holder, l.Token, l.Expires} }

func acquireLock(c *call) (reply, error) {
	var b struct {
		Holder string `json:"holder" validate:"id"`
		TTL    int64  `json:"ttl_seconds" validate:"gte=1,lte=86400"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	var answer reply
	err := c.write(func(tx *ledger.Tx) error {
		lock, fresh, err := state.Acquire(tx, c.service(), b.Holder, time.Duration(b.TTL)*time.Second)
		if err == nil {
			answer = stored(fresh, viewLock(lock))
		}
		return err
	})
	return answer, err
}

func getLock(c *call) (reply, error) {
	var answer lockView
	err := c.read(func(tx *ledger.Tx) error {
		lock := tx.Locks.Get(c.service())
		if !lock.Held(tx.Now) {
			return problem.New(problem.NotFound, "not_found", "nobody holds the service's lock")
		}
		answer = viewLock(lock)
		return nil
	})
	return ok(&answer), err
}

func releaseLock(c *call) (reply, error) {
	holder := c.query.Get("holder")
	if err := problem.CheckID(holder); err != nil {
		return reply{}, problem.Beneath("holder", err)
	}
	return noContent, c.write(func(tx *ledger.Tx) error { return state.Release(tx, c.service(), holder) })
}

package request

import (
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
)

// Try runs a trial, which may wake waiters, and takes back its changes and what the scheduler concluded from them.
func Try(tx *ledger.Tx, trial func()) {
	mark, contested := tx.Mark(), slices.Clone(tx.Hints.Contested)
	trial()
	changes := slices.Clone(tx.Changes()[mark:])
	tx.Undo(mark)
	s := &scheduler{Tx: tx}
	for _, change := range changes {
		if r, ok := change.Old.(*ledger.Request); ok {
			s.file(r.ID)
		}
	}
	tx.Queues.Rouse(nil, nil)
	tx.Queues.Unpark(nil)
	tx.Queues.Doubt()
	tx.Hints.Contested = contested
	clear(tx.Hints.Spared)
}

// fillStep is how many tasks Fill places between two calls of more.
const fillStep = 500

// Fill places tasks of one request, or whole gangs, while they fit and more asks for more. It returns the request,
// and why the next does not fit if that ended it. It leaves tasks that belong to no stored request.
func Fill(tx *ledger.Tx, ask Ask, more func(placed []*ledger.Task, weight int) bool) (*ledger.Request, *placement.Refusal, error) {
	if !ask.Gang && len(ask.Members) == 0 {
		ask.Count = nil
	}
	w, err := ask.read(tx.Config, &tx.Hints.Rules)
	if err != nil {
		return nil, nil, err
	}
	terms, err := resolve(tx.Ledger, &w)
	if err != nil {
		return nil, nil, err
	}
	if err := checkWeight(&terms, ask.Tasks()); err != nil {
		return nil, nil, err
	}
	terms.Drop = true
	s := &scheduler{Tx: tx}
	fresh := func() *ledger.Request {
		return &ledger.Request{ID: tx.NewID(), Arrival: tx.NextArrival(), Terms: terms, Pending: ask.Tasks()}
	}
	r, once := fresh(), volumeNode(tx.Ledger, terms.Members...) != ""
	if !r.Gang && !once {
		for p := s.placer(r); ; {
			r.Pending = fillStep
			if tasks := p.place(fillStep); !more(tasks, weight(&terms, len(tasks))) {
				return r, nil, nil
			} else if r.Pending > 0 {
				return r, s.explain(r), nil
			}
		}
	}
	for ; ; r = fresh() {
		switch tasks := s.admit(r); {
		case len(tasks) == 0:
			return r, r.Dropped, nil
		case !more(tasks, weight(&terms, len(tasks))):
			return r, nil, nil
		case once:
			return r, placement.Never("volume_in_use", "a volume that is taken up serves one task"), nil
		}
	}
}

// Reword ends the wait of a request, and asks anew for the tasks that it lacks, on other terms.
func Reword(tx *ledger.Tx, r *ledger.Request, edit func(*ledger.Terms)) {
	s := &scheduler{Tx: tx}
	Cancel(tx, r)
	s.wake()
	next := *r
	next.Arrival, next.Promises, next.Members = tx.NextArrival(), nil, slices.Clone(r.Members)
	edit(&next.Terms)
	s.admit(&next)
}

// Cause is the chief thing that keeps a request waiting.
type Cause string

// The causes, the first that applies.
const (
	AwaitsVictims Cause = "preempting"
	AtMaximum     Cause = "queue_maximum"
	Behind        Cause = "behind_others" // it would fit, but for what is kept for others
	Constrained   Cause = "constraint"    // it would fit, but for where it may go
	NoRoom        Cause = "no_room"
)

// CauseOf tries a waiting request without each of its obstacles in turn.
func CauseOf(tx *ledger.Tx, r *ledger.Request) Cause {
	s := &scheduler{Tx: tx}
	fits := func(trial ledger.Request) bool {
		defer tx.Undo(tx.Mark())
		for _, other := range slices.Collect(tx.Promising.Of(ledger.All)) {
			ledger.Edit(tx, other, func(r *ledger.Request) { r.Promises = nil })
		}
		p := s.placer(&trial)
		p.noQuota, p.noEarmarks = true, true
		_, stuck := p.fillAll()
		return stuck < 0
	}
	free := *r
	free.Rules, free.Affinity, free.Locality, free.Node = nil, nil, nil, ""
	switch {
	case len(r.Promises) > 0:
		return AwaitsVictims
	case !tx.Queues.Book(r.Queue, r.Partition).Allows(r.Cost(tx.Fleet.Registry)):
		return AtMaximum
	case fits(*r):
		return Behind
	case fits(free):
		return Constrained
	}
	return NoRoom
}

// Package whatif answers questions by doing the thing, with the real commands, to a private copy of a cluster.
package whatif

import (
	"time"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
)

// maxExplained limits the refusals that one answer works out, since each may look at every node.
const maxExplained = 100

// Copy is a cluster that is thrown away after one question.
type Copy struct {
	*ledger.Ledger
	now   time.Time
	newID func() string
	ended []*ledger.Request // which only a submission under the same id reads
	asked int               // the tasks that were submitted
	// Expired ends a question early, with what it has, once it reports true.
	Expired func() bool
	// Truncated is set once a limit has cut the work short.
	Truncated bool
}

// Load makes a copy.
func Load(snapshot *ledger.Snapshot, now time.Time, newID func() string) *Copy {
	c := &Copy{Ledger: ledger.New(), now: now, newID: newID, Expired: func() bool { return false }}
	for _, record := range snapshot.All() {
		switch r := record.(type) {
		case *ledger.Receipt, *ledger.Property, *ledger.Lock:
			// No placement reads them.
		case *ledger.Document:
			// A drain asks whether an adapter owns a request.
			if r.Kind == request.YARNKind || r.Kind == request.StormKind {
				c.Load(r)
			}
		case *ledger.Request:
			if r.Ending == "" {
				c.Load(r)
			} else {
				c.ended = append(c.ended, r)
			}
		default:
			c.Load(r)
		}
	}
	request.WakeAll(c.begin())
	return c
}

func (c *Copy) begin() *ledger.Tx { return c.Begin(c.now, c.newID) }

// stopped reports whether the time is up, and if so marks the answer.
func (c *Copy) stopped() bool {
	expired := c.Expired()
	c.Truncated = c.Truncated || expired
	return expired
}

// try runs a command as the engine would, looks at the outcome, and takes it all back.
func (c *Copy) try(command func(*ledger.Tx) error, look func(*ledger.Tx)) (err error) {
	tx := c.begin()
	request.Try(tx, func() {
		if err = command(tx); err == nil {
			drain.Settle(tx)
			look(tx)
		}
	})
	c.Hints.Agenda = ledger.Agenda{}
	return err
}

// edge bisects from a value that is ok and one that is not. It returns one that is ok, beside one that is not.
func (c *Copy) edge(good, bad int64, ok func(int64) bool) int64 {
	for max(good-bad, bad-good) > 1 && !c.stopped() {
		if middle := good + (bad-good)/2; ok(middle) {
			good = middle
		} else {
			bad = middle
		}
	}
	return good
}

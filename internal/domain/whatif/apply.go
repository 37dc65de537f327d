package whatif

import (
	"slices"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
)

// maxAsked limits the tasks that are submitted to one copy, and so its memory.
const maxAsked = 100_000

// Apply runs a command as the engine would, and keeps what it did for the next. After an error the copy is of no more use.
func (c *Copy) Apply(command func(*ledger.Tx) error) (changed bool, _ error) {
	if c.stopped() {
		return false, nil
	}
	tx := c.begin()
	if err := command(tx); err != nil {
		return false, err
	}
	changed = tx.Mark() > 0
	drain.Settle(tx)
	return changed, nil
}

// Submit is Apply for requests, which it counts by the state that each is left in.
func (c *Copy) Submit(asks []*request.Ask) (states map[string]int, changed bool, _ error) {
	for _, ask := range asks {
		// One that is past a request's own limit is refused for that.
		c.asked += min(max(ask.Tasks(), 0), request.MaxCount)
	}
	if c.asked > maxAsked {
		return nil, false, problem.At(problem.Invalid, "requests", "too_many", "ask for %d tasks with those before; a dry run takes %d", c.asked, maxAsked)
	}
	for _, r := range c.ended {
		c.Load(r)
	}
	c.ended, states = nil, map[string]int{}
	// A batch is small, so that the time is looked at often.
	const batch = 100
	var faults problem.Faults
	first := 0
	for some := range slices.Chunk(asks, batch) {
		did, err := c.Apply(func(tx *ledger.Tx) error {
			results, errs := request.SubmitAll(tx, some)
			for i, err := range errs {
				if err != nil {
					faults.Include(problem.Item("requests", first+i), err)
				} else {
					states[results[i].State()]++
				}
			}
			return faults.Err()
		})
		if changed, first = changed || did, first+batch; err != nil {
			return nil, false, err
		}
	}
	return states, changed, nil
}

package whatif

import (
	"fmt"
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// Explanation is why a request waits, and what would place it.
type Explanation struct {
	ID       string             `json:"id"`
	State    string             `json:"state"`
	Pending  int                `json:"pending"`
	Cause    request.Cause      `json:"cause,omitempty"`
	Refusal  *placement.Refusal `json:"-"`
	Remedies []Remedy           `json:"remedies"`
}

// Remedy is one change that was tried alone, and placed some of a request.
type Remedy struct {
	Kind      string           `json:"kind"`
	Message   string           `json:"message"`
	Places    int              `json:"places"`
	Resource  string           `json:"resource,omitempty"`
	Amount    *resource.Amount `json:"amount,omitzero"`
	Count     int              `json:"count,omitzero"`
	Priority  *int32           `json:"priority,omitzero"`
	Index     *int             `json:"index,omitzero"`
	Partition *string          `json:"partition,omitzero"`
	Queue     string           `json:"queue,omitempty"`
	Node      string           `json:"node,omitempty"`
	Request   string           `json:"request,omitempty"`
}

// Describe explains a request as far as its result does, which is all for one that does not wait.
func Describe(result *request.Result) *Explanation {
	return &Explanation{ID: result.ID, State: result.State(), Pending: result.Pending, Refusal: result.Refusal}
}

// doctor tries remedies on one waiting request.
type doctor struct {
	*Copy
	r        *ledger.Request
	remedies []Remedy
}

// Explain finds the cause of a request's wait, and tries one change at a time.
func (c *Copy) Explain(id string) (*Explanation, error) {
	result, err := request.Get(c.begin(), id)
	if err != nil {
		return nil, err
	}
	e := Describe(&result)
	if result.Pending == 0 {
		return e, nil
	}
	e.Cause = request.CauseOf(c.begin(), result.Request)
	d := &doctor{Copy: c, r: result.Request}
	d.loosen()
	d.reroute(e.Cause)
	d.uncordon()
	d.raiseMaximum()
	d.resize()
	d.release(result.Refusal.Nearest)
	e.Remedies = d.remedies
	slices.SortStableFunc(e.Remedies, func(a, b Remedy) int { return b.Places - a.Places })
	return e, nil
}

// places counts the request's tasks that a command would place. One that is refused places none.
func (d *doctor) places(command func(*ledger.Tx) error) (n int) {
	if !d.stopped() {
		_ = d.try(command, func(*ledger.Tx) { n = d.Requests.Get(d.r.ID).Placed - d.r.Placed })
	}
	return n
}

// suggest lists a remedy that places anything, and reports whether it does.
func (d *doctor) suggest(remedy Remedy, places int, format string, args ...any) bool {
	if places > 0 {
		remedy.Places, remedy.Message = places, fmt.Sprintf(format, args...)
		d.remedies = append(d.remedies, remedy)
	}
	return places > 0
}

// reworded counts the tasks that are placed if the request is made anew on other terms.
func (d *doctor) reworded(edit func(*ledger.Terms)) int {
	return d.places(func(tx *ledger.Tx) error {
		request.Reword(tx, d.r, edit)
		return nil
	})
}

// amended counts the tasks that an amendment places, and returns the request as amended.
func (d *doctor) amended(a request.Amendment) (places int, r *ledger.Request) {
	a.Quiet = true
	places = d.places(func(tx *ledger.Tx) error {
		result, err := request.Amend(tx, d.r.ID, &a)
		r = result.Request
		return err
	})
	return places, r
}

// nearest returns the value closest to now, on the way to far, that places the most that is worth asking for:
// every task if far does, and otherwise any.
func (d *doctor) nearest(now, far int64, places func(int64) int) (value int64, n int) {
	if n = places(far); n == 0 {
		return far, 0
	}
	goal := 1
	if n == d.r.Pending {
		goal = n
	}
	value = d.edge(far, now, func(value int64) bool {
		placed := places(value)
		if placed >= goal {
			n = placed
		}
		return placed >= goal
	})
	return value, n
}

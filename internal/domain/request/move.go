package request

import (
	"slices"
	"strconv"
	"strings"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
)

// again starts on n more tasks like one that was placed, whatever has been amended since. They stand in for work
// that has had its turn, so they yield to no earmark.
func again(tx *ledger.Tx, task *ledger.Task, n int) (*placer, *ledger.Member) {
	r := *tx.Requests.Get(task.Request)
	m := *memberOf(&r, task)
	m.Resources, m.Volumes = Size(tx.Ledger, task), slices.Clone(m.Volumes)
	for i := range m.Volumes {
		m.Volumes[i].ID = ""
	}
	r.Members, r.Gang, r.Pending, r.Partition, r.Rank = []ledger.Member{m}, false, n, task.Partition, task.Rank
	if r.Locality != nil && r.Locality.Counted {
		r.Locality = nil // the task has used its wish up
	}
	p := (&scheduler{Tx: tx}).placer(&r)
	// Room that is promised to the request is for the tasks that it still waits for.
	p.noEarmarks, p.room.id = true, ""
	return p, &r.Members[0]
}

// Size is what a request's task holds, without the shared regions that it carries.
func Size(l *ledger.Ledger, task *ledger.Task) resource.Amounts {
	if len(task.Carries) == 0 {
		return task.Resources
	}
	size := l.Fleet.Registry.Vector(task.Resources)
	for _, region := range memberOf(l.Requests.Get(task.Request), task).Shared {
		if slices.Contains(task.Carries, region.Name) {
			size = l.Fleet.Registry.Shift(size, region.Resources, -1)
		}
	}
	return l.Fleet.Registry.Amounts(size)
}

// succeed finds a place for the replacement of a task that has no volume. Constraints and affinities count every
// other task but not that one, so they hold whichever of the two is released. The queue's maximum is set aside,
// or a full queue could never be moved.
func succeed(tx *ledger.Tx, old *ledger.Task, explain bool) (*ledger.Task, *placement.Refusal) {
	p, m := again(tx, old, 1)
	at := &tx.Fleet.Account(old.Node).Location
	if p.peers != nil {
		p.peers.Add(at, -1)
	}
	tx.Tags.Add(old.Tags, old.Node, at, -1)
	defer tx.Tags.Add(old.Tags, old.Node, at, 1)
	q := p.query(m)
	if choice, found := tx.Fleet.Search(q).Next(); found {
		return p.task(m, &choice), nil
	} else if explain {
		return nil, tx.Fleet.Explain(q)
	}
	return nil, nil
}

// Replace reserves the replacement of a task that has no volume, and reports whether there was room for it.
// The replacement of web.3 is web.3-1, so the request's own numbering and counts stay as they are.
func Replace(tx *ledger.Tx, old *ledger.Task) bool {
	next, _ := succeed(tx, old, false)
	if next == nil {
		return false
	}
	line := old.Line()
	line.Number++
	ordinal, _, _ := strings.Cut(strings.TrimPrefix(old.ID, old.Request), "-")
	line.ReplacedBy = old.Request + ordinal + "-" + strconv.Itoa(line.Number)
	next.ID, next.Succession = line.ReplacedBy, &ledger.Succession{Replaces: old.ID, Number: line.Number}
	tx.Put(next)
	ledger.Edit(tx, old, func(t *ledger.Task) { t.Succession = &line })
	return true
}

// Obstacle says why Replace would find no room. It is nil if there is some.
func Obstacle(tx *ledger.Tx, old *ledger.Task) *placement.Refusal {
	_, refusal := succeed(tx, old, true)
	return refusal
}

// disinherit follows the release of a task. If that was a replacement, the task that it was to replace has none again.
func disinherit(tx *ledger.Tx, task *ledger.Task) {
	if task.Succession == nil {
		return
	}
	if old := tx.Tasks.Get(task.Succession.Replaces); old != nil {
		line := old.Line()
		line.ReplacedBy = ""
		ledger.Edit(tx, old, func(t *ledger.Task) { t.Succession = &line })
	}
}

// Restart places up to n tasks like one that is gone, with new volumes. The function returned says why the next
// does not fit, and is good until the ledger changes.
func Restart(tx *ledger.Tx, lost *ledger.Task, n int) ([]*ledger.Task, func() []placement.Reason) {
	p, m := again(tx, lost, n)
	tasks := p.fill(0, n)
	ledger.Edit(tx, tx.Requests.Get(lost.Request), func(r *ledger.Request) { r.Placed = p.r.Placed })
	return tasks, func() []placement.Reason {
		if reasons, _ := p.book.Explain(tx.Fleet.Registry.Vector(m.Resources)); len(reasons) > 0 {
			return reasons
		}
		return tx.Fleet.Explain(p.query(m)).Reasons
	}
}

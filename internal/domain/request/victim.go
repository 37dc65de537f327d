package request

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/queue"
)

// standing is the ground on which a task may be preempted. Lower goes first.
type standing int

const (
	opportunistic standing = iota
	borrower               // it runs in the request's partition without having asked for it
	overGuarantee          // its queue holds what the request's is guaranteed
	lowerPriority          // in the request's own queue
	safe
)

// ground returns the only ground on which a task could be preempted for the request. For overGuarantee,
// the books must still agree.
func (p *placer) ground(task *ledger.Task) standing {
	switch {
	case task.Request == "" || task.Request == p.r.ID || len(task.Volumes) > 0 || task.Line().ReplacedBy != "" || p.watches(task, true):
		return safe
	case task.Opportunistic:
		return opportunistic
	case task.Partition != p.r.Partition && task.Partition == "":
		return borrower
	case task.Partition != p.r.Partition:
		return safe
	case task.Queue != p.r.Queue:
		return overGuarantee
	case task.Priority < p.r.Priority:
		return lowerPriority
	}
	return safe
}

// watches reports whether the request's affinity wants more, or else fewer, tasks with one of this task's tags.
func (p *placer) watches(task *ledger.Task, more bool) bool {
	return len(task.Tags) > 0 && slices.ContainsFunc(constraint.Watches(p.r.Affinity), func(w constraint.Watch) bool {
		return w.Rise == more && slices.Contains(task.Tags, w.Tag)
	})
}

// expendable orders tasks, the first to go first: those that are marked already, then by ground, rank and age.
func (p *placer) expendable(a, b *ledger.Task) int {
	switch {
	case a.Victim != nil && b.Victim == nil:
		return -1
	case a.Victim == nil && b.Victim != nil:
		return 1
	}
	order := cmp.Or(cmp.Compare(p.ground(a), p.ground(b)), b.Compare(a.Rank))
	if order == 0 && a.Request != b.Request {
		order = cmp.Compare(p.Requests.Get(b.Request).Arrival, p.Requests.Get(a.Request).Arrival)
	}
	return cmp.Or(order, cmp.Compare(b.ID, a.ID))
}

// hasPrey reports whether the books allow that any task could be preempted for the request.
func (p *placer) hasPrey() bool {
	root, borrowers := p.Queues.Book(config.Root, p.r.Partition), p.Queues.Book(config.Root, "")
	isOpportunistic := func(rank queue.Rank) bool { return rank.Opportunistic }
	return root.HasTask(isOpportunistic) || borrowers.HasTask(isOpportunistic) ||
		borrowers.Tasks > 0 && slices.Contains(p.Config.Lenders(), p.r.Partition) ||
		root.Tasks > p.book.Tasks && p.book.Owed(p.r.Cost(p.Fleet.Registry)) ||
		p.book.HasTask(func(rank queue.Rank) bool { return rank.Priority < p.r.Priority })
}

// carriesForOthers reports whether part of what a task holds would stay behind for another task.
func (s *scheduler) carriesForOthers(task *ledger.Task) bool {
	return slices.ContainsFunc(task.Carries, func(region string) bool {
		heir, _ := heir(s.Ledger, task, region)
		return heir != nil
	})
}

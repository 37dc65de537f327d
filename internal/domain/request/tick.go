package request

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/queue"
)

// maxRetries limits the waiters that one tick finds victims for.
const maxRetries = 16

// Retry is the work of a tick. It bars waiters, makes up for what rests and a backlog have left undone, and then looks for
// victims for waiters that have none, in turn. Work that could be preempted may have started since they arrived.
func Retry(tx *ledger.Tx) {
	clear(tx.Hints.Spared)
	s := &scheduler{Tx: tx, waking: pace{start: tx.Fleet.Effort}}
	s.bar()
	if len(tx.Hints.Debts) > 0 {
		s.answer(s.repay())
	}
	if resume(tx); tx.Queues.Waiting() == 0 || tx.Hints.Backlog != nil {
		return
	}
	var waiters []*queue.Waiter
	for _, book := range tx.Queues.Busy() {
		if leaf := tx.Config.Queue(book.Queue); leaf != nil && leaf.Preempts {
			waiters = append(waiters, book.First(maxRetries, func(w *queue.Waiter) bool { return !w.Promised })...)
		}
	}
	slices.SortFunc(waiters, func(a, b *queue.Waiter) int { return cmp.Or(a.Compare(b.Rank), cmp.Compare(a.Arrival, b.Arrival)) })
	for _, w := range waiters[:min(len(waiters), maxRetries)] {
		if s.resting(forVictims(w.ID)) == nil && !s.overdone() {
			s.preempt(tx.Requests.Get(w.ID))
		}
	}
}

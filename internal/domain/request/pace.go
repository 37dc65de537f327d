package request

import (
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/queue"
)

// pace bounds the searching that one change sets off among the waiters, which were each within a limit only alone.
type pace struct {
	start  int                    // the fleet's effort when waking began
	failed map[*queue.Waiter]bool // set while a backlog is being worked off
}

// overdone reports whether waking has had its share.
func (s *scheduler) overdone() bool {
	return s.Hints.Paced && s.Fleet.Effort-s.waking.start > maxEffort/2
}

// tired is overdone, and if so leaves the waiters to the next tick.
func (s *scheduler) tired() bool {
	if !s.overdone() {
		return false
	}
	// News that was not followed up may concern any waiter, so only a tick's own failures are kept.
	if s.Hints.Backlog = s.waking.failed; s.waking.failed == nil {
		s.Hints.Backlog = map[*queue.Waiter]bool{}
	}
	return true
}

// resume goes on with the waiters that were left.
func resume(tx *ledger.Tx) {
	if failed := tx.Hints.Backlog; failed != nil {
		tx.Hints.Backlog = nil
		(&scheduler{Tx: tx}).answerAll(failed)
	}
}

// answerAll serves every waiter but those that have failed.
func (s *scheduler) answerAll(failed map[*queue.Waiter]bool) {
	var n news
	n.everything(s.Ledger)
	s.waking = pace{s.Fleet.Effort, failed}
	s.answer(&n)
}

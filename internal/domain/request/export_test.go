package request

import "github.com/berth/berth/internal/domain/ledger"

// Enqueue is SubmitAll without results, whose explanations cost by the fleet's size and not by the line's.
func Enqueue(tx *ledger.Tx, asks ...*Ask) error {
	s := &scheduler{Tx: tx}
	for _, ask := range asks {
		w, err := ask.read(s.Config, &s.Hints.Rules)
		if err != nil {
			return err
		}
		r := &ledger.Request{ID: s.NewID(), Arrival: s.NextArrival(), Pending: ask.Tasks()}
		if r.Terms, err = resolve(s.Ledger, &w); err != nil {
			return err
		}
		s.admit(r)
	}
	return nil
}

// Earmarks returns a gang's earmark as the scheduler has it, and as a fresh trial gives it.
func Earmarks(tx *ledger.Tx, r *ledger.Request) (kept, fresh *ledger.Earmark) {
	s := &scheduler{Tx: tx}
	return s.keeps(r), s.unbound(r).draw(r)
}

// Tire makes every search of every waiter rest until the next tick.
func Tire(l *ledger.Ledger) {
	for r := range l.Waiting.Of(ledger.All) {
		for _, search := range [...]ledger.Search{forRoom(r.ID), forVictims(r.ID)} {
			if l.Hints.Debts[search] == nil {
				l.Hints.Debts[search] = &ledger.Debt{}
			}
			l.Hints.Debts[search].Effort = maxDebt + 1
		}
	}
}

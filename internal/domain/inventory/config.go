package inventory

import (
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// PutConfig replaces the config, unless that would orphan live work or change what stored amounts mean.
func PutConfig(tx *ledger.Tx, document config.Document) error {
	if err := document.CheckBreadth(); err != nil {
		return err
	}
	next, err := config.New(document)
	if err != nil {
		return err
	}
	if err := checkRoomFor(tx.Ledger, next.Named()); err != nil {
		return problem.Under("resource_types", err)
	}
	var orphaned []string
	for _, book := range tx.Queues.Busy() {
		if queue := next.Queue(book.Queue); queue == nil || len(queue.Children) > 0 {
			orphaned = append(orphaned, book.Queue)
		} else if book.Waiters > 0 && !queue.Reaches(book.Partition) {
			return problem.At(problem.Conflict, "queues", "queue_in_use", "%s has requests waiting for the partition %q, so it must keep its access", book.Queue, book.Partition)
		}
	}
	if len(orphaned) > 0 {
		return problem.At(problem.Conflict, "queues", "queue_in_use", "%s has tasks or waiting requests, so it must stay, without children; stop it and let it empty first", slices.Min(orphaned))
	}
	for _, name := range tx.ResourceNames() {
		if old := tx.Config.Type(name); next.Type(name) != old && inUse(tx.Ledger, name) {
			return problem.At(problem.Conflict, "resource_types", "unit_in_use", "nodes or requests count %s in the unit %q, which therefore cannot change", name, old.Unit)
		}
	}
	if ledger.Digest(next) != ledger.Digest(tx.Config) {
		tx.Put(next)
	}
	return nil
}

func inUse(l *ledger.Ledger, name string) bool {
	if l.Fleet.Provides(name) {
		return true
	}
	for r := range l.Requests.After("") {
		if r.Ending == "" && slices.ContainsFunc(r.Members, func(m ledger.Member) bool { return m.Resources.Get(name) > 0 }) {
			return true
		}
	}
	return false
}

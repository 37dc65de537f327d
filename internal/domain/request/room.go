package request

import (
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

// Room keeps one piece of work out of the room that is promised or earmarked for others.
// Earmarks cost a search, so it looks at a partition's only once the work has found room there.
type Room struct {
	s      *scheduler
	id     string
	turn   *queue.Waiter // nil for work that has no turn, and so yields to every earmark
	asked  []string      // partitions
	heeded map[string]*earmark
}

// RoomFor returns the Room of work that does not queue.
func RoomFor(tx *ledger.Tx) *Room { return &Room{s: &scheduler{Tx: tx}} }

// Bind tells a query of the room that is known to be kept.
func (room *Room) Bind(q *placement.Query) {
	if len(room.heeded) > 0 || room.s.Promising.First(ledger.All) != nil {
		q.Kept = room.kept
	}
}

// Heed takes a partition's earmark into account, and reports whether that changed the query.
func (room *Room) Heed(q *placement.Query, partition string) bool {
	if room.s.Queues.Waiting() == 0 || slices.Contains(room.asked, partition) {
		return false
	}
	room.asked = append(room.asked, partition)
	e := room.s.earmark(partition, room.turn)
	if e == nil {
		return false
	}
	room.heed(partition, e)
	room.Bind(q)
	return true
}

func (room *Room) heed(partition string, e *earmark) {
	if room.heeded == nil {
		room.heeded = map[string]*earmark{}
	}
	room.heeded[partition] = e
}

// took must follow a placement in a partition.
func (room *Room) took(partition string) {
	if room.heeded[partition] == nil {
		delete(room.s.earmarks, partition)
	}
}

func (room *Room) kept(a *node.Account) (keeps []placement.Keep) {
	registry := room.s.Fleet.Registry
	for _, r := range room.s.Promised(a.ID) {
		if r.ID == room.id {
			continue
		}
		var coming resource.Vector
		for task := range room.s.TasksByNode.Of(a.ID) {
			if task.Victim != nil && task.Victim.For == r.ID {
				coming = coming.Shift(registry.Vector(task.Resources), 1)
			}
		}
		for _, member := range r.Here {
			demand := r.Members[member].Demand(registry)
			keeps = append(keeps, placement.Keep{Demand: demand, Coming: coming})
			coming = demand.Scalars.Sub(coming).Deficit()
		}
	}
	if keeps == nil {
		return room.earmarked(a)
	}
	return append(keeps, room.earmarked(a)...)
}

func (room *Room) earmarked(a *node.Account) []placement.Keep {
	if e := room.heeded[a.Partition]; e != nil {
		return e.Keeps[a.ID]
	}
	return nil
}

package request

import (
	"maps"
	"reflect"
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

// Wake places the waiters that a command's changes could help. It must follow every command that
// changes anything, which keeps this true between commands: no waiter is allowed and fits, unless there is a backlog or it rests.
func Wake(tx *ledger.Tx) { (&scheduler{Tx: tx}).settle() }

// WakeAll looks at every waiter. It must follow the loading of a ledger.
func WakeAll(tx *ledger.Tx) {
	s := &scheduler{Tx: tx}
	for r := range s.Requests.After("") {
		s.file(r.ID)
	}
	s.answerAll(nil)
	s.settle()
}

// news is what some changes could mean to waiters.
type news struct {
	nodes      map[string]bool // have more room
	described  map[string]bool // nodes that are new, or described anew
	partitions map[string]bool // changed in ways that could help any of their waiters
	reliefs    map[*queue.Book]*queue.Relief
	due        map[string]bool // requests that have had a victim released
	doubtful   map[string]bool // requests whose promises must be proved again
	eased      map[string]bool // requests whose promises hold, but may need fewer victims
	charged    map[*queue.Book]bool
	relieved   map[*queue.Book]bool
	tags       map[string]bool // whose counts have changed
}

func note[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}

func (n *news) everything(l *ledger.Ledger) {
	l.Queues.Unpark(nil)
	for _, partition := range l.Partitions() {
		note(&n.partitions, partition)
	}
	for r := range l.Promising.Of(ledger.All) {
		note(&n.doubtful, r.ID)
	}
}

// relieve notes a relief beneath a queue, which may be nil.
func (n *news) relieve(book *queue.Book, freed resource.Vector, moved bool) {
	if book == nil || book.Waiters == 0 {
		return
	}
	if n.reliefs == nil {
		n.reliefs = map[*queue.Book]*queue.Relief{}
	}
	if n.reliefs[book] == nil {
		n.reliefs[book] = &queue.Relief{Book: book}
	}
	relief := n.reliefs[book]
	relief.Freed, relief.Moved = relief.Freed.Shift(freed, 1), relief.Moved || moved
}

// wake is settle in the midst of a command. That may yet be undone, so no contested node is forgotten.
func (s *scheduler) wake() {
	contested := s.Hints.Contested
	if s.settle(); !slices.Equal(contested, s.Hints.Contested) {
		s.Hints.Contested = resource.NewSet(slices.Concat(contested, s.Hints.Contested)...)
	}
}

func (s *scheduler) settle() {
	s.waking = pace{start: s.Fleet.Effort}
	for {
		changes, stirred := s.Fresh(), s.Queues.Stirred()
		if len(changes)+len(stirred) == 0 || s.Queues.Waiting() == 0 {
			return
		}
		var n news
		for _, book := range stirred {
			n.relieve(book.Limited(), nil, false)
		}
		for _, change := range changes {
			s.hear(&n, change)
		}
		if len(n.nodes)+len(n.partitions) > 0 {
			s.earmarks = nil
		}
		s.rouse(n.described)
		s.doubt(&n)
		// Any change may have moved the turn, and with it the earmark.
		s.recontest(&n)
		s.uncontest(&n)
		s.answer(&n)
	}
}

// recontest notes the contested nodes, for another look.
func (s *scheduler) recontest(n *news) {
	for _, id := range s.Hints.Contested {
		note(&n.nodes, id)
	}
	s.Hints.Contested = nil
}

func (s *scheduler) hear(n *news, change ledger.Change) {
	switch record := change.Record().(type) {
	case *config.Config:
		if old, _ := change.Old.(*config.Config); old == nil || !slices.Equal(old.Lenders(), s.Config.Lenders()) {
			s.Queues.Rouse(nil, nil)
		}
		n.everything(s.Ledger)
	case *node.Node:
		old, _ := change.Old.(*node.Node)
		s.hearNode(n, old, record)
	case *ledger.Request:
		old, _ := change.Old.(*ledger.Request)
		s.hearRequest(n, old, record)
	case *ledger.Task:
		if record.Request != "" {
			s.hearTask(n, record, change)
		}
	default:
		s.hearClaim(n, ledger.ClaimOf(change.Old), ledger.ClaimOf(change.New))
	}
}

// hearNode is given the node as it was for one that is gone.
func (s *scheduler) hearNode(n *news, old, next *node.Node) {
	note(&n.nodes, next.ID)
	note(&n.described, next.ID)
	// Maximums may be percentages of the capacity.
	n.relieve(s.Queues.Book(config.Root, next.Partition), nil, true)
	if old == nil {
		return
	}
	n.relieve(s.Queues.Book(config.Root, old.Partition), nil, true)
	// Its tasks now count elsewhere as peers and as tags.
	if s.TasksByNode.First(old.ID) != nil && !reflect.DeepEqual(old.Location, next.Location) {
		s.Queues.Rouse(nil, (*queue.Waiter).Barred)
		n.everything(s.Ledger)
	}
}

func (s *scheduler) hearRequest(n *news, old, next *ledger.Request) {
	if old != nil && old.Pending > 0 {
		n.relieve(s.Queues.Book(old.Queue, old.Partition).Limited(), nil, false)
		for _, promise := range old.Promises {
			// Only the end of all its promises counts, so that two requests cannot prove each other again for ever.
			if note(&n.nodes, promise.Node); len(next.Promises) == 0 {
				s.doubtOn(n, promise.Node)
			}
		}
	}
	if w := s.file(next.ID); w != nil {
		if book := s.Queues.Book(w.Queue, w.Partition); book.Leads(w) {
			n.relieve(book.Limited(), nil, false)
		}
	}
}

func (s *scheduler) hearTask(n *news, task *ledger.Task, change ledger.Change) {
	book, placed, released := s.Queues.Book(task.Queue, task.Partition), change.Old == nil, change.New == nil
	if !placed {
		note(&n.nodes, task.Node)
	}
	if !placed && !released {
		return
	}
	// The release of a victim is what its promise was proved for. Another release may spare one, and a placement may break the proof.
	switch {
	case released && task.Victim != nil:
		note(&n.due, task.Victim.For)
	case s.Promising.First(ledger.All) == nil:
	case released:
		for _, r := range s.Promised(task.Node) {
			note(&n.eased, r.ID)
		}
		note(&n.relieved, book.Limited())
	default:
		s.doubtOn(n, task.Node)
		note(&n.charged, book.Limited())
	}
	for _, tag := range task.Tags {
		note(&n.tags, tag)
		s.Queues.NudgeWatchers(constraint.Watch{Tag: tag, Rise: placed})
	}
	if placed {
		// Beneath a shared maximum, the turn to be saved for may have passed to another leaf.
		if limited := book.Limited(); limited != book {
			n.relieve(limited, nil, false)
		}
		return
	}
	n.relieve(book.Limited(), s.Fleet.Registry.Vector(task.Resources), false)
	if r := s.Requests.Get(task.Request); r != nil && r.Pending > 0 && (r.Counts() || len(task.Carries) > 0) {
		s.Queues.Nudge(r.ID)
		note(&n.doubtful, r.ID)
	}
}

// hearClaim hears of a volume or a reservation, whose room no release of a task gives back.
func (s *scheduler) hearClaim(n *news, old, next *node.Claim) {
	if reflect.DeepEqual(old, next) {
		return
	}
	if next != nil {
		s.Queues.Doubt()
		s.doubtOn(n, next.Node)
	}
	if old != nil && s.Fleet.Account(old.Node) != nil {
		note(&n.nodes, old.Node)
		s.doubtOn(n, old.Node)
		s.Queues.Unpark(placement.Supply(nil, &s.Fleet.Account(old.Node).Empty))
	}
}

func (s *scheduler) doubtOn(n *news, nodeID string) {
	for _, r := range s.Promised(nodeID) {
		note(&n.doubtful, r.ID)
	}
}

// doubt adds the promises that rest on a node, a maximum or a tag that has changed.
func (s *scheduler) doubt(n *news) {
	if len(n.described)+len(n.charged)+len(n.relieved)+len(n.tags) == 0 {
		return
	}
	for id := range n.described {
		s.doubtOn(n, id)
	}
	for r := range s.Promising.Of(ledger.All) {
		limited := s.Queues.Book(r.Queue, r.Partition).Limited()
		tighter := limited != nil && (n.charged[limited] || len(n.described) > 0)
		switch {
		case tighter && !s.affords(r),
			slices.ContainsFunc(constraint.Watches(r.Affinity), func(w constraint.Watch) bool { return n.tags[w.Tag] }):
			note(&n.doubtful, r.ID)
		case tighter || limited != nil && n.relieved[limited]:
			note(&n.eased, r.ID)
		}
	}
}

// affords reports whether a request's queue surely allows all that it is promised, even if no victim goes.
func (s *scheduler) affords(r *ledger.Request) bool {
	var cost resource.Vector
	for _, promise := range r.Promises {
		cost = s.Fleet.Registry.Shift(cost, r.Members[promise.Member].Resources, 1)
	}
	return !r.Shares() && s.Queues.Book(r.Queue, r.Partition).Allows(cost)
}

// answer serves first those for whom victims have made room, then each partition that the news concerns.
func (s *scheduler) answer(n *news) {
	for _, id := range slices.Sorted(maps.Keys(n.due)) {
		if r := s.Requests.Get(id); r != nil && len(r.Promises) > 0 && !s.advance(r, MaxCount) && s.TasksByVictor.First(id) == nil {
			note(&n.doubtful, id)
		}
	}
	rounds := s.rounds(n)
	// The default partition is last, since it borrows from the others.
	for _, partition := range slices.Backward(slices.Sorted(maps.Keys(rounds))) {
		rounds[partition].serve()
	}
	s.Queues.Settle()
	// Only the sparing of victims waits for a rest. None may be stopped for a promise that cannot be kept.
	for id := range n.eased {
		if s.TasksByVictor.First(id) == nil || !s.postpones(forVictims(id)) {
			note(&n.doubtful, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(n.doubtful)) {
		if r := s.Requests.Get(id); r != nil && len(r.Promises) > 0 {
			s.preempt(r)
		}
	}
}

func (s *scheduler) rounds(n *news) map[string]*round {
	rounds := map[string]*round{}
	of := func(partition string) *round {
		if rounds[partition] == nil {
			rounds[partition] = &round{scheduler: s, partition: partition}
		}
		return rounds[partition]
	}
	for id := range n.nodes {
		if a := s.Fleet.Account(id); a != nil {
			if of(a.Partition).add(a); slices.Contains(s.Config.Lenders(), a.Partition) {
				of("").add(a)
			}
		}
	}
	for partition := range n.partitions {
		of(partition).anyone = true
	}
	for book, relief := range n.reliefs {
		r := of(book.Partition)
		r.reliefs = append(r.reliefs, relief)
	}
	if s.Queues.Nudged() {
		for _, partition := range s.Partitions() {
			of(partition)
		}
	}
	return rounds
}

// Package ledger is a cluster's live state: its records, and all that derives from them.
// Records change only through a Tx, and whatever derives from them follows in one place,
// so loading, deciding and undoing cannot disagree.
package ledger

import (
	"fmt"

	"github.com/tidwall/btree"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
)

// Ledger is not safe for concurrent use, even to read.
type Ledger struct {
	configs      Table[*config.Config]
	mixes        Table[*placement.Mix]
	Nodes        Table[*node.Node]
	Requests     Table[*Request]
	Tasks        Table[*Task]
	Volumes      Table[*Volume] // with a view of each reservation's
	Services     Table[*Service]
	Versions     Table[*Version]
	Pods         Table[*Pod]
	Reservations Table[*Reservation]
	Receipts     Table[*Receipt]
	Documents    Table[*Document]
	Properties   Table[*Property]
	Overrides    Table[*Override]
	Locks        Table[*Lock]
	Drains       Table[*Drain]

	Promising, Waiting *Index[*Request] // one group, All
	// TasksByOwner groups by request id, by the key of a pod, or by the scoped name of a plain task.
	TasksByOwner, TasksByNode, TasksByVictor *Index[*Task]
	Victims                                  *Index[*Task] // one group, All
	LaunchesByID                             *Index[*Task]
	VolumesByNode, VolumesByService          *Index[*Volume]
	PodsByNode                               *Index[*Pod]
	// ReservationsByPod has those that a pod holds, by its key. Releases has the releasing, by service and node, scoped.
	ReservationsByPod, ReservationsByNode, ReservationsByService, Releases *Index[*Reservation]
	ReceiptsByID                                                           *Index[*Receipt] // by scoped id

	DocumentsByService *Index[*Document]
	// UnwantedByService has the launches that may still run although they were superseded or released.
	UnwantedByService *Index[*Task]

	NodesByDrain  *Index[*node.Node]
	PodsByLanding *Index[*Pod]
	Replaced      *Index[*Task] // one group, All

	Config *config.Config
	Fleet  *placement.Fleet
	Queues *queue.Queues
	Tags   constraint.Tags
	Hints  Hints

	PropertyBytes int // the weight of all the properties

	arrivals           int64
	draining           int
	moving             map[string]int               // by request or scoped pod type
	peers              map[string]*constraint.Peers // by scoped pod type
	spent              map[string]int               // scoped offer ids, counted by receipt
	promised           map[string][]Promisee        // by node
	census             map[string]*placement.Census // by partition
	timers, tombstones *btree.BTreeG[timer]
	shapes             *shapes // nil until one is seen
}

// Hints is what the scheduler remembers to save work. It is not stored: a full wake rebuilds it.
type Hints struct {
	Rules     constraint.Known
	Contested []string        // nodes on which room was last seen to be kept from a waiter
	Spared    map[string]bool // shapes for which no victims were found since the last tick
	Unwelcome map[string]bool // waiters that other tasks may bar from every node, for the next tick to examine
	Agenda    Agenda
	// Paced lets a command leave waiters for the next tick, once waking has searched too much. Only a ledger with ticks may set it.
	Paced bool
	// Backlog is not nil while waiters have been left. It holds those that need no second look.
	Backlog map[*queue.Waiter]bool
	// Only a paced ledger has debts, and earmarks that stand while their gangs rest.
	Debts    map[Search]*Debt
	Earmarks []*Earmark
}

// All is the only group of an index that merely selects.
const All = "all"

// New returns the ledger of an empty cluster.
func New() *Ledger {
	l := &Ledger{
		Config:     config.Default(),
		Fleet:      placement.NewFleet(),
		Tags:       constraint.Tags{},
		Hints:      Hints{Spared: map[string]bool{}, Debts: map[Search]*Debt{}},
		peers:      map[string]*constraint.Peers{},
		spent:      map[string]int{},
		moving:     map[string]int{},
		promised:   map[string][]Promisee{},
		census:     map[string]*placement.Census{},
		timers:     btree.NewBTreeGOptions(timer.before, btree.Options{NoLocks: true}),
		tombstones: btree.NewBTreeGOptions(timer.before, btree.Options{NoLocks: true}),
	}
	l.Queues = queue.New(l.Fleet, l.Config)
	l.Promising = l.Requests.index(func(r *Request) string { return when(len(r.Promises) > 0, All) })
	l.Waiting = l.Requests.index(func(r *Request) string { return when(r.Ending == "" && r.Pending > 0, All) })
	l.TasksByNode = l.Tasks.index(func(t *Task) string { return t.Node })
	l.LaunchesByID = l.Tasks.index(func(t *Task) string { return when(t.Service != "", t.ID) })
	l.TasksByOwner = l.Tasks.index(func(t *Task) string {
		switch {
		case t.Run == nil:
			return t.Request
		case t.Pod == "":
			return PlainOwner(t.Service, t.Name)
		}
		return Scoped(t.Service, t.Pod)
	})
	l.TasksByVictor = l.Tasks.index(func(t *Task) string {
		if t.Victim == nil {
			return ""
		}
		return t.Victim.For
	})
	l.Victims = l.Tasks.index(func(t *Task) string { return when(t.Victim != nil, All) })
	l.VolumesByNode = l.Volumes.index(func(v *Volume) string { return v.Node })
	l.VolumesByService = l.Volumes.index(func(v *Volume) string { return v.Service })
	l.PodsByNode = l.Pods.index(func(p *Pod) string { return p.Node })
	l.ReservationsByPod = l.Reservations.index(func(r *Reservation) string { return when(r.Held(), Scoped(r.Service, r.Pod)) })
	l.ReservationsByNode = l.Reservations.index(func(r *Reservation) string { return when(r.Open(), r.Node) })
	l.ReservationsByService = l.Reservations.index(func(r *Reservation) string { return when(r.Open(), r.Service) })
	l.Releases = l.Reservations.index(func(r *Reservation) string { return when(r.State == Releasing, Scoped(r.Service, r.Node)) })
	l.ReceiptsByID = l.Receipts.index(func(r *Receipt) string { return when(r.ID != "", Scoped(r.Service, r.ID)) })
	l.DocumentsByService = l.Documents.index((*Document).Service)
	l.UnwantedByService = l.Tasks.index(func(t *Task) string { return when(t.Run != nil && t.Unwanted, t.Service) })
	l.NodesByDrain = l.Nodes.index(func(n *node.Node) string { return n.Drain })
	l.PodsByLanding = l.Pods.index((*Pod).MovingTo)
	l.Replaced = l.Tasks.index(func(t *Task) string { return when(t.Line().ReplacedBy != "", All) })
	return l
}

// PlainOwner is the group in TasksByOwner of the launches of a task info.
func PlainOwner(service, name string) string { return Scoped(service, "/"+name) }

func when(condition bool, group string) string {
	if condition {
		return group
	}
	return ""
}

// Load adds a stored record. Nodes come before whatever has a claim on them.
func (l *Ledger) Load(record Record) { l.apply(nil, record) }

type table interface {
	find(key string) Record
	replace(old, next Record)
}

func (l *Ledger) tableOf(record Record) table {
	switch record.(type) {
	case *Task:
		return &l.Tasks
	case *Request:
		return &l.Requests
	case *Reservation:
		return &l.Reservations
	case *Volume:
		return &l.Volumes
	case *node.Node:
		return &l.Nodes
	case *Pod:
		return &l.Pods
	case *Receipt:
		return &l.Receipts
	case *Service:
		return &l.Services
	case *Version:
		return &l.Versions
	case *Document:
		return &l.Documents
	case *Property:
		return &l.Properties
	case *Override:
		return &l.Overrides
	case *Lock:
		return &l.Locks
	case *Drain:
		return &l.Drains
	case *config.Config:
		return &l.configs
	case *placement.Mix:
		return &l.mixes
	}
	panic(fmt.Sprintf("ledger: %T is not a record", record))
}

// NextArrival returns an arrival later than any live request's.
func (l *Ledger) NextArrival() int64 { return l.arrivals + 1 }

// Peers returns where the instances of a pod type are. It may be nil.
func (l *Ledger) Peers(service, podType string) *constraint.Peers {
	return l.peers[Scoped(service, podType)]
}

// Promisee is a request that is promised room on a node.
type Promisee struct {
	*Request
	Here []int // the member of each of its promises there
}

// Promised lists, by id, the requests that are promised room on a node.
func (l *Ledger) Promised(node string) []Promisee { return l.promised[node] }

// Spent reports whether a service has already answered an offer with operations.
func (l *Ledger) Spent(service, offer string) bool { return l.spent[Scoped(service, offer)] > 0 }

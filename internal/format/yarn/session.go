package yarn

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/request"
)

// application is what is kept of one, beside its groups.
type application struct {
	ID       string  `json:"id"`
	Digest   string  `json:"digest"` // of the submission
	Queue    string  `json:"queue"`
	Priority int32   `json:"priority,omitzero"`
	Label    *string `json:"label,omitzero"`
	Master   []Ask   `json:"master,omitempty"` // as they were booked
	Requests int     `json:"requests"`         // how many it has made
	// Open lists the groups that have asks outstanding, and so may get containers.
	Open []groupID `json:"open,omitempty"`

	// The last allocate call: the number of its answer, its digest, and the containers that it gave out.
	Response int64    `json:"response"`
	Call     string   `json:"call,omitempty"`
	Granted  []string `json:"granted,omitempty"`
}

// session is one command's view of an application.
type session struct {
	*ledger.Tx
	app     *application
	types   types
	groups  map[groupID]*group // those that the command has read
	granted []string           // containers that the application has not been given yet
}

func applicationSlot(id string) slot { return slot{kind: applicationKind, owner: id} }

func newSession(tx *ledger.Tx, app *application) (*session, error) {
	ts, err := loadTypes(tx.Ledger)
	return &session{Tx: tx, app: app, types: ts, groups: map[groupID]*group{}}, err
}

func open(tx *ledger.Tx, id string) (*session, error) {
	app := &application{}
	if found, err := applicationSlot(id).load(tx.Ledger, app); err != nil || !found {
		return nil, cmp.Or[error](err, problem.Missing("application", id))
	}
	return newSession(tx, app)
}

// prefix starts the id of each of the application's requests, and so of its containers.
func (s *session) prefix() string { return request.YARNPrefix + s.app.ID + ":" }

func (s *session) groupPrefix(id groupID) string { return s.prefix() + id.String() + ":" }

func (s *session) groupSlot(id groupID) slot { return slot{groupKind, s.app.ID, id.String()} }

// group returns a group with its current counts, and notes the containers that it has got since it was last read.
func (s *session) group(id groupID) (*group, error) {
	g := s.groups[id]
	if g == nil {
		g = &group{groupID: id}
		if _, err := s.groupSlot(id).load(s.Ledger, g); err != nil {
			return nil, err
		}
		s.groups[id] = g
	}
	if g.Request == "" {
		return g, nil
	}
	r := s.Requests.Get(g.Request)
	for ; r != nil && !id.Master && g.Told < r.Placed; g.Told++ {
		s.granted = append(s.granted, r.ID+"."+strconv.Itoa(g.Told))
	}
	g.follow(r)
	return g, nil
}

// Both of YARN's priorities go into the one of a request: the application's counts in millions.
const (
	maxPriority  = 2000
	priorityStep = 1_000_000
)

func (s *session) rank(g *group) queue.Rank {
	const reach = priorityStep/2 - 1
	return queue.Rank{
		Priority:      s.app.Priority*priorityStep - min(max(g.Priority, -reach), reach),
		Opportunistic: g.execution().Type == opportunistic,
	}
}

func (s *session) leaf() (*config.Queue, error) {
	if leaf := s.Config.Queue(s.app.Queue); leaf != nil && len(leaf.Children) == 0 {
		return leaf, nil
	}
	return nil, problem.New(problem.Conflict, "unknown_queue", "the application's queue %s no longer takes work", s.app.Queue)
}

// book makes the group's request say what its asks say. was is the ANY ask that the request was made for.
func (s *session) book(g *group, was want) error {
	total, wishes, r := g.total(), g.wishes(), s.Requests.Get(g.Request)
	size := s.types.counted(total.Size)
	if r != nil && total.Count > 0 && r.Opportunistic == s.rank(g).Opportunistic && slices.Equal(total.Tags, was.Tags) && total.Constraint == was.Constraint {
		if r.Pending == total.Count && r.Partition == total.Label && slices.Equal(r.Members[0].Resources, size) && sameWishes(r.Locality, wishes) {
			return nil
		}
		_, err := request.Amend(s.Tx, r.ID, &request.Amendment{
			Pending: &total.Count, Resources: size.Quantities(), Label: &total.Label, Wishes: wishes, Quiet: true,
		})
		return err
	}
	if g.Request, g.Told = "", 0; r != nil {
		request.Cancel(s.Tx, r)
	}
	if total.Count == 0 {
		return nil
	}
	ask := &request.Ask{
		Shape: request.Shape{Count: &total.Count, Resources: size.Quantities()},
		Queue: s.app.Queue, Rank: s.rank(g), Label: &total.Label, NoBorrow: g.Master, Quiet: true,
	}
	if !sameWishes(nil, wishes) {
		ask.Wishes = wishes
	}
	for _, tag := range total.Tags {
		ask.Tags = append(ask.Tags, tag, s.ownTag(tag))
	}
	var err error
	if ask.Affinity, err = s.affinity(total.Constraint); err != nil {
		return err
	}
	for ask.ID == "" || s.Requests.Get(ask.ID) != nil {
		s.app.Requests++
		ask.ID = s.groupPrefix(g.groupID) + strconv.Itoa(s.app.Requests)
	}
	if _, err = request.Submit(s.Tx, ask); err == nil {
		g.Request = ask.ID
	}
	return err
}

func sameWishes(a, b *ledger.Locality) bool {
	a = cmp.Or(a, &ledger.Locality{Relax: true})
	return a.Relax == b.Relax && slices.Equal(a.Hosts, b.Hosts) && slices.Equal(a.Racks, b.Racks)
}

// save stores the application and the groups that the command has read, among which are all that were open.
func (s *session) save() error {
	s.app.Open = nil
	for _, id := range sortedGroups(s.groups) {
		g := s.groups[id]
		if g.tidy(); g.outstanding() && !id.Master {
			s.app.Open = append(s.app.Open, id)
		}
		if !g.outstanding() && first(s.Tasks.Under(s.groupPrefix(id), "")) == nil {
			s.groupSlot(id).drop(s.Tx)
		} else if err := s.groupSlot(id).save(s.Tx, g); err != nil {
			return err
		}
	}
	if len(s.app.Open) > maxOpenGroups {
		return problem.At(problem.Invalid, "ask", "too_many", "would leave more than %d groups of asks outstanding", maxOpenGroups)
	}
	return applicationSlot(s.app.ID).save(s.Tx, s.app)
}

// outstanding lists the asks that are still to be met, in the order served.
func (s *session) outstanding() (asks []Ask, _ error) {
	for _, id := range s.app.Open {
		g, err := s.group(id)
		if err != nil {
			return nil, err
		}
		asks = append(asks, g.asks(s.types)...)
	}
	return asks, nil
}

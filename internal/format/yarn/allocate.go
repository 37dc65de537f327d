package yarn

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
)

// Limits on one call, and on one application.
const (
	maxAsks       = 10_000
	maxGroups     = 1000
	maxContainers = 100_000 // asked for, and released
	maxOpenGroups = 10_000
)

// Call is an allocate call.
type Call struct {
	// Response is the responseId of the last answer that the caller got, or 0.
	Response int64    `json:"responseId"`
	Asks     []Ask    `json:"ask"`
	Releases []string `json:"release"`
}

// Answer is what an allocate call returns.
type Answer struct {
	Response  int64        `json:"responseId"`
	Allocated []*Container `json:"allocatedContainers"`
	Preempted []*Container `json:"preemptedContainers"`
	Asks      []Ask        `json:"resourceRequests"`
}

// Allocate applies a call's asks and releases, and returns the containers that are new since the last answer.
// The last call, repeated, changes nothing and gets its containers again. After an error the caller undoes the command.
func Allocate(tx *ledger.Tx, id string, call *Call) (*Answer, error) {
	if len(call.Asks) > maxAsks || len(call.Releases) > maxContainers {
		return nil, problem.At(problem.Invalid, "", "too_many", "a call takes up to %d asks and %d releases", maxAsks, maxContainers)
	}
	s, err := open(tx, id)
	if err != nil {
		return nil, err
	}
	switch digest := ledger.Digest(call); {
	case call.Response == s.app.Response:
		s.app.Response, s.app.Call = s.app.Response+1, digest
		err = s.allocate(call)
	case digest != s.app.Call:
		err = problem.At(problem.Conflict, "responseId", "stale_response",
			"is %d, but the last answer had %d; send that, or repeat the last call unchanged", call.Response, s.app.Response)
	}
	if err != nil {
		return nil, err
	}
	answer := &Answer{Response: s.app.Response, Preempted: s.containers(s.Victims.After(ledger.All, s.prefix()))}
	for _, id := range s.app.Granted {
		if c := s.container(s.Tasks.Get(id)); c != nil {
			answer.Allocated = append(answer.Allocated, c)
		}
	}
	answer.Asks, err = s.outstanding()
	return answer, err
}

// change is what one call does to one group.
type change struct {
	wants     []want
	preempted []*Container // that it releases
}

type changes map[groupID]*change

func (cs changes) of(id groupID) *change {
	if cs[id] == nil {
		cs[id] = &change{}
	}
	return cs[id]
}

func (s *session) allocate(call *Call) error {
	all := changes{}
	if err := s.readAsks("ask", call.Asks, all); err != nil {
		return err
	}
	released, err := s.readReleases(call.Releases, all)
	if err != nil {
		return err
	}
	if err := s.applyAll(all); err != nil {
		return err
	}
	// Releases come last, so that the room goes to those whose turn it is by the new counts.
	for _, id := range released {
		if err := request.ReleaseTask(s.Tx, id); err != nil {
			return err
		}
	}
	request.Wake(s.Tx)
	for _, id := range slices.Concat(s.app.Open, sortedGroups(all)) {
		if _, err := s.group(id); err != nil {
			return err
		}
	}
	s.app.Granted = s.granted
	return s.save()
}

func (s *session) readAsks(field string, asks []Ask, into changes) error {
	var faults problem.Faults
	leaf, err := s.leaf()
	if err != nil && len(asks) > 0 {
		return err
	}
	containers := 0
	for i := range asks {
		at := problem.Item(field, i)
		expanded, err := asks[i].expand()
		faults.Include(at+".placementSpec", err)
		for _, a := range expanded {
			w, err := s.check(&a, leaf)
			faults.Include(at, err)
			if w.field = at; w.Name == anyName {
				containers += w.Count
			}
			c := into.of(groupID{Priority: a.Priority, ID: *cmp.Or(a.ID, new(int64(-1)))})
			c.wants = append(c.wants, w)
		}
		if len(into) > maxGroups || len(faults) == 0 && containers > maxContainers {
			return problem.At(problem.Invalid, field, "too_many", "is past the limit of %d groups and %d containers in one call", maxGroups, maxContainers)
		}
	}
	return faults.Err()
}

// readReleases returns the containers that are still there. One that is gone needs no release.
func (s *session) readReleases(ids []string, into changes) (live []string, _ error) {
	var faults problem.Faults
	seen := map[string]bool{}
	for i, id := range ids {
		if _, ours := s.groupOf(id); !ours {
			faults.Add(problem.Item("release", i), "unknown_container", "%.64q is not a container of this application", id)
		}
		c := s.container(s.Tasks.Get(id))
		if c == nil || seen[id] {
			continue
		}
		seen[id], live = true, append(live, id)
		if change := into.of(c.group); c.Deadline != nil {
			change.preempted = append(change.preempted, c)
		}
	}
	return live, faults.Err()
}

// applyAll takes the groups in the order served, but first those that are cancelled, so that they get nothing more.
func (s *session) applyAll(all changes) error {
	meter := request.Measure(s.Tx)
	for _, cancelled := range []bool{true, false} {
		for _, id := range sortedGroups(all) {
			c := all[id]
			if cancelled != slices.ContainsFunc(c.wants, want.cancels) {
				continue
			}
			if len(c.wants) > 0 && !cancelled && meter.Spent() {
				return problem.At(problem.Invalid, c.wants[0].field, "too_costly", "the asks before it take all the searching or storage that one call may; send fewer at a time")
			}
			if err := s.apply(id, c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) apply(id groupID, c *change) error {
	g, err := s.group(id)
	if err != nil || len(c.wants)+len(c.preempted) == 0 {
		return err
	}
	before, was, mark := *g, g.total(), s.Mark()
	g.Wants = slices.Clone(g.Wants)
	for _, container := range c.preempted {
		g.giveBack(container)
	}
	if len(c.wants) == 0 {
		// A release must not fail because the queue would no longer take the ask.
		if s.book(g, was) != nil {
			s.Undo(mark)
			*g = before
		}
		return nil
	}
	g.replace(c.wants)
	field := c.wants[0].field
	if err := g.agree(s.types, field); err != nil {
		return err
	}
	return renamed(s.book(g, was), func(string) string { return field })
}

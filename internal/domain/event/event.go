// Package event is the history of a cluster as watchers see it. An event names what changed and never
// holds its body, so no spec, task info or property can leak through one.
package event

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
)

// Event is what one command did. A cluster's revisions count up from 1 without a gap.
type Event struct {
	Revision int64     `json:"revision"`
	Time     time.Time `json:"time"`
	Changes  []Change  `json:"changes"`

	doc string // the JSON of the fields above, or empty
}

// JSON is the event as it is stored and sent. That of a new event is made once, however many watch.
func (e *Event) JSON() string {
	if e.doc != "" {
		return e.doc
	}
	var doc strings.Builder
	doc.Grow(80 + 96*len(e.Changes))
	_ = json.MarshalWrite(&doc, e, ledger.Trusted, jsontext.AllowInvalidUTF8(true)) // it holds only text, numbers and a time
	return doc.String()
}

// Action is what became of a thing.
type Action string

// The actions.
const (
	Created Action = "created"
	Updated Action = "updated"
	Deleted Action = "deleted"
)

// Change names one thing that changed, and what it belongs to.
type Change struct {
	Kind    string `json:"kind"`
	Action  Action `json:"action"`
	ID      string `json:"id"`
	Node    string `json:"node,omitempty"`
	Request string `json:"request,omitempty"`
	Service string `json:"service,omitempty"`
	State   string `json:"state,omitempty"`

	Replaces string `json:"replaces,omitempty"` // of a task that a drain reserved
	To       string `json:"to,omitempty"`       // of a pod for which a drain holds room
}

// Of describes the net changes of one command.
func Of(revision int64, at time.Time, net []ledger.Change) Event {
	e := Event{Revision: revision, Time: at, Changes: make([]Change, 0, len(net))}
	for _, change := range net {
		described := describe(change.Record())
		switch {
		case described.Kind == "":
			continue
		case change.Old == nil:
			described.Action = Created
		case change.New == nil:
			described.Action = Deleted
		default:
			described.Action = Updated
		}
		e.Changes = append(e.Changes, described)
		// A pod's volume is part of its reservation, but is listed as a volume too.
		if r, ok := change.Record().(*ledger.Reservation); ok && r.Resource.Volume != nil {
			described.Kind, described.ID = "volume", r.Resource.Volume.ID
			e.Changes = append(e.Changes, described)
		}
	}
	e.doc = e.JSON()
	return e
}

func describe(record ledger.Record) Change {
	switch r := record.(type) {
	case *ledger.Task:
		return Change{Kind: "task", ID: r.ID, Node: r.Node, Request: r.Request, Service: r.Service, State: r.Phase(), Replaces: r.Line().Replaces}
	case *ledger.Request:
		return Change{Kind: "request", ID: r.ID, State: r.State()}
	case *ledger.Volume:
		return Change{Kind: "volume", ID: r.ID, Node: r.Node, Request: r.Request, Service: r.Service, State: string(r.State)}
	case *ledger.Reservation:
		return Change{Kind: "reservation", ID: r.ID, Node: r.Node, Service: r.Service, State: string(r.State)}
	case *ledger.Pod:
		return Change{Kind: "pod", ID: r.Name, Node: r.Node, Service: r.Service, To: r.MovingTo()}
	case *ledger.Service:
		return Change{Kind: "service", ID: r.ID, Service: r.ID}
	case *ledger.Version:
		return Change{Kind: "version", ID: r.ID, Service: r.Service}
	case *ledger.Document:
		return Change{Kind: r.Kind, ID: cmp.Or(r.Name, r.Owner), Service: r.Service()}
	case *ledger.Property:
		service, key := r.Names()
		return Change{Kind: "property", ID: key, Service: service}
	case *ledger.Override:
		return Change{Kind: "override", ID: r.Task, Service: r.Service, State: string(r.Goal)}
	case *ledger.Lock:
		return Change{Kind: "lock", ID: r.Service, Service: r.Service}
	case *ledger.Drain:
		return Change{Kind: "drain", ID: r.ID, State: string(r.State)}
	case *node.Node:
		return Change{Kind: "node", ID: r.ID, State: string(r.State)}
	case *config.Config:
		return Change{Kind: "config", ID: r.Key()}
	}
	return Change{}
}

// Filter selects changes. Each field that is set narrows it.
type Filter struct {
	Kinds                  []string
	Node, Request, Service string
}

// Empty reports whether the filter selects everything.
func (f *Filter) Empty() bool { return len(f.Kinds) == 0 && f.Node+f.Request+f.Service == "" }

// Apply returns the part of an event that the filter selects, and whether to send it.
// The empty filter sends every event, so that its revisions have no gap.
func (f *Filter) Apply(e Event) (Event, bool) {
	if f.Empty() {
		return e, true
	}
	var selected []Change
	for _, c := range e.Changes {
		if (len(f.Kinds) == 0 || slices.Contains(f.Kinds, c.Kind)) &&
			c.concerns("node", c.Node, f.Node) && c.concerns("request", c.Request, f.Request) && c.concerns("service", c.Service, f.Service) {
			selected = append(selected, c)
		}
	}
	e.Changes, e.doc = selected, ""
	return e, len(selected) > 0
}

// concerns reports whether the change is to the wanted thing of a kind, or to something that belongs to it.
func (c *Change) concerns(kind, owner, wanted string) bool {
	return wanted == "" || owner == wanted || c.Kind == kind && c.ID == wanted
}

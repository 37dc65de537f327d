package ledger

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// Source is where a service's capacity comes from. It is empty until the first placement.
type Source string

// The sources.
const (
	Offers Source = "offers"
	Nodes  Source = "nodes"
)

// Service owns pods, task infos and reservations. Its record outlives an uninstall, so that cleanup keeps working.
type Service struct {
	ID          string   `json:"id"`               // spec.Key of its name
	Target      string   `json:"target,omitempty"` // the newest version; empty without a spec
	Source      Source   `json:"source,omitempty"`
	Framework   string   `json:"framework,omitempty"` // as the last offer gave it
	Roles       []string `json:"roles,omitempty"`     // of all its versions
	Uninstalled bool     `json:"uninstalled,omitzero"`
}

// Key is the service's id.
func (s *Service) Key() string { return s.ID }

// Version is one spec of a service.
type Version struct {
	Service string        `json:"service"`
	ID      string        `json:"id"`
	Spec    *spec.Service `json:"spec"`
	Created time.Time     `json:"created"`
}

// Key scopes the id by the service.
func (v *Version) Key() string { return Scoped(v.Service, v.ID) }

// Pod is an instance that has a place.
type Pod struct {
	Service  string              `json:"service"`
	Name     string              `json:"name"`
	Type     string              `json:"type"`
	Index    int                 `json:"index"`
	Node     string              `json:"node"`
	Location constraint.Location `json:"location"` // as it was when the pod was placed
	Executor string              `json:"executor,omitempty"`
	Version  string              `json:"version,omitempty"` // that the executor was started from
	// ExecutorInfo describes an executor that another scheduler started, in a form that the domain does not read.
	ExecutorInfo jsontext.Value `json:"executor_info,omitzero"`
	// SharedCgroups says that the tasks of that executor share its cgroups, as any that joins them then must.
	SharedCgroups bool     `json:"shared_cgroups,omitzero"`
	Landing       *Landing `json:"landing,omitzero"`
}

// Key scopes the name by the service.
func (p *Pod) Key() string { return Scoped(p.Service, p.Name) }

// ReservationState is how far a reservation has come.
type ReservationState string

// The states of a reservation.
const (
	// Intended was asked for, but nothing has yet shown that it exists.
	Intended  ReservationState = "intended"
	Confirmed ReservationState = "confirmed"
	// Releasing is to be destroyed and unreserved, and stays so until that is seen to have happened.
	Releasing ReservationState = "releasing"
	// Closed is thought to be gone. Should an offer show it after all, it is released again.
	Closed ReservationState = "closed"
	// Abandoned was intended, and was given up for another try. Should it turn up it is released,
	// unless it has a volume: nobody asked for that to be destroyed, so it becomes an orphan.
	Abandoned ReservationState = "abandoned"
	// Orphan carries the service's role but belongs to no pod. Only a call that names it touches it.
	Orphan ReservationState = "orphan"
)

// Reservation is one scalar, port or volume that is set aside for a pod.
type Reservation struct {
	ID      string `json:"id"`
	Service string `json:"service"`
	Pod     string `json:"pod,omitempty"`
	Set     string `json:"set,omitempty"`  // empty for the executor's
	Port    string `json:"port,omitempty"` // the port's name
	Node    string `json:"node"`
	// Offered is set on a Mesos agent. Otherwise the node is registered, and the reservation is charged to it.
	Offered  bool             `json:"offered,omitzero"`
	State    ReservationState `json:"state"`
	Resource offer.Resource   `json:"resource"`
	Devices  []int            `json:"devices,omitempty"`
	// Seen is set once it is known to have existed. Absence from an offer then proves nothing by itself.
	Seen bool `json:"seen,omitzero"`
	// Resized is set once its amount has been changed on an agent, where a dropped operation may have left a surplus under its id.
	Resized bool `json:"resized,omitzero"`
	// Since is when it was last asked for, until it is seen.
	Since time.Time `json:"since,omitzero"`
	// Location is that of an orphan's agent.
	Location *constraint.Location `json:"location,omitzero"`
	// Sent is the offer in answer to which its release was last sent.
	Sent string `json:"sent,omitempty"`
	// Tasks are the launches that may still be using a releasing reservation.
	Tasks []string  `json:"tasks,omitempty"`
	Until time.Time `json:"until,omitzero"` // when a closed or abandoned record goes
}

// Key is the resource_id.
func (r *Reservation) Key() string { return r.ID }

func (r *Reservation) due() time.Time { return r.Until }

// Held reports whether a pod has the reservation.
func (r *Reservation) Held() bool { return r.State == Intended || r.State == Confirmed }

// Open reports whether the reservation may exist.
func (r *Reservation) Open() bool { return r.State != Closed && r.State != Abandoned }

// Volume returns a view of the reservation's volume, or nil.
func (r *Reservation) Volume() *Volume {
	volume := r.Resource.Volume
	if volume == nil || !r.Open() {
		return nil
	}
	disk := Disk{ID: volume.ID, Path: volume.Path, Type: spec.Root, Size: r.Resource.Value.Scalar}
	if source := r.Resource.Source; source != nil {
		disk.Type, disk.Profile = spec.VolumeType(source.Type), source.Profile
		if source.Root != nil {
			disk.Root = *source.Root
		}
	}
	return &Volume{Disk: disk, Node: r.Node, State: VolumeState(r.State), Service: r.Service, Pod: r.Pod, Reservation: r}
}

// Claim returns what the reservation holds on a registered node, or nil.
func (r *Reservation) Claim() *node.Claim {
	switch value := r.Resource.Value; {
	case r.Offered:
		return nil
	case r.Resource.Volume != nil:
		return r.Volume().Claim()
	case value.Kind == resource.KindRanges:
		return &node.Claim{Node: r.Node, Ports: []int64{value.Ranges[0].Begin}}
	default:
		return &node.Claim{Node: r.Node, Resources: resource.Amounts{{Name: r.Resource.Name, Amount: value.Scalar}}, Devices: r.Devices}
	}
}

// Receipt is the answer to a call that placed something, kept so that a retry gets the same.
type Receipt struct {
	Service string `json:"service"`
	Call    string `json:"call"` // a digest of the call, with its offer ids
	ID      string `json:"id,omitempty"`
	// Intent is a digest of the call without its offers, which a retry under the same id may have afresh.
	Intent   string         `json:"intent"`
	Offers   []string       `json:"offers,omitempty"`   // that the answer used up
	Versions []string       `json:"versions,omitempty"` // that the answer refers to
	Answer   jsontext.Value `json:"answer"`
	Until    time.Time      `json:"until"`
}

// Key scopes the call by the service.
func (r *Receipt) Key() string { return Scoped(r.Service, r.Call) }

func (r *Receipt) due() time.Time { return r.Until }

// Document is JSON that a caller or an adapter stores by name, and that the domain does not read.
type Document struct {
	Kind  string `json:"kind"`
	Owner string `json:"owner"`
	// OfService says that Owner is a service.
	OfService bool           `json:"of_service,omitzero"`
	Name      string         `json:"name,omitempty"`
	Body      jsontext.Value `json:"body"`
}

// Key joins the kind, owner and name.
func (d *Document) Key() string { return DocumentKey(d.Kind, d.Owner, d.Name) }

// Service returns the service that owns the document, or "".
func (d *Document) Service() string { return when(d.OfService, d.Owner) }

// DocumentKey returns the key of a document. With an empty name it is the prefix of all of the owner's.
func DocumentKey(kind, owner, name string) string { return kind + "/" + Scoped(owner, name) }

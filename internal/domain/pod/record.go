package pod

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// place is the agent or node that a job has been given, and what it was granted there.
type place struct {
	placement.Grant
	offer, node, framework string // offer is empty on a registered node
	location               constraint.Location
	unstacked              bool
	// free returns a resource as it is before it is reserved; disk does so for a mount disk.
	free func(name string) offer.Resource
	disk func(node.Mount) offer.Resource
}

// giveBack records the part of a diff that needs no room. On a node, that makes room for the rest.
func (j *job) giveBack(d *diff, offerID string) {
	for _, task := range j.launches {
		if j.asked(task) || task.Live() && (!d.reuse || slices.Contains(j.sets(), task.Set)) {
			dismiss(j.tx, task)
		}
	}
	for _, r := range d.abandoned {
		bury(j.tx, r, ledger.Abandoned)
	}
	for i := range d.dropped {
		if r := releaseOne(j.tx, d.dropped[i].old); r.Offered && d.dropped[i].isShown {
			ledger.Edit(j.tx, r, func(r *ledger.Reservation) { r.Sent = offerID })
		}
	}
	for i := range d.items {
		if it := &d.items[i]; it.growth() < 0 {
			it.old = ledger.Edit(j.tx, it.old, func(r *ledger.Reservation) {
				r.Resource, r.Devices = it.has.With(resource.ScalarValue(it.amount)), r.Devices[:min(len(r.Devices), int(it.amount/resource.One))]
			})
		}
	}
}

// record stores the reservations and launches of a diff that has been given a place, after giveBack.
func (j *job) record(d *diff, p *place) *Plan {
	plan := &Plan{
		Offer: p.offer, Type: j.podType.Type, Index: j.index, Node: p.node, Location: p.location, Framework: p.framework,
		Unstacked: p.unstacked, Operations: d.returns(), Version: j.version.ID, Spec: j.version.Spec,
	}
	bySet := map[string][]*ledger.Reservation{}
	for i := range d.items {
		r, operations := j.reserve(&d.items[i], p)
		if !reflect.DeepEqual(r, d.items[i].old) {
			j.tx.Put(r)
		}
		bySet[r.Set], plan.Operations = append(bySet[r.Set], r), append(plan.Operations, operations...)
	}
	seat := ledger.Pod{Service: j.service.ID, Name: j.name, Type: j.podType.Type, Index: j.index, Node: p.node, Location: p.location}
	if j.seat != nil {
		seat = *j.seat
	}
	if d.reuse {
		bySet[""] = slices.DeleteFunc(slices.Clone(j.held), func(r *ledger.Reservation) bool { return r.Set != "" })
	} else {
		seat.Executor, seat.Version, seat.ExecutorInfo, seat.SharedCgroups = j.newID(j.podType.Type), j.version.ID, nil, false
		j.tx.Put(&seat)
	}
	// A running executor must be described again in the very same way.
	slices.SortFunc(bySet[""], func(a, b *ledger.Reservation) int {
		return cmp.Or(cmp.Compare(a.Resource.Name, b.Resource.Name), cmp.Compare(a.ID, b.ID))
	})
	plan.Executor = Executor{ID: seat.Executor, Resources: resources(bySet[""]), Version: seat.Version, Info: seat.ExecutorInfo, SharedCgroups: seat.SharedCgroups}
	plan.attach(j.tx.Ledger, j.service.ID)
	var overlay map[string]map[string]int64
	if j.podType.Overlay {
		overlay = overlayPorts(j.podType, j.launches)
	}
	for _, task := range j.tasks {
		launch := j.launch(task, p.node, bySet, overlay[task.Set])
		launch.Executor = seat.Executor
		j.tx.Put(launch)
		plan.Launches = append(plan.Launches, Launch{task.Name, launch.ID, resources(bySet[task.Set]), launch.Ports, launch.Devices})
	}
	return plan
}

func resources(reservations []*ledger.Reservation) (list []offer.Resource) {
	for _, r := range reservations {
		list = append(list, r.Resource)
	}
	return list
}

func (j *job) newID(name string) string {
	return strings.ReplaceAll(strings.TrimPrefix(j.version.Spec.Name, "/"), "/", ".") + "__" + name + "__" + j.tx.NewID()
}

// reserve returns an item's reservation as it will be, and the operations that make it so. It takes its part of the grant.
func (j *job) reserve(it *item, p *place) (*ledger.Reservation, []offer.Operation) {
	var r ledger.Reservation
	var operations []offer.Operation
	do := func(verb offer.Verb, on offer.Resource) {
		operations = append(operations, offer.Operation{Verb: verb, Resource: on})
	}
	if it.old == nil {
		r = j.fresh(it, p)
		do(offer.Reserve, r.Resource.Plain())
	} else {
		r = *it.old
		if r.Resource = it.has; it.volume != nil && it.has.Volume == nil {
			r.Resource.Volume = it.old.Resource.Volume
		}
		if it.growth() > 0 {
			do(offer.Reserve, it.has.With(resource.ScalarValue(it.growth())))
		}
		if it.growth() != 0 {
			r.Resource.Value, r.Resized = resource.ScalarValue(it.amount), r.Offered
		}
	}
	if it.volume != nil && it.has.Volume == nil {
		do(offer.Create, r.Resource)
	}
	if it.port != nil {
		r.Port = it.port.Name
	}
	if n := int(it.growth() / resource.One); it.name == resource.GPUs && n > 0 && p.offer == "" {
		r.Devices, p.Devices = slices.Concat(r.Devices, p.Devices[:n]), p.Devices[n:]
	}
	if r.State == ledger.Intended {
		r.Since = j.tx.Now
	}
	return &r, operations
}

func (j *job) fresh(it *item, p *place) ledger.Reservation {
	r := ledger.Reservation{ID: j.tx.NewID(), Service: j.service.ID, Pod: j.name, Set: it.set, Node: p.node, Offered: true, State: ledger.Intended}
	if p.offer == "" {
		// On a registered node the ledger is itself the truth.
		r.Offered, r.State, r.Seen = false, ledger.Confirmed, true
	}
	switch {
	case it.port != nil:
		r.Resource, p.Ports = p.free(it.name).With(resource.RangesValue(resource.Only(p.Ports[0]))), p.Ports[1:]
	case it.volume != nil && it.volume.Type == spec.Mount:
		r.Resource, p.Mounts = p.disk(p.Mounts[0]), p.Mounts[1:]
	default:
		r.Resource = p.free(it.name).With(resource.ScalarValue(it.amount))
	}
	service := j.version.Spec
	r.Resource = r.Resource.Push(offer.Reservation{
		Dynamic: true, Role: service.Role(j.podType), Principal: &service.Principal,
		Labels: []offer.Label{{Key: offer.IDLabel, Value: new(r.ID)}, {Key: offer.FrameworkLabel, Value: new(p.framework)}},
	})
	if it.volume != nil {
		r.Resource.Volume = &offer.Volume{ID: j.tx.NewID(), Principal: service.Principal, Path: it.volume.Path}
	}
	return r
}

func (j *job) launch(task *spec.Task, nodeID string, bySet map[string][]*ledger.Reservation, ports map[string]int64) *ledger.Task {
	name := j.taskName(task)
	launch := &ledger.Task{
		ID: j.newID(name), Node: nodeID, Name: name, Resources: j.podType.Set(task.Set).Resources, Ports: ports, Service: j.service.ID,
		Run: &ledger.Run{Pod: j.name, Set: task.Set, Version: j.version.ID, State: ledger.Staging, Launched: j.tx.Now},
	}
	for _, r := range slices.Concat(bySet[task.Set], bySet[""]) {
		launch.Devices = append(launch.Devices, r.Devices...)
		if volume := r.Volume(); volume != nil {
			launch.Volumes = append(launch.Volumes, volume.Disk)
		}
		if r.Port != "" {
			if launch.Ports == nil {
				launch.Ports = map[string]int64{}
			}
			launch.Ports[r.Port] = r.Resource.Value.Ranges[0].Begin
		}
	}
	return launch
}

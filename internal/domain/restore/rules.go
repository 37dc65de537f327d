package restore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// maxKey is the longest key that both stores can index.
const maxKey = 2048

func disagrees(format string, args ...any) error {
	return problem.New(problem.Invalid, "inconsistent", format, args...)
}

// need is nil if a rule holds.
func need(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return disagrees("%s", otherwise)
}

func exists[R interface {
	comparable
	ledger.Record
}](table *ledger.Table[R], noun, key string) error {
	var none R
	if table.Get(key) == none {
		return disagrees("needs the %s %.255q, which the export does not have", noun, key)
	}
	return nil
}

// admit refuses a record that is not safe to load after those before it.
func (t *trial) admit(record ledger.Record) (err error) {
	if key := record.Key(); key == "" || len(key) > maxKey || strings.Contains(key, "\x00") {
		return disagrees("has no usable id")
	}
	if t.Has(record) {
		return problem.New(problem.Invalid, "duplicate", "is given twice")
	}
	switch r := record.(type) {
	case *node.Node:
		err = t.admitNode(r)
	case *ledger.Request:
		err = t.admitRequest(r)
	case *ledger.Task:
		err = t.admitTask(r)
	case *ledger.Volume:
		err = need(r.Size > 0 && r.Service == "" && slices.Contains([]ledger.VolumeState{ledger.Attached, ledger.Kept, ledger.Wiping}, r.State),
			"must have a size, no service, and a volume's state")
	case *ledger.Drain:
		err = admitDrain(r)
	case *ledger.Version:
		err = need(r.Spec != nil, "has no spec")
	case *ledger.Reservation:
		states := []ledger.ReservationState{ledger.Intended, ledger.Confirmed, ledger.Releasing, ledger.Closed, ledger.Abandoned, ledger.Orphan}
		err = cmp.Or(need(slices.Contains(states, r.State), "has an unknown state"), need(r.Volume() == nil || !t.Has(r.Volume()), "has the id of another volume"))
	}
	if err != nil {
		return err
	}
	return t.admitClaim(ledger.ClaimOf(record))
}

func (t *trial) amounts(amounts resource.Amounts) error {
	for _, s := range amounts {
		if name, err := resource.Canonical(s.Name); err != nil || name != s.Name || s.Amount < 0 {
			return disagrees("has a bad name or amount for the resource %.64q", s.Name)
		}
		if t.Fleet.Registry.Vector(resource.Amounts{s}); t.Fleet.Registry.Len() > resource.MaxTypes {
			return disagrees("would give the cluster more than %d kinds of resource", resource.MaxTypes)
		}
	}
	return nil
}

// onNode is amounts for what a node has or gives. A request may wait for more.
func (t *trial) onNode(amounts resource.Amounts) error {
	return cmp.Or(t.amounts(amounts), need(amounts.Get(resource.GPUs) <= node.MaxDevices*resource.One, "has more gpus than a node can"))
}

func devices(numbers []int) error {
	return need(!slices.ContainsFunc(numbers, func(device int) bool { return device < 0 || device >= node.MaxDevices }), "has a device that no node can")
}

func (t *trial) admitNode(n *node.Node) error {
	if err := t.onNode(n.Resources); err != nil {
		return err
	}
	ports, err := node.ParsePorts(n.Ports.String())
	return cmp.Or(
		problem.CheckID(n.ID),
		need(slices.Contains([]node.State{node.Ready, node.Cordoned, node.Down}, n.State), "has an unknown state"),
		need(len(n.Ports) == 0 || err == nil && slices.Equal(ports, n.Ports), "has ports that are out of range or out of order"),
		t.Fleet.Admits(n))
}

func (t *trial) leaf(name string) error {
	if queue := t.Config.Queue(name); queue == nil || len(queue.Children) > 0 || queue.Name != name {
		return disagrees("is in the queue %.255q, which is not a leaf of the config", name)
	}
	return nil
}

func (t *trial) admitRequest(r *ledger.Request) (err error) {
	total := 0
	for _, m := range r.Members {
		err = cmp.Or(err, need(m.Count >= 0, "has a count below 0"), t.amounts(m.Resources), devices(m.Devices))
		for _, region := range m.Shared {
			err = cmp.Or(err, t.amounts(region.Resources))
		}
		total += min(m.Count, request.MaxCount+1)
	}
	if r.Pending > 0 {
		err = cmp.Or(err, t.leaf(r.Queue), need(r.Ending == "", "has ended, but is waiting"), need(!r.Gang || total <= request.MaxCount, "is too large a gang"))
	}
	return cmp.Or(err,
		need(len(r.Members) > 0 || r.Ending != "", "has no members"),
		need(r.Pending >= 0 && r.Pending <= request.MaxCount && r.Placed >= 0, "has a count of tasks that is out of range"),
		need(r.Queue == "" && r.Ending != "" || strings.HasPrefix(r.Queue+".", config.Root+"."), "is in a queue outside the root"),
		need(slices.Contains([]ledger.Ending{"", ledger.Released, ledger.Finished, ledger.Expired}, r.Ending), "has an unknown ending"),
		need(!slices.ContainsFunc(r.Promises, func(p ledger.Promise) bool { return p.Member < 0 || p.Member >= len(r.Members) }), "has a promise to no member"))
}

func (t *trial) admitTask(task *ledger.Task) error {
	if task.Request == "" {
		return cmp.Or(need(task.Service != "" && task.Run != nil, "belongs to no request, and is no service's launch"), names(task.Resources))
	}
	if err := exists(&t.Requests, "request", task.Request); err != nil {
		return err
	}
	r := t.Requests.Get(task.Request)
	return cmp.Or(t.leaf(task.Queue),
		need(task.Service == "" && task.Run == nil, "belongs both to a request and to a service"),
		need(r.Ending == "", "belongs to a request that has ended"))
}

// names refuses what would not be written back as it was read.
func names(amounts resource.Amounts) error {
	return need(!slices.ContainsFunc(amounts, func(s resource.Scalar) bool { return strings.ContainsAny(s.Name, `"\`) }), "has a bad name for a resource")
}

// holding is a port or a disk, which only one record may have.
type holding struct {
	node, root string
	port       int64
}

func (t *trial) admitClaim(claim *node.Claim) (err error) {
	if claim == nil {
		return nil
	}
	if err := cmp.Or(exists(&t.Nodes, "node", claim.Node), t.onNode(claim.Resources), devices(claim.Devices)); err != nil {
		return err
	}
	if t.used, err = t.used.Add(t.Fleet.Registry.Vector(claim.Resources)); err != nil {
		return err
	}
	for _, port := range claim.Ports {
		h := holding{node: claim.Node, port: port}
		if port < 1 || port > node.MaxPort || t.held[h] {
			return disagrees("has the port %d of %s, which is taken or out of range", port, claim.Node)
		}
		t.held[h] = true
	}
	if claim.Mount != nil {
		h := holding{node: claim.Node, root: claim.Mount.Root}
		if t.held[h] {
			return disagrees("has the disk %.255q of %s, which is taken", h.root, claim.Node)
		}
		t.held[h] = true
	}
	return nil
}

// references refuses a record that lacks another, once all are loaded.
func (t *trial) references(record ledger.Record) (err error) {
	if err := t.moves(record); err != nil {
		return err
	}
	service := func(id string) error { return exists(&t.Services, "service", id) }
	switch r := record.(type) {
	case *node.Node:
		return need(!slices.ContainsFunc(t.Fleet.Account(r.ID).Free.Devices, func(free resource.Amount) bool { return free < 0 }), "has a device that is booked twice")
	case *ledger.Task:
		if r.Request == "" {
			return service(r.Service)
		}
		for _, disk := range r.Volumes {
			err = cmp.Or(err, exists(&t.Volumes, "volume", disk.ID))
		}
	case *ledger.Volume:
		if r.State == ledger.Attached {
			return exists(&t.Tasks, "task", r.Task)
		}
	case *ledger.Service:
		return need(r.Target == "" || pod.Target(t.Ledger, r) != nil, "has a target version that the export does not")
	case *ledger.Version:
		return service(r.Service)
	case *ledger.Pod:
		return service(r.Service)
	case *ledger.Reservation:
		return service(r.Service)
	}
	return err
}

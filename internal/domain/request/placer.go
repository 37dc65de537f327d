package request

import (
	"slices"
	"strconv"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// placer puts the tasks of one request on nodes. It keeps r up to date, and leaves storing r to its caller.
type placer struct {
	*scheduler
	room    Room
	r       *ledger.Request
	book    *queue.Book
	peers   *constraint.Peers
	regions map[string][]string // by node, the shared regions that are charged there
	// A trial may set aside the queue's maximum, or what is earmarked and saved for others.
	noQuota, noEarmarks bool
	paced               bool      // the rest of a waiter may be left for the next tick
	ownsWishes          bool      // r.Locality is a copy that no record shares
	hunting             bool      // it looks for victims
	own                 allowance // unless the request is the one arriving
}

// placer starts on a request. Placing changes r, so one that is in the ledger may only be queried.
func (s *scheduler) placer(r *ledger.Request) *placer {
	p := &placer{scheduler: s, r: r, book: s.Queues.Book(r.Queue, r.Partition), room: Room{s: s, id: r.ID}}
	if s.Queues.Waiting() > 0 {
		p.room.turn = r.Turn(s.Fleet.Registry)
	}
	if r.Counts() {
		p.peers = &constraint.Peers{}
	}
	if r.Shares() {
		p.regions = map[string][]string{}
	}
	if r.Placed > 0 && (p.peers != nil || p.regions != nil) {
		for task := range s.TasksByOwner.Of(r.ID) {
			p.count(task)
		}
	}
	return p
}

// trial starts on a copy of a stored request.
func (s *scheduler) trial(r *ledger.Request) *placer {
	copied := *r
	return s.placer(&copied)
}

func (p *placer) count(task *ledger.Task) {
	if p.peers != nil {
		p.peers.AddFor(p.r.Rules, &p.Fleet.Account(task.Node).Location)
	}
	if len(task.Carries) > 0 {
		p.regions[task.Node] = append(p.regions[task.Node], task.Carries...)
	}
}

// place places up to most tasks, or all of a gang or none of it.
func (p *placer) place(most int) []*ledger.Task {
	if !p.r.Gang {
		return p.fill(0, min(most, p.r.Pending))
	}
	if !p.allowed(p.r.Cost(p.Fleet.Registry)) || !p.gangMightFit() {
		return nil
	}
	if tasks := p.keepPromises(); tasks != nil {
		return tasks
	}
	mark, before := p.Mark(), *p.r
	tasks, stuck := p.fillAll()
	if stuck >= 0 {
		p.spend(len(tasks) * taskEffort)
		p.Undo(mark)
		*p.r = before
		return nil
	}
	return tasks
}

// keepPromises places a gang whose victims are all gone where it was proved to fit, since a fresh
// search might arrange its members worse. It places all or nothing.
func (p *placer) keepPromises() (tasks []*ledger.Task) {
	if len(p.r.Promises) == 0 || p.TasksByVictor.First(p.r.ID) != nil {
		return nil
	}
	mark, trial := p.Mark(), p.trial(p.r)
	trial.noEarmarks = true
	for _, promise := range p.r.Promises {
		placed := trial.fillOn(promise.Node, promise.Member, 1)
		if len(placed) == 0 {
			p.Undo(mark)
			return nil
		}
		tasks = append(tasks, placed...)
	}
	*p.r = *trial.r
	return tasks
}

func (p *placer) gangMightFit() bool {
	var free resource.Vector
	for _, partition := range p.reach() {
		free = free.Shift(p.Fleet.Totals(partition).Free, 1)
	}
	return p.r.Cost(p.Fleet.Registry).FitsIn(free)
}

// fillAll places a gang's members, or one task of another request, until one is stuck. stuck is -1 if none is.
func (p *placer) fillAll() (tasks []*ledger.Task, stuck int) {
	for _, i := range p.order() {
		n := 1
		if p.r.Gang {
			n = p.r.Members[i].Count
		}
		placed := p.fill(i, n)
		if tasks = append(tasks, placed...); len(placed) < n {
			return tasks, i
		}
	}
	return tasks, -1
}

// order lists the members that have the least choice first: those tied to a node, then the largest.
func (p *placer) order() []int {
	if len(p.r.Members) == 1 {
		return []int{0}
	}
	capacity := p.Fleet.Totals(p.r.Partition).Capacity
	order, sizes := make([]int, len(p.r.Members)), make([]resource.Shares, len(p.r.Members))
	for i := range p.r.Members {
		m := &p.r.Members[i]
		order[i], sizes[i] = i, m.Demand(p.Fleet.Registry).Scalars.Shares(capacity, 1)
		if volumeNode(p.Ledger, *m) != "" || len(m.Devices) > 0 {
			sizes[i] = resource.Shares{2}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(sizes[b], sizes[a]) })
	return order
}

// fill places up to n tasks of one member.
func (p *placer) fill(member, n int) []*ledger.Task { return p.fillOn("", member, n) }

// fillOn is fill on one node, or with "" on any.
func (p *placer) fillOn(id string, member, n int) (tasks []*ledger.Task) {
	m := &p.r.Members[member]
	cost := p.Fleet.Registry.Vector(m.Resources)
	q := p.queryOn(id, m)
	search := p.Fleet.Search(q)
	for len(tasks) < n && p.allowed(cost) && (!p.paced || len(tasks) == 0 || !p.tired()) {
		choice, found := p.next(search)
		if !found {
			break
		}
		if !p.noEarmarks && p.room.Heed(q, choice.Node.Partition) {
			search = p.Fleet.Search(q)
			continue
		}
		task := p.task(m, &choice)
		if len(task.Carries) > 0 && !p.allowed(p.Fleet.Registry.Vector(task.Resources)) {
			break
		}
		p.put(m, task, &choice)
		tasks = append(tasks, task)
		if len(m.Shared) > 0 {
			q.Credit[task.Node] = p.credit(m, task.Node)
		}
		if l := p.r.Locality; l != nil && l.Counted && p.meet(&choice) {
			q.Tiers = p.tiers(m)
			p.narrow(q, id)
			search = p.Fleet.Search(q)
		}
	}
	return tasks
}

// allowed reports whether the request's queue lets it use this much more.
func (p *placer) allowed(cost resource.Vector) bool {
	return p.noQuota || p.book.Allows(cost) && p.saver(cost) == nil
}

// saver returns the waiter for which the queue saves what cost would take, or nil.
func (p *placer) saver(cost resource.Vector) *queue.Waiter {
	for !p.noEarmarks && p.room.turn != nil {
		saver := p.book.Saver(p.room.turn, cost)
		if saver == nil {
			break
		}
		if _, hopeful := p.vet(saver); hopeful {
			return saver
		}
	}
	return nil
}

// task describes the next task, without its volumes.
func (p *placer) task(m *ledger.Member, choice *placement.Choice) *ledger.Task {
	r := p.r
	task := &ledger.Task{
		ID: r.ID + "." + strconv.Itoa(r.Placed), Node: choice.Node.ID, Name: m.Name, Resources: m.Resources, Devices: choice.Devices,
		Ports:   portsOf(m, &choice.Grant),
		Request: r.ID, Queue: r.Queue, Partition: r.Partition, Rank: r.Rank, Locality: choice.Tier, Tags: r.Tags,
	}
	for _, region := range m.Shared {
		if !slices.Contains(p.regions[task.Node], region.Name) {
			carry(task, region)
		}
	}
	return task
}

func portsOf(m *ledger.Member, grant *placement.Grant) (ports map[string]int64) {
	if len(m.Ports) > 0 {
		ports = make(map[string]int64, len(m.Ports))
	}
	for i, port := range m.Ports {
		ports[port.Name] = grant.Ports[i]
	}
	return ports
}

func memberOf(r *ledger.Request, task *ledger.Task) *ledger.Member {
	return &r.Members[slices.IndexFunc(r.Members, func(m ledger.Member) bool { return m.Name == task.Name })]
}

// carry charges a region to a task that is in no ledger. checkTotal has ruled out an overflow.
func carry(task *ledger.Task, region ledger.Region) {
	task.Carries = append(slices.Clip(task.Carries), region.Name)
	for _, s := range region.Resources {
		task.Resources = task.Resources.With(s.Name, task.Resources.Get(s.Name)+s.Amount)
	}
}

func (p *placer) put(m *ledger.Member, task *ledger.Task, choice *placement.Choice) {
	mounts := choice.Mounts
	for _, ask := range m.Volumes {
		var disk ledger.Disk
		switch {
		case ask.ID != "":
			disk = p.Volumes.Get(ask.ID).Disk
		case ask.Type == spec.Mount:
			disk = ledger.Disk{ID: p.NewID(), Type: ask.Type, Size: mounts[0].Size, Root: mounts[0].Root, Profile: mounts[0].Profile}
			mounts = mounts[1:]
		default:
			disk = ledger.Disk{ID: p.NewID(), Type: ask.Type, Size: ask.Size}
		}
		disk.Path = ask.Path
		task.Volumes = append(task.Volumes, disk)
		p.Put(&ledger.Volume{Disk: disk, Node: task.Node, State: ledger.Attached, Request: task.Request, Task: task.ID})
	}
	p.Put(task)
	p.count(task)
	p.r.Placed++
	p.r.Pending--
	p.room.took(choice.Node.Partition)
}

// contest notes the nodes on which room was kept from the request, which goes on waiting.
func (p *placer) contest() {
	for _, e := range p.room.heeded {
		p.scheduler.contest(e.Earmark)
	}
}

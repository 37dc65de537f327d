package request

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// resolve applies the cluster's defaults and limits to terms. It owns w's members.
func resolve(l *ledger.Ledger, w *worded) (ledger.Terms, error) {
	var faults problem.Faults
	terms := w.Terms
	leaf, err := l.Config.Leaf(w.Queue)
	if err != nil {
		return terms, problem.Under("queue", err)
	}
	if leaf.Stopped {
		return terms, problem.At(problem.Conflict, "queue", "queue_stopped", "%s is stopped and takes no new work", leaf.Name)
	}
	terms.Queue = leaf.Name
	label := w.Label
	if pinned := l.Nodes.Get(cmp.Or(w.Node, volumeNode(l, terms.Members...))); label == nil && pinned != nil {
		label = &pinned.Partition
	}
	terms.Partition, err = Partition(l, leaf, label)
	faults.Include("label_expression", err)
	if w.Node != "" && l.Nodes.Get(w.Node) == nil {
		faults.Add("node", "unknown_node", "there is no node %q", w.Node)
	}
	for i := range terms.Members {
		member, field := &terms.Members[i], ""
		if member.Name != "" {
			field = problem.Item("members", i)
		}
		faults.Include(field, size(l, member, leaf))
		for j := range member.Volumes {
			v := &member.Volumes[j]
			v.AnyProfile = v.Type == spec.Mount && v.ID+v.Root == "" && len(v.Profiles) == 0 && l.Fleet.AllProfiled()
		}
		if err := takeUp(l, &terms, i, field); err != nil {
			return terms, err
		}
	}
	if len(faults) == 0 {
		faults.Include("", checkTotal(&terms))
	}
	return terms, faults.Err()
}

// Partition returns the partition that a label names for a queue. A nil label takes the queue's default.
func Partition(l *ledger.Ledger, leaf *config.Queue, label *string) (string, error) {
	name := leaf.DefaultLabel
	if label != nil {
		name = strings.TrimSpace(*label)
	}
	if err := l.CheckPartition(name); err != nil {
		return "", err
	}
	if !leaf.Reaches(name) {
		return "", problem.New(problem.Invalid, "no_access", "the queue %s has no access to the partition %q", leaf.Name, name)
	}
	return name, nil
}

// size replaces a member's overrides with the size of one task.
func size(l *ledger.Ledger, member *ledger.Member, leaf *config.Queue) error {
	var faults problem.Faults
	known := func(field string, amounts resource.Amounts) {
		for _, s := range amounts {
			if !l.Knows(s.Name) {
				faults.Add(field+"."+s.Name, "unknown_resource", "is not a resource of this cluster; those are %q", l.ResourceNames())
			}
		}
	}
	if known("resources", member.Resources); len(faults) > 0 {
		return faults.Err()
	}
	sized, err := l.Config.Size(member.Profile, member.Resources, leaf)
	if err != nil {
		return err
	}
	member.Resources = sized
	if member.Profile != "" {
		known("resources", sized)
	}
	for i, region := range member.Shared {
		known(problem.Item("shared", i)+".resources", region.Resources)
	}
	if len(sized)+len(member.Ports)+len(member.Volumes) == 0 {
		faults.Add("resources", "empty", "asks for nothing")
	}
	if gpus := sized.Get(resource.GPUs); len(member.Devices) > 0 && len(member.Devices) != int((gpus+resource.One-1)/resource.One) {
		faults.Add("devices", "invalid", "names %d devices for %s gpus", len(member.Devices), gpus)
	}
	return faults.Err()
}

// checkTotal refuses terms whose tasks, regions and volumes cannot be added up, or whose regions disagree.
func checkTotal(terms *ledger.Terms) error {
	if m := &terms.Members[0]; !terms.Gang && len(m.Volumes)+len(m.Shared) == 0 {
		return nil
	}
	var total resource.Amounts
	var overflow error
	add := func(amounts resource.Amounts, n int) {
		for _, s := range amounts {
			product, errTimes := s.Amount.Times(int64(n))
			sum, errPlus := total.Plus(s.Name, product)
			total, overflow = sum, cmp.Or(overflow, errTimes, errPlus)
		}
	}
	regions := map[string]resource.Amounts{}
	for _, member := range terms.Members {
		add(member.Resources, member.Count)
		for _, volume := range member.Volumes {
			add(resource.Amounts{{Name: resource.Disk, Amount: volume.Size}}, member.Count)
		}
		for _, region := range member.Shared {
			if other, seen := regions[region.Name]; seen && !slices.Equal(other, region.Resources) {
				return problem.At(problem.Invalid, "members", "invalid", "give the shared region %q two sizes", region.Name)
			}
			regions[region.Name] = region.Resources
			add(region.Resources, member.Count)
		}
	}
	if overflow != nil {
		return problem.At(problem.Invalid, "resources", "overflow", "the sum over all tasks %v", overflow)
	}
	return nil
}

// takeUp checks the kept volumes that a member names, and fills in what the ask left out of them.
func takeUp(l *ledger.Ledger, terms *ledger.Terms, i int, field string) error {
	member, pinned := &terms.Members[i], terms.Node
	for j := range member.Volumes {
		ask, at := &member.Volumes[j], problem.Item(problem.Join(field, "volumes"), j)
		if ask.ID != "" {
			volume := l.Volumes.Get(ask.ID)
			switch {
			case volume == nil:
				return problem.At(problem.Invalid, at+".id", "unknown_volume", "there is no volume %q", ask.ID)
			case volume.State != ledger.Kept || volume.Request != "" || namedBefore(terms.Members[:i], member.Volumes[:j], ask.ID):
				return problem.At(problem.Conflict, at+".id", "volume_in_use", "the volume %q is in use, awaited or being released", ask.ID)
			case pinned != "" && pinned != volume.Node:
				return problem.At(problem.Conflict, at+".id", "volume_elsewhere", "the volume is on the node %q, not %q", volume.Node, pinned)
			case !describes(ask, volume):
				return problem.At(problem.Conflict, at, "volume_differs", "the volume is a %s volume of %s, which is not what is described", volume.Type, volume.Size)
			}
			pinned = volume.Node
			ask.Volume = spec.Volume{Path: cmp.Or(ask.Path, volume.Path), Type: volume.Type, Size: volume.Size}
			if err := ask.Check(); err != nil {
				return problem.Under(at, err)
			}
		}
		if slices.ContainsFunc(member.Volumes[:j], func(other ledger.VolumeAsk) bool { return other.Path == ask.Path }) {
			return problem.At(problem.Invalid, at+".path", "duplicate", "%q is given twice", ask.Path)
		}
	}
	return nil
}

func describes(ask *ledger.VolumeAsk, volume *ledger.Volume) bool {
	return cmp.Or(ask.Type, volume.Type) == volume.Type && ask.Size <= volume.Size && cmp.Or(ask.Root, volume.Root) == volume.Root &&
		(len(ask.Profiles) == 0 || slices.Contains(ask.Profiles, volume.Profile))
}

func namedBefore(members []ledger.Member, volumes []ledger.VolumeAsk, id string) bool {
	return slices.ContainsFunc(volumes, func(v ledger.VolumeAsk) bool { return v.ID == id }) ||
		slices.ContainsFunc(members, func(m ledger.Member) bool { return namedBefore(nil, m.Volumes, id) })
}

// keptVolumes lists the volumes that members take up.
func keptVolumes(l *ledger.Ledger, members ...ledger.Member) (volumes []*ledger.Volume) {
	for i := range members {
		for _, ask := range members[i].Volumes {
			if volume := l.Volumes.Get(ask.ID); volume != nil {
				volumes = append(volumes, volume)
			}
		}
	}
	return volumes
}

// volumeNode returns the node of the first volume that members take up, or "".
func volumeNode(l *ledger.Ledger, members ...ledger.Member) string {
	if volumes := keptVolumes(l, members...); len(volumes) > 0 {
		return volumes[0].Node
	}
	return ""
}

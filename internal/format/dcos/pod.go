package dcos

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
)

// bridge is the one network that reaches a pod through ports of its host.
const bridge = "mesos-bridge"

func (p *parser) pod(n *node) spec.Pod {
	if err := problem.CheckText(n.key); err != nil {
		n.include(err)
		return spec.Pod{}
	}
	checkName(n, n.key)
	networks := n.get("networks")
	pod := spec.Pod{
		Type:              n.key,
		Count:             int(n.get("count").required().integer(0, MaxCount)),
		Constraints:       placement(n.get("placement")),
		PreReservedRole:   p.preReservedRole(n.get("pre-reserved-role")),
		AllowDecommission: n.get("allow-decommission").flag(),
		Overlay:           len(networks.members()) > 0 && !slices.ContainsFunc(networks.members(), func(m *node) bool { return m.key == bridge }),
		Volumes:           volumes(n),
	}
	sets := p.tasks(n, &pod)
	ports, volumeCount := 0, len(pod.Volumes)
	for _, set := range sets {
		pod.Sets = append(pod.Sets, set.Set)
		ports, volumeCount = ports+len(set.Ports), volumeCount+len(set.Volumes)
		if pod.Overlay && len(set.Ports) > 0 && len(set.Resources)+len(set.Volumes) == 0 {
			set.node.fault("required", "needs more than ports: on the pod's networks they reserve nothing, and Mesos refuses a task without resources")
		}
	}
	if ports > MaxPorts {
		n.fault("too_many", "has %d ports; the limit is %d", ports, MaxPorts)
	}
	if volumeCount > MaxVolumes {
		n.fault("too_many", "has %d volumes; the limit is %d", volumeCount, MaxVolumes)
	}
	var hostPorts []int64
	if !pod.Overlay {
		hostPorts = staticPorts(sets)
	}
	pod.Template = render(n, p.podTemplate(n, hostPorts))
	for _, member := range n.atMost(MaxEntries, n.members()) {
		if !member.known {
			member.ignore(spec.UnknownKey, "is not a field of a pod")
		}
	}
	return pod
}

func placement(n *node) []constraint.Rule {
	rules, err := constraint.Parse(n.text())
	n.include(err)
	return rules
}

func (p *parser) preReservedRole(n *node) string {
	role := n.text()
	if role == "" || role == offer.AnyRole {
		return ""
	}
	n.include(offer.CheckRole(role))
	if length := len((&spec.Service{Name: p.name}).Role(&spec.Pod{PreReservedRole: role})); length > problem.MaxID {
		n.fault("too_long", "gives the pod a role of %d bytes; the limit is %d", length, problem.MaxID)
	}
	return role
}

// tasks fills in the pod's tasks, and returns the sets that they use, by name.
func (p *parser) tasks(n *node, pod *spec.Pod) []*resourceSet {
	declared, used := map[string]*resourceSet{}, map[string]*resourceSet{}
	sets := n.get("resource-sets").sorted(MaxSets)
	for _, set := range sets {
		set.include(problem.CheckID(set.key))
		declared[set.key] = p.set(set, set.key)
		set.close()
	}
	for _, task := range n.get("tasks").sorted(MaxTasks) {
		checkName(task, task.key)
		checkIDLength(task, p.name, pod.Type)
		set := p.setOf(task, declared)
		if other := used[set.Name]; other != nil && other.node != set.node {
			task.fault("duplicate", "uses a second resource set named %.64q; a task's own resources are named <task>-resource-set", set.Name)
		}
		used[set.Name] = set
		pod.Tasks = append(pod.Tasks, spec.Task{
			Name:     task.key,
			Goal:     spec.Goal(task.get("goal").required().choice(string(spec.Running), string(spec.Once), string(spec.Finish))),
			Set:      set.Name,
			Template: render(task, p.taskTemplate(task, n)),
		})
		task.close()
	}
	if len(pod.Tasks) == 0 {
		n.get("tasks").fault("required", "needs at least one task")
	}
	for _, set := range sets {
		if used[set.key] != declared[set.key] {
			set.ignore(notActedOn, "no task uses this resource set, so it is never reserved")
		}
	}
	return slices.SortedFunc(maps.Values(used), func(a, b *resourceSet) int { return cmp.Compare(a.Name, b.Name) })
}

// setOf returns the set that a task names, or else the one that its own fields form.
func (p *parser) setOf(task *node, declared map[string]*resourceSet) *resourceSet {
	reference := task.get("resource-set")
	if !reference.set() {
		return p.set(task, task.key+"-resource-set")
	}
	for _, key := range []string{"cpus", "gpus", "memory", "resources", "resource-limits", "ports", "volume", "volumes"} {
		task.get(key).ignore(notActedOn, "the task names a resource-set, which gives all of its resources")
	}
	name := reference.text()
	if set := declared[name]; set != nil {
		return set
	}
	reference.fault("not_found", "the pod has no resource set %.64q", name)
	return &resourceSet{Set: spec.Set{Name: name}}
}

// staticPorts returns the host ports that a pod asks for by number. All of its sets are reserved at once,
// so it could never be placed if two of them shared one.
func staticPorts(sets []*resourceSet) []int64 {
	holders := map[int64]string{}
	for _, set := range sets {
		for _, port := range set.Ports {
			if port.Number == 0 {
				continue
			}
			if holder, taken := holders[port.Number]; taken && holder != set.Name {
				set.node.get("ports").get(port.Name).get("port").fault("duplicate",
					"the resource set %.64q of this pod also reserves port %d; tasks that take turns can share a set", holder, port.Number)
			}
			holders[port.Number] = set.Name
		}
	}
	return slices.Sorted(maps.Keys(holders))
}

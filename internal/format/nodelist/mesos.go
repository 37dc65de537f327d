package nodelist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/mesos"
)

// summary is how a master sums up resources or attributes: numbers, and the text form of other values.
type summary map[string]jsontext.Value

// agent is one item of /master/slaves. /master/state has the same without the full lists.
type agent struct {
	Hostname       string                      `json:"hostname"`
	Port           mesos.Int                   `json:"port"`
	Attributes     summary                     `json:"attributes"`
	Domain         mesos.Domain                `json:"domain"`
	Active         *mesos.Bool                 `json:"active"`
	Deactivated    mesos.Bool                  `json:"deactivated"`
	Drain          *struct{}                   `json:"drain_info"`
	Total          summary                     `json:"resources"`
	Used           summary                     `json:"used_resources"`
	Unreserved     summary                     `json:"unreserved_resources"`
	Reserved       map[string]summary          `json:"reserved_resources"`
	UnreservedFull []mesos.Resource            `json:"unreserved_resources_full"`
	ReservedFull   map[string][]mesos.Resource `json:"reserved_resources_full"`
}

func (l *List) readAgents(text []byte, roles []string) error {
	var dump struct {
		Agents    []agent `json:"slaves"`
		Recovered []agent `json:"recovered_slaves"`
	}
	if err := body.Decode(text, &dump); err != nil {
		return err
	}
	// An agent that restarted under a new id is listed twice until the old one times out.
	alive := map[string]bool{}
	for i := range dump.Agents {
		if a := &dump.Agents[i]; a.state() != node.Down {
			alive[a.id()] = true
		}
	}
	var faults problem.Faults
	for i := range dump.Agents {
		a := &dump.Agents[i]
		if a.state() == node.Down && alive[a.id()] {
			l.note(a.id(), "an inactive agent at the same address is left out")
			continue
		}
		faults.Include(problem.Item("slaves", i), l.addAgent(a, roles))
	}
	for i := range dump.Recovered {
		l.note(dump.Recovered[i].id(), "left out, since it has not registered with this master yet")
	}
	return faults.Err()
}

// id is the agent's address, which unlike its agent id outlasts a restart.
func (a *agent) id() string {
	const usualPort = 5051
	if a.Port == 0 || a.Port == usualPort {
		return a.Hostname
	}
	return fmt.Sprint(a.Hostname, ":", a.Port)
}

func (a *agent) state() node.State {
	switch {
	case bool(a.Deactivated) || a.Drain != nil:
		return node.Cordoned
	case a.Active != nil && !bool(*a.Active):
		return node.Down
	}
	return node.Ready
}

func (l *List) addAgent(a *agent, roles []string) error {
	var faults problem.Faults
	faults.Include("hostname", problem.CheckID(a.Hostname))
	domain := a.Domain.FaultDomain
	n := inventory.NodeDocument{ID: a.id(), Hostname: a.Hostname, State: a.state(), Zone: domain.Zone.Name, Region: domain.Region.Name}
	for _, name := range sortedKeys(a.Attributes) {
		// A master has already told numbers from text.
		switch value := a.Attributes[name]; {
		case value.Kind() == '"' && strings.ContainsAny(string(value[1:2]), "[{"):
			faults.Include(problem.Join("attributes", name), readAttribute(&n, name, unquote(value)))
		case value.Kind() == '0':
			attribute, err := (&mesos.Scalar{Value: mesos.Double(value)}).Attribute(name)
			if faults.Include(problem.Join("attributes", name), err); err == nil {
				setAttribute(&n, name, attribute.JSON())
			}
		default:
			setAttribute(&n, name, value)
		}
	}
	for _, used := range a.Used {
		if amount, _ := resource.Round(string(used)); amount > 0 {
			l.note(n.ID, "running tasks are not imported, so their unreserved room counts as free")
		}
	}
	var resources []offer.Resource
	switch {
	case a.UnreservedFull != nil:
		resources = readFull("unreserved_resources_full", a.UnreservedFull, &faults)
		for _, role := range sortedKeys(a.ReservedFull) {
			resources = append(resources, readFull("reserved_resources_full."+role, a.ReservedFull[role], &faults)...)
		}
	case a.Unreserved != nil:
		l.note(n.ID, "the file has sums only, so disk may include mount disks and volumes; /master/slaves tells them apart")
		resources = a.Unreserved.read("unreserved_resources", offer.AnyRole, &faults)
		for _, role := range sortedKeys(a.Reserved) {
			resources = append(resources, a.Reserved[role].read("reserved_resources."+role, role, &faults)...)
		}
	case a.Total != nil:
		l.note(n.ID, "the file has totals only, which may include reservations and mount disks; /master/slaves tells them apart")
		resources = a.Total.read("resources", offer.AnyRole, &faults)
	default:
		faults.Add("resources", "required", "is required")
	}
	faults.Include("resources", l.addWith(n, resources, roles))
	return faults.Err()
}

func readFull(field string, list []mesos.Resource, faults *problem.Faults) (resources []offer.Resource) {
	for i := range list {
		r, err := mesos.ReadResource(&list[i])
		faults.Include(problem.Item(field, i), err)
		resources = append(resources, r)
	}
	return resources
}

func (s summary) read(field, role string, faults *problem.Faults) (resources []offer.Resource) {
	for _, key := range sortedKeys(s) {
		name, revocable := strings.CutSuffix(key, "_revocable")
		r, err := parseResource(name, role, unquote(s[key]))
		faults.Include(problem.Join(field, key), err)
		r.Revocable = revocable
		resources = append(resources, r)
	}
	return resources
}

// addWith adds a node that has, of these resources, those that Berth can give out.
func (l *List) addWith(n inventory.NodeDocument, resources []offer.Resource, roles []string) (err error) {
	var amounts resource.Amounts
	var ports resource.Ranges
	for _, r := range resources {
		switch role := r.Owner().Role; {
		case r.Value.Empty():
		case r.Revocable:
			l.note(n.ID, "revocable %s is left out", r.Name)
		case r.Volume != nil:
			l.note(n.ID, "persistent volumes are left out, since they hold data")
		case role != "" && !slices.Contains(roles, role):
			l.note(n.ID, "what is reserved for the role %q is left out; --roles takes it in", role)
		case r.Source != nil && r.Source.Type == offer.Mount && r.Source.Root != nil:
			n.Mounts = append(n.Mounts, inventory.MountDocument{Root: *r.Source.Root, Size: resource.Quantity(r.Value.Scalar.String()), Profile: r.Source.Profile})
		case r.Source != nil:
			l.note(n.ID, "%s disks are left out; a node has its root disk, and MOUNT disks that have a root", r.Source.Type)
		case r.Name == resource.Ports && r.Value.Kind == resource.KindRanges:
			ports = append(ports, r.Value.Ranges...)
		case r.Value.Kind != resource.KindScalar:
			l.note(n.ID, "%s is left out, since it is not an amount", r.Name)
		default:
			if amounts, err = amounts.Plus(r.Name, r.Value.Scalar); err != nil {
				return err
			}
			if len(amounts) > resource.MaxTypes {
				return invalid("names more than %d resources", resource.MaxTypes)
			}
		}
	}
	n.Resources, n.Ports = amounts.Quantities(), inventory.PortList(resource.Merge(ports...).String())
	l.Nodes = append(l.Nodes, n)
	return nil
}

// setAttribute also takes a rack, zone or region from the attribute of that name.
func setAttribute(n *inventory.NodeDocument, name string, value jsontext.Value) {
	if n.Attributes == nil {
		n.Attributes = map[string]jsontext.Value{}
	}
	n.Attributes[name] = value
	if place := map[string]*string{"rack": &n.Rack, "zone": &n.Zone, "region": &n.Region}[name]; place != nil && value.Kind() != '[' {
		*place = cmp.Or(*place, strings.TrimSuffix(unquote(value), ".0")) // a master writes the rack 7 as 7.0
	}
}

// unquote returns the text of a string, and any other value as it was written.
func unquote(value jsontext.Value) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

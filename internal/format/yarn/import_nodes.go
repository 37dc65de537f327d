package yarn

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/body"
)

const maxNodes = 100_000

// Node is a node as an import leaves it.
type Node struct {
	ID        string           `json:"id"`
	State     node.State       `json:"state"`
	Resources map[string]int64 `json:"resources"`
}

// documentOf describes a node as it is, so that an import changes only what its file has.
func documentOf(l *ledger.Ledger, id string) inventory.NodeDocument {
	n := l.Nodes.Get(id)
	if n == nil {
		return inventory.NodeDocument{ID: id, Resources: resource.Quantities{}}
	}
	at := &n.Location
	document := inventory.NodeDocument{
		ID: id, Hostname: at.Hostname, Rack: at.Rack, Zone: at.Zone, Region: at.Region, Partition: n.Partition, State: n.State,
		Attributes: map[string]jsontext.Value{}, Resources: n.Resources.Quantities(), Ports: inventory.PortList(n.Ports.String()),
	}
	for _, attribute := range at.Attributes {
		document.Attributes[attribute.Name] = attribute.JSON()
	}
	for _, mount := range n.Mounts {
		document.Mounts = append(document.Mounts, inventory.MountDocument{Root: mount.Root, Size: resource.Quantity(mount.Size.String()), Profile: mount.Profile})
	}
	return document
}

func putNodes(tx *ledger.Tx, documents []inventory.NodeDocument, ignored []string) (*Report, error) {
	err := renamed(inventory.PutNodes(tx, documents), func(field string) string {
		item := itemPattern.FindStringSubmatch(field)
		if item == nil {
			return field
		}
		i, _ := strconv.Atoi(item[2])
		return documents[i].ID + field[len(item[0]):]
	})
	if err != nil {
		return nil, err
	}
	report := &Report{Ignored: ignored}
	for _, document := range documents {
		n := tx.Nodes.Get(document.ID)
		report.Nodes = append(report.Nodes, Node{n.ID, n.State, values(n.Resources)})
	}
	return report, nil
}

const customPrefix = "yarn.nodemanager.resource-type."

var nodeKeys = map[string]string{"yarn.nodemanager.resource.memory-mb": memory, "yarn.nodemanager.resource.cpu-vcores": vcores}

// ReadNodeResources reads the node-resources.xml of one node.
func ReadNodeResources(text []byte, id string) (Import, error) {
	p, err := readProperties(text)
	if err != nil {
		return nil, err
	}
	return func(tx *ledger.Tx) (*Report, error) {
		ts, err := loadTypes(tx.Ledger)
		if err != nil {
			return nil, err
		}
		var faults problem.Faults
		var ignored []string
		document := documentOf(tx.Ledger, id)
		for _, key := range p.keys() {
			name, custom := strings.CutPrefix(key, customPrefix)
			switch k, err := ts.named(cmp.Or(nodeKeys[key], name)); {
			// -1 asks a node manager to detect the amount.
			case !custom && (nodeKeys[key] == "" || strings.TrimSpace(p[key]) == "-1") || err == nil && !k.counted():
				ignored = append(ignored, key)
			case custom && (name == "memory" || name == memory || name == vcores):
				faults.Add(key, "built_in", "memory and vcores are set by %q", slices.Sorted(maps.Keys(nodeKeys)))
			case err != nil:
				faults.Include(key, err)
			default:
				amount, err := k.parse(p[key], capacity)
				faults.Include(key, err)
				document.Resources[k.native] = resource.Quantity(amount.String())
			}
		}
		if len(faults) > 0 {
			return nil, faults.Err()
		}
		return putNodes(tx, []inventory.NodeDocument{document}, ignored)
	}, nil
}

// nodeInfo is one node of GET /ws/v1/cluster/nodes.
type nodeInfo struct {
	ID          string                    `json:"id"`
	Host        string                    `json:"nodeHostName"`
	Rack        string                    `json:"rack"`
	State       string                    `json:"state"`
	Labels      list[string]              `json:"nodeLabels"`
	Total       *Resource                 `json:"totalResource"`
	Used        *Resource                 `json:"usedResource"`
	Available   *Resource                 `json:"availableResource"`
	UsedMemory  int32                     `json:"usedMemoryMB"`
	FreeMemory  int32                     `json:"availMemoryMB"`
	UsedVCores  int32                     `json:"usedVirtualCores"`
	FreeVCores  int32                     `json:"availableVirtualCores"`
	Unsupported map[string]jsontext.Value `json:",embed"`

	field string
}

var states = map[string]node.State{
	"RUNNING": node.Ready, "NEW": node.Cordoned, "UNHEALTHY": node.Cordoned, "DECOMMISSIONING": node.Cordoned,
	"DECOMMISSIONED": node.Down, "LOST": node.Down, "REBOOTED": node.Down, "SHUTDOWN": node.Down,
}

func (n *nodeInfo) state() node.State { return states[strings.ToUpper(strings.TrimSpace(n.State))] }

// ReadNodes reads the answer to GET /ws/v1/cluster/nodes.
func ReadNodes(text []byte) (Import, error) {
	var dump struct {
		Nodes struct {
			Node list[nodeInfo] `json:"node"`
		} `json:"nodes"`
		Unsupported map[string]jsontext.Value `json:",embed"`
	}
	if err := body.CheckJSON(text); err != nil {
		return nil, err
	}
	if err := body.Decode(text, &dump); err != nil {
		return nil, err
	}
	if len(dump.Nodes.Node) > maxNodes {
		return nil, problem.At(problem.Invalid, "nodes.node", "too_many", "has %d nodes; the limit is %d", len(dump.Nodes.Node), maxNodes)
	}
	if len(dump.Nodes.Node) == 0 && len(dump.Unsupported) > 0 {
		return nil, problem.At(problem.Invalid, "nodes", "required", `the body must be {"nodes":{"node":[…]}}`)
	}
	var faults problem.Faults
	ignored, byID := dump.Unsupported, map[string]*nodeInfo{}
	if ignored == nil {
		ignored = map[string]jsontext.Value{}
	}
	for i := range dump.Nodes.Node {
		n := &dump.Nodes.Node[i]
		n.field = problem.Item("nodes.node", i)
		faults.Include(n.field, n.check())
		for key := range n.Unsupported {
			ignored["nodes.node[]."+key] = nil
		}
		// A node that came back on the same port is listed as inactive too.
		if earlier := byID[n.ID]; earlier == nil || earlier.state() == node.Down {
			byID[n.ID] = n
		} else if n.state() != node.Down {
			faults.Add(n.field+".id", "duplicate", "%q is given twice", n.ID)
		}
	}
	nodes := slices.SortedFunc(maps.Values(byID), func(a, b *nodeInfo) int { return strings.Compare(a.ID, b.ID) })
	return func(tx *ledger.Tx) (*Report, error) { return putDump(tx, nodes, slices.Sorted(maps.Keys(ignored))) }, faults.Err()
}

func (n *nodeInfo) check() error {
	var faults problem.Faults
	faults.Include("id", problem.CheckID(n.ID))
	if n.state() == "" {
		faults.Add("state", "invalid", "must be one of %q", slices.Sorted(maps.Keys(states)))
	}
	if len(n.Labels) > 1 {
		faults.Add("nodeLabels", "too_many", "a node has at most one label")
	}
	for _, label := range n.Labels {
		faults.Include("nodeLabels", config.CheckLabel(label))
	}
	return faults.Err()
}

func putDump(tx *ledger.Tx, nodes []*nodeInfo, ignored []string) (*Report, error) {
	ts, err := loadTypes(tx.Ledger)
	if err != nil {
		return nil, err
	}
	var faults problem.Faults
	documents := make([]inventory.NodeDocument, len(nodes))
	for i, n := range nodes {
		d := documentOf(tx.Ledger, n.ID)
		host, _, _ := strings.Cut(n.ID, ":")
		d.Hostname, d.Rack, d.State = cmp.Or(n.Host, d.Hostname, host), cmp.Or(n.Rack, d.Rack, "/default-rack"), n.state()
		if d.State == node.Ready {
			d.State = "" // that YARN runs the node does not lift a cordon
		}
		total, err := ts.read(n.total(), capacity)
		faults.Include(n.field+".totalResource", err)
		// An inactive node shows zeros, which say nothing of the machine.
		if d.State != node.Down {
			d.Partition = strings.Join(n.Labels, "")
		}
		if slices.ContainsFunc(total, func(s resource.Scalar) bool { return s.Amount > 0 }) {
			maps.Copy(d.Resources, ts.counted(total).Quantities())
		}
		documents[i] = d
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	return putNodes(tx, documents, ignored)
}

// total is what is used and what is available, unless the node states it.
func (n *nodeInfo) total() *Resource {
	if n.Total != nil {
		return n.Total
	}
	sum := &Resource{Memory: new(int64(n.UsedMemory) + int64(n.FreeMemory)), VCores: new(int64(n.UsedVCores) + int64(n.FreeVCores))}
	if n.Used == nil || n.Available == nil {
		return sum
	}
	used := map[string]int64{}
	for _, item := range n.Used.List.Items {
		used[item.Name] = item.Value
	}
	for _, item := range n.Available.List.Items {
		if item.Name != memory && item.Name != vcores {
			item.Value += used[item.Name]
			sum.List.Items = append(sum.List.Items, item)
		}
	}
	return sum
}

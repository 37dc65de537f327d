package nodelist

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/body"
)

type kubeNode struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Name    string            `json:"name"`
		Labels  map[string]string `json:"labels"`
		Deleted string            `json:"deletionTimestamp"`
	} `json:"metadata"`
	Spec struct {
		Unschedulable bool `json:"unschedulable"`
		Taints        []struct {
			Key    string `json:"key"`
			Value  string `json:"value"`
			Effect string `json:"effect"`
		} `json:"taints"`
	} `json:"spec"`
	Status struct {
		Allocatable resource.Quantities `json:"allocatable"`
		Capacity    resource.Quantities `json:"capacity"`
		Conditions  []condition         `json:"conditions"`
	} `json:"status"`
}

type condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// readKubernetes reads a list of nodes, or one node.
func (l *List) readKubernetes(text []byte) error {
	var list struct {
		Lone  kubeNode   `json:",embed"`
		Items []kubeNode `json:"items"`
	}
	if err := body.Decode(text, &list); err != nil {
		return err
	}
	l.note("", "pods are not imported, daemon sets included, so their room counts as free")
	if kind := list.Lone.Kind; kind != "" && kind != "List" && kind != "NodeList" {
		return l.addKubeNode(&list.Lone)
	}
	var faults problem.Faults
	for i := range list.Items {
		faults.Include(problem.Item("items", i), l.addKubeNode(&list.Items[i]))
	}
	return faults.Err()
}

func (l *List) addKubeNode(k *kubeNode) error {
	// The API's own NodeList leaves out the kind of its items.
	if k.Kind != "" && k.Kind != "Node" {
		return problem.At(problem.Invalid, "kind", "invalid", "is %.64q, not Node", k.Kind)
	}
	var faults problem.Faults
	faults.Include("metadata.name", problem.CheckID(k.Metadata.Name))
	n := inventory.NodeDocument{ID: k.Metadata.Name, State: node.Ready, Attributes: map[string]jsontext.Value{}}
	for _, name := range sortedKeys(k.Metadata.Labels) {
		switch value := k.Metadata.Labels[name]; name {
		case "kubernetes.io/hostname":
			n.Hostname = value
		// The older names sort first, so the newer win.
		case "failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone":
			n.Zone = value
		case "failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region":
			n.Region = value
		case "rack", "topology.kubernetes.io/rack":
			n.Rack = value
		default:
			n.Attributes[name] = quote(value)
		}
	}
	l.restrict(&n, k)
	field, given := "status.allocatable", k.Status.Allocatable
	if len(given) == 0 && len(k.Status.Capacity) > 0 {
		field, given = "status.capacity", k.Status.Capacity
		l.note(n.ID, "has no allocatable, so its whole capacity is taken, with what the system needs")
	}
	amounts, err := l.kubeAmounts(k, given)
	faults.Include(field, err)
	n.Resources = amounts.Quantities()
	l.Nodes = append(l.Nodes, n)
	return faults.Err()
}

var (
	// closingTaints say that a node is unfit for work, or on its way out. Others set it aside for some work.
	closingTaints = regexp.MustCompile(`^(node\.(cloudprovider\.)?kubernetes\.io/|node-role\.kubernetes\.io/(control-plane|master)$|ToBeDeletedByClusterAutoscaler$|karpenter\.sh/disrupt)`)
	notInLabel    = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// restrict gives a node the state and the partition that keep away the work which Kubernetes would.
func (l *List) restrict(n *inventory.NodeDocument, k *kubeNode) {
	var reserved []string
	for _, taint := range k.Spec.Taints {
		switch {
		case taint.Effect == "PreferNoSchedule":
			l.note(n.ID, "the taint %.64q is only a preference, and is ignored", taint.Key)
		case closingTaints.MatchString(taint.Key):
			n.State = node.Cordoned
			l.note(n.ID, "takes no work, for the taint %.64q", taint.Key)
		default:
			reserved = append(reserved, strings.Trim(notInLabel.ReplaceAllString(taint.Key+"="+taint.Value, "-"), "-"))
		}
	}
	if n.Partition = strings.Join(resource.NewSet(reserved...), "_"); n.Partition != "" {
		l.note(n.ID, "is tainted, and so goes in the partition %s, which a request must ask for", n.Partition)
	}
	if k.Spec.Unschedulable || k.Metadata.Deleted != "" {
		n.State = node.Cordoned
	}
	if !slices.Contains(k.Status.Conditions, condition{"Ready", "True"}) {
		n.State = node.Down
	}
}

func (l *List) kubeAmounts(k *kubeNode, given resource.Quantities) (amounts resource.Amounts, _ error) {
	if len(given) > resource.MaxTypes {
		return nil, problem.TooMany(len(given), resource.MaxTypes)
	}
	var faults problem.Faults
	for _, key := range sortedKeys(given) {
		// Under a name that is not built in, every suffix means what it does in Kubernetes, where 512m of memory is half a byte.
		name, q, counted := key, given[key], resource.Type{Name: "kubernetes"}
		switch key {
		case "cpu":
			name = resource.CPUs
		case "memory", "ephemeral-storage":
			if name, counted.Unit = resource.Disk, "Mi"; key == "memory" {
				name = resource.Mem
			}
			if strings.TrimRight(string(q), "0123456789") != string(q) {
				q += "B"
			}
		case "nvidia.com/gpu", "nvidia.com/gpu.shared", "amd.com/gpu":
			name = resource.GPUs
		}
		amount, err := counted.Capacity(q)
		switch {
		case err != nil || amount == 0:
		case name == key && !strings.Contains(key, "/"):
			l.note(k.Metadata.Name, "%.64q is left out", key)
		case name == resource.GPUs:
			amounts, err = amounts.Plus(name, l.devices(k, key, amount, given))
		default:
			amounts = amounts.With(name, amount)
		}
		faults.Include(key, err)
	}
	return amounts, faults.Err()
}

// devices counts the real gpus behind an amount. A plugin that shares them advertises each several times.
func (l *List) devices(k *kubeNode, key string, amount resource.Amount, given resource.Quantities) resource.Amount {
	labels := k.Metadata.Labels
	replicas, _ := strconv.ParseInt(cmp.Or(labels["cloud.google.com/gke-max-shared-clients-per-gpu"], labels["nvidia.com/gpu.replicas"]), 10, 32)
	switch shared := key == "nvidia.com/gpu.shared"; {
	case shared && replicas < 1:
		l.note(k.Metadata.Name, "%s is left out, since no label says how many share a device", key)
		return 0
	case replicas < 2 || !shared && cmp.Or(given["nvidia.com/gpu.shared"], "0") != "0":
		return amount
	}
	l.note(k.Metadata.Name, "advertises each gpu %d times; only the devices are imported, which requests may share", replicas)
	return amount / (resource.Amount(replicas) * resource.One) * resource.One
}

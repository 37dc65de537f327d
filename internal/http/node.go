package http

import (
	"cmp"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

var nodeRoutes = []route{
	{"POST /v1/nodes", admin, largeBody, putNodes},
	{"GET /v1/nodes?limit&after&state&partition", read, noBody, listNodes},
	{"PUT /v1/nodes/{id}", admin, smallBody, putNode},
	{"GET /v1/nodes/{id}", read, noBody, getNode},
	{"DELETE /v1/nodes/{id}", admin, noBody, deleteNode},
	{"POST /v1/nodes/{id}/down", admin, noBody, switchNode(inventory.SetDown, true)},
	{"POST /v1/nodes/{id}/up", admin, noBody, switchNode(inventory.SetDown, false)},
	{"POST /v1/nodes/{id}/write-off", admin, noBody, writeOffNode},
}

// nodeBody takes what nodeView adds, and ignores it, so that a node can be read, changed and put back.
type nodeBody struct {
	inventory.NodeDocument
	Used        jsontext.Value `json:"used"`
	Free        jsontext.Value `json:"free"`
	FreeDevices jsontext.Value `json:"free_devices"`
	FreePorts   jsontext.Value `json:"free_ports"`
	FreeMounts  jsontext.Value `json:"free_mounts"`
	Deficit     jsontext.Value `json:"deficit"`
	Drain       jsontext.Value `json:"drain"`
}

type nodeView struct {
	ID          string                    `json:"id"`
	Hostname    string                    `json:"hostname"`
	Rack        string                    `json:"rack,omitempty"`
	Zone        string                    `json:"zone,omitempty"`
	Region      string                    `json:"region,omitempty"`
	Partition   string                    `json:"partition,omitempty"`
	State       node.State                `json:"state"`
	Attributes  map[string]jsontext.Value `json:"attributes,omitempty"`
	Resources   resource.Amounts          `json:"resources"`
	Ports       string                    `json:"ports,omitempty"`
	Mounts      []node.Mount              `json:"mounts,omitempty"`
	Used        resource.Amounts          `json:"used"`
	Free        resource.Amounts          `json:"free"`
	FreeDevices []resource.Amount         `json:"free_devices,omitempty"`
	FreePorts   string                    `json:"free_ports,omitempty"`
	FreeMounts  []string                  `json:"free_mounts,omitempty"`
	Deficit     *deficitView              `json:"deficit,omitempty"`
	Drain       string                    `json:"drain,omitempty"`
}

type deficitView struct {
	Resources resource.Amounts `json:"resources,omitempty"`
	Devices   []int            `json:"devices,omitempty"`
	Ports     string           `json:"ports,omitempty"`
	Mounts    []string         `json:"mounts,omitempty"`
}

func viewNode(s node.Statement) nodeView {
	l, attributes := &s.Location, map[string]jsontext.Value{}
	for _, attribute := range l.Attributes {
		attributes[attribute.Name] = attribute.JSON()
	}
	return nodeView{
		s.ID, l.Hostname, l.Rack, l.Zone, l.Region, s.Partition, s.State, attributes, s.Resources, s.Ports.String(), s.Mounts,
		s.Used, s.Free, s.FreeDevices, s.FreePorts.String(), views(s.FreeMounts, func(m node.Mount) string { return m.Root }),
		&deficitView{s.Deficit.Resources, s.Deficit.Devices, s.Deficit.Ports.String(), s.Deficit.Mounts}, s.Drain,
	}
}

func putNodes(c *call) (reply, error) {
	var b struct {
		// They are counted before they are decoded, since a node is many times the size of "{}".
		Nodes []jsontext.Value `json:"nodes" validate:"required,max=100000"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	documents, err := decodeNodes(b.Nodes)
	if err != nil {
		return reply{}, err
	}
	var counts nodeCounts
	err = c.write(func(tx *ledger.Tx) error { return counts.put(tx, documents) })
	return ok(&counts), err
}

func decodeNodes(texts []jsontext.Value) ([]inventory.NodeDocument, error) {
	nodes, err := decodeEach[nodeBody]("nodes", texts)
	return views(nodes, func(n *nodeBody) inventory.NodeDocument { return n.NodeDocument }), err
}

type nodeCounts struct {
	Created int `json:"created"`
	Updated int `json:"updated"`
}

func (counts *nodeCounts) put(tx *ledger.Tx, documents []inventory.NodeDocument) error {
	before := tx.Nodes.Len()
	err := inventory.PutNodes(tx, documents)
	counts.Created = tx.Nodes.Len() - before
	counts.Updated = len(documents) - counts.Created
	return problem.Beneath("nodes", err)
}

func putNode(c *call) (reply, error) {
	var b nodeBody
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	if b.ID = cmp.Or(b.ID, c.param("id")); b.ID != c.param("id") {
		return reply{}, problem.At(problem.Invalid, "id", "id_mismatch", "differs from the id in the path")
	}
	var created bool
	var statement node.Statement
	err := c.write(func(tx *ledger.Tx) error {
		created = tx.Nodes.Get(b.ID) == nil
		if err := inventory.PutNode(tx, &b.NodeDocument); err != nil {
			return err
		}
		statement = inventory.Statement(tx, b.ID)
		return nil
	})
	if err != nil {
		return reply{}, err
	}
	return stored(created, viewNode(statement)), nil
}

// switchNode handles a call that changes only the state of a node.
func switchNode(set func(tx *ledger.Tx, id string, on bool) error, on bool) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		var statement node.Statement
		err := c.write(func(tx *ledger.Tx) error {
			if err := set(tx, c.param("id"), on); err != nil {
				return err
			}
			statement = inventory.Statement(tx, c.param("id"))
			return nil
		})
		if err != nil {
			return reply{}, err
		}
		return ok(viewNode(statement)), nil
	}
}

func getNode(c *call) (reply, error) {
	var statement node.Statement
	err := c.read(func(tx *ledger.Tx) error {
		account := tx.Fleet.Account(c.param("id"))
		if account == nil {
			return problem.Missing("node", c.param("id"))
		}
		statement = account.Statement()
		return nil
	})
	if err != nil {
		return reply{}, err
	}
	return ok(viewNode(statement)), nil
}

func listNodes(c *call) (reply, error) {
	state, err := c.state(string(node.Ready), string(node.Cordoned), string(node.Down))
	if err != nil {
		return reply{}, err
	}
	partition, filtered := c.query.Get("partition"), c.query.Has("partition")
	statements, p, err := list(c,
		func(tx *ledger.Tx, after string) (iter.Seq[*node.Node], error) { return tx.Nodes.After(after), nil },
		func(tx *ledger.Tx, n *node.Node) (node.Statement, bool) {
			if !matches(state, string(n.State)) || filtered && partition != n.Partition {
				return node.Statement{}, false
			}
			return tx.Fleet.Account(n.ID).Statement(), true
		})
	return ok(struct {
		Nodes []nodeView `json:"nodes"`
		page
	}{views(statements, viewNode), p}), err
}

func deleteNode(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return inventory.DeleteNode(tx, c.param("id")) })
}

// lossView lists, by id, what went with a node or an agent.
type lossView struct {
	Tasks   []string  `json:"tasks"`
	Volumes []string  `json:"volumes"`
	Pods    []podName `json:"pods"`
}

type podName struct {
	Service string `json:"service"`
	Name    string `json:"name"`
}

func viewPodName(p *ledger.Pod) podName { return podName{p.Service, p.Name} }

func writeOffNode(c *call) (reply, error) {
	var loss inventory.Loss
	err := c.write(func(tx *ledger.Tx) (err error) {
		loss, err = inventory.WriteOff(tx, c.param("id"))
		return err
	})
	return ok(lossView{
		views(loss.Tasks, func(t *ledger.Task) string { return t.ID }),
		views(loss.Volumes, func(v *ledger.Volume) string { return v.ID }),
		views(loss.Pods, viewPodName),
	}), err
}

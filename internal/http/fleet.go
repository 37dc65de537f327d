package http

import (
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

var fleetRoutes = []route{
	{"GET /v1/fleet?limit&after", read, noBody, getFleet},
}

// maxFleetPage keeps the writer's part of one call to a few milliseconds.
const maxFleetPage = 10_000

// fleetView is a page of nodes in columns, each with one entry for each id.
type fleetView struct {
	IDs        []string      `json:"ids"`
	Hostnames  []string      `json:"hostnames"` // empty where it is the id
	States     labelColumn   `json:"states"`
	Zones      labelColumn   `json:"zones"`
	Racks      labelColumn   `json:"racks"`
	Partitions labelColumn   `json:"partitions"`
	Resources  []usageColumn `json:"resources"`
	Overdrawn  []int         `json:"overdrawn"` // positions in IDs
	Waiting    int           `json:"waiting"`
	page
}

// labelColumn spells each name once.
type labelColumn struct {
	Names []string `json:"names"`
	Index []int    `json:"index"`
}

type usageColumn struct {
	Name     string            `json:"name"`
	Capacity []resource.Amount `json:"capacity"`
	Used     []resource.Amount `json:"used"`
}

func getFleet(c *call) (reply, error) {
	limit, err := c.number("limit", maxFleetPage, 1, maxFleetPage)
	if err != nil {
		return reply{}, err
	}
	var view fleetView
	var nodes []*node.Node
	err = c.read(func(tx *ledger.Tx) error {
		view, nodes = fleetView{page: page{Revision: tx.Revision}}, make([]*node.Node, 0, min(int(limit), tx.Nodes.Len()))
		for n := range tx.Nodes.After(c.query.Get("after")) {
			if len(nodes) == int(limit) {
				view.Next = nodes[len(nodes)-1].ID
				break
			}
			nodes = append(nodes, n)
		}
		view.measure(tx, nodes)
		for _, partition := range tx.Partitions() {
			view.Waiting += tx.Queues.Book(config.Root, partition).Waiters
		}
		return nil
	})
	// Records never change, so the rest need not hold up the writer.
	view.IDs = views(nodes, (*node.Node).Key)
	view.Hostnames = views(nodes, func(n *node.Node) string {
		if n.Location.Hostname == n.ID {
			return ""
		}
		return n.Location.Hostname
	})
	view.States = labels(nodes, func(n *node.Node) string { return string(n.State) })
	view.Zones = labels(nodes, func(n *node.Node) string { return n.Location.Zone })
	view.Racks = labels(nodes, func(n *node.Node) string { return n.Location.Rack })
	view.Partitions = labels(nodes, func(n *node.Node) string { return n.Partition })
	return ok(&view), err
}

// measure copies what the nodes' accounts say. A resource that none of them has or uses gets no column.
func (v *fleetView) measure(tx *ledger.Tx, nodes []*node.Node) {
	columns := make([]usageColumn, tx.Fleet.Registry.Len())
	for i, n := range nodes {
		account := tx.Fleet.Account(n.ID)
		if account.Overdrawn() {
			v.Overdrawn = append(v.Overdrawn, i)
		}
		for slot := range columns {
			capacity, free, column := account.Empty.Scalars.At(slot), account.Free.Scalars.At(slot), &columns[slot]
			if capacity == 0 && free == 0 {
				continue
			}
			if column.Name == "" {
				*column = usageColumn{tx.Fleet.Registry.Name(slot), make([]resource.Amount, len(nodes)), make([]resource.Amount, len(nodes))}
			}
			column.Capacity[i], column.Used[i] = capacity, capacity-free
		}
	}
	v.Resources = slices.DeleteFunc(columns, func(c usageColumn) bool { return c.Name == "" })
	slices.SortFunc(v.Resources, func(a, b usageColumn) int { return strings.Compare(a.Name, b.Name) })
}

func labels(nodes []*node.Node, label func(*node.Node) string) (column labelColumn) {
	positions := map[string]int{}
	column.Index = views(nodes, func(n *node.Node) int {
		name := label(n)
		position, known := positions[name]
		if !known {
			position = len(column.Names)
			positions[name], column.Names = position, append(column.Names, name)
		}
		return position
	})
	return column
}

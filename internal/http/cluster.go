package http

import (
	"net/http"
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

var clusterRoutes = []route{
	{"GET /readyz", public, noBody, ready},
	{"HEAD /readyz", public, noBody, ready},
	{"GET /v1/clusters?limit&after", read, noBody, listClusters},
	{"GET /v1/config", read, noBody, getConfig},
	{"PUT /v1/config", admin, smallBody, putConfig},
	{"GET /v1/queues?partition", read, noBody, listQueues},
	{"GET /v1/events?after&kind&node&request&service", read, noBody, watched(watchEvents)},
}

func ready(c *call) (reply, error) {
	return reply{status: http.StatusOK, media: "text/plain; charset=utf-8", raw: []byte("ready\n")}, c.read(func(*ledger.Tx) error { return nil })
}

type clusterView struct {
	Name string `json:"name"`
}

func listClusters(c *call) (reply, error) {
	limit, err := c.number("limit", maxPage, 1, maxPage)
	if err != nil {
		return reply{}, err
	}
	names, err := c.server.engine.Clusters(c.Context())
	names = slices.DeleteFunc(names, func(name string) bool { return name <= c.query.Get("after") || !c.token.Clusters.Allows(name) })
	var next string
	if len(names) > int(limit) {
		names, next = names[:limit], names[limit-1]
	}
	return ok(struct {
		Clusters []clusterView `json:"clusters"`
		Next     string        `json:"next,omitempty"`
	}{views(names, func(name string) clusterView { return clusterView{name} }), next}), err
}

func getConfig(c *call) (reply, error) {
	var settings *config.Config
	err := c.read(func(tx *ledger.Tx) error {
		settings = tx.Config
		return nil
	})
	return ok(settings), err
}

func putConfig(c *call) (reply, error) {
	var document config.Document
	if err := c.decode(&document); err != nil {
		return reply{}, err
	}
	var settings *config.Config
	err := c.write(func(tx *ledger.Tx) error {
		err := inventory.PutConfig(tx, document)
		settings = tx.Config
		return err
	})
	return ok(settings), err
}

type queueView struct {
	Name       string           `json:"name"`
	Leaf       bool             `json:"leaf"`
	Weight     resource.Amount  `json:"weight"`
	Stopped    bool             `json:"stopped"`
	Preemption bool             `json:"preemption"`
	Guaranteed resource.Amounts `json:"guaranteed"`
	Maximum    resource.Amounts `json:"maximum"`
	Used       resource.Amounts `json:"used"`
	Share      float64          `json:"share"` // the dominant share of the partition
	Tasks      int              `json:"tasks"`
	Waiting    int              `json:"waiting"`
}

// listQueues shows one partition, and needs no pages: a config's queues are limited.
func listQueues(c *call) (reply, error) {
	var answer struct {
		Partition  string           `json:"partition"`
		Partitions []string         `json:"partitions"`
		Capacity   resource.Amounts `json:"capacity"`
		Queues     []queueView      `json:"queues"`
		Revision   int64            `json:"revision"`
	}
	answer.Partition = c.query.Get("partition")
	err := c.read(func(tx *ledger.Tx) error {
		if err := tx.CheckPartition(answer.Partition); err != nil {
			return problem.Beneath("partition", err)
		}
		capacity := tx.Fleet.Totals(answer.Partition).Capacity
		answer.Partitions, answer.Capacity, answer.Revision = tx.Partitions(), tx.Fleet.Registry.Amounts(capacity), tx.Revision
		answer.Queues = views(tx.Config.Queues(), func(q *config.Queue) queueView {
			book := tx.Queues.Book(q.Name, answer.Partition)
			limits := book.Limits()
			return queueView{
				q.Name, len(q.Children) == 0, q.Weight, q.Stopped, q.Preempts, limits.Guaranteed, limits.Maximum,
				tx.Fleet.Registry.Amounts(book.Used), book.Used.Shares(capacity, 1).Dominant(), book.Tasks, book.Waiters,
			}
		})
		return nil
	})
	return ok(&answer), err
}

package whatif

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// MaxFit limits the tasks that Fit counts.
const MaxFit = 100_000

// Fit is how many more of a shape fit.
type Fit struct {
	Fits      int                `json:"fits"` // tasks, or whole gangs
	Tasks     int                `json:"tasks"`
	Resources resource.Amounts   `json:"resources"`
	Nodes     []Share            `json:"nodes"`
	Refusal   *placement.Refusal `json:"-"` // of one more
}

// Share is the tasks that one node takes.
type Share struct {
	Node  string `json:"node"`
	Tasks int    `json:"tasks"`
}

// Fit places a request's tasks, or its gang again and again, until one does not fit or there are most tasks.
func (c *Copy) Fit(ask *request.Ask, most int) (*Fit, error) {
	fit, byNode, unit, total := &Fit{}, map[string]int{}, 1, 0
	if ask.Gang || len(ask.Members) > 0 {
		unit = max(ask.Tasks(), 1)
	}
	r, refusal, err := request.Fill(c.begin(), *ask, func(placed []*ledger.Task, weight int) bool {
		counted := min(len(placed), (most-fit.Tasks)/unit*unit)
		for _, task := range placed[:counted] {
			byNode[task.Node]++
		}
		fit.Tasks += counted
		total += weight
		c.Truncated = counted < len(placed) || total > request.MaxWeight
		return !c.Truncated && !c.stopped()
	})
	if err != nil {
		return nil, err
	}
	fit.Fits, fit.Resources, fit.Refusal = fit.Tasks/unit, r.Members[0].Resources, refusal
	for id, tasks := range byNode {
		fit.Nodes = append(fit.Nodes, Share{id, tasks})
	}
	slices.SortFunc(fit.Nodes, func(a, b Share) int { return cmp.Or(b.Tasks-a.Tasks, cmp.Compare(a.Node, b.Node)) })
	fit.Nodes = fit.Nodes[:min(len(fit.Nodes), drain.MaxListed)]
	return fit, nil
}

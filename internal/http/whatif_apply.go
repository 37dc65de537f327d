package http

import (
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/whatif"
	"github.com/berth/berth/internal/format/body"
)

const maxStepNodes = 100_000

// step stands for one call. Its part is decoded in its turn, so that a fault in it leaves the steps before it answered.
type step struct {
	Config   jsontext.Value   `json:"config"`
	Nodes    []jsontext.Value `json:"nodes"`
	Requests []jsontext.Value `json:"requests" validate:"max=100000"`
}

// stepView has the part that its step has, or an error.
type stepView struct {
	Changed  bool           `json:"changed"`
	Config   *config.Config `json:"config,omitzero"`
	Nodes    *nodeCounts    `json:"nodes,omitzero"`
	Requests map[string]int `json:"requests,omitzero"`
	Error    *problemView   `json:"error,omitzero"`
}

func (s sandbox) apply(c *call) (reply, error) {
	var b struct {
		Steps []step `json:"steps" validate:"required,max=10000,dive"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	nodes, configs := 0, false
	for _, step := range b.Steps {
		nodes, configs = nodes+len(step.Nodes), configs || step.Config != nil
	}
	switch {
	case (nodes > 0 || configs) && !c.may(admin):
		return reply{}, problem.New(problem.Forbidden, "insufficient_scope", "a step with nodes or a config needs the scope admin, as the call that it stands for does")
	case nodes > maxStepNodes:
		return reply{}, problem.At(problem.Invalid, "steps", "too_many", "have %d nodes in all; the limit is %d", nodes, maxStepNodes)
	}
	type steps struct {
		Steps []stepView `json:"steps"`
	}
	a, err := consult(s, c, func(cluster *whatif.Copy) (*steps, error) { return &steps{runSteps(c, cluster, b.Steps)}, nil })
	return ok(a), err
}

// runSteps stops after a refusal, and leaves out a step that the time ran out on.
func runSteps(c *call, cluster *whatif.Copy, steps []step) (views []stepView) {
	for _, step := range steps {
		switch view, err := step.run(cluster); {
		case err != nil:
			return append(views, stepView{Error: c.server.describe(c.Request, err)})
		case cluster.Truncated:
			return views
		default:
			views = append(views, view)
		}
	}
	return views
}

func (s *step) run(cluster *whatif.Copy) (view stepView, err error) {
	switch settings, nodes, requests := s.Config != nil, s.Nodes != nil, s.Requests != nil; {
	case settings && !nodes && !requests:
		var document config.Document
		if err := body.Decode(s.Config, &document, body.Strict); err != nil {
			return view, err
		}
		before := cluster.Config
		_, err = cluster.Apply(func(tx *ledger.Tx) error { return inventory.PutConfig(tx, document) })
		view.Config, view.Changed = cluster.Config, !reflect.DeepEqual(before, cluster.Config)
	case nodes && !settings && !requests:
		var documents []inventory.NodeDocument
		if documents, err = decodeNodes(s.Nodes); err != nil {
			return view, err
		}
		view.Nodes = &nodeCounts{}
		view.Changed, err = cluster.Apply(func(tx *ledger.Tx) error { return view.Nodes.put(tx, documents) })
	case requests && !settings && !nodes:
		var asks []*request.Ask
		if asks, err = decodeEach[request.Ask]("requests", s.Requests); err != nil {
			return view, err
		}
		view.Requests, view.Changed, err = cluster.Submit(asks)
	default:
		err = problem.New(problem.Invalid, "invalid", "a step has exactly one of config, nodes and requests")
	}
	return view, err
}

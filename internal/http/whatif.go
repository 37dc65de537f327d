package http

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/whatif"
	"github.com/berth/berth/internal/format/body"
)

// Limits on how long a question waits for its turn, and then on how long it is worked on.
const (
	maxTurn    = 10 * time.Second
	maxThought = 20 * time.Second
)

// sandbox admits one question at a time, since each takes a core and a copy of a cluster.
type sandbox chan struct{}

func whatIfRoutes() []route {
	s := make(sandbox, 1)
	return []route{
		{"POST /v1/what-if/fit?limit", read, smallBody, s.fit},
		{"POST /v1/what-if/drain", read, smallBody, s.drain},
		{"POST /v1/what-if/loss", read, smallBody, s.loss},
		{"POST /v1/what-if/growth", read, smallBody, s.growth},
		{"POST /v1/what-if/apply", write, largeBody, s.apply},
		{"GET /v1/requests/{id}/explanation", read, noBody, s.explain},
	}
}

// outcome is what every answer has.
type outcome struct {
	Truncated bool  `json:"truncated"`
	Revision  int64 `json:"revision"`
}

// answer is what a question found and, if it was about one piece of work, why that does not fit.
type answer[F any] struct {
	Found *F `json:",embed"`
	*refusalView
	outcome
}

// consult puts a question to a copy of the cluster. The cluster's writer is held only to take a snapshot.
func consult[F any](s sandbox, c *call, question func(*whatif.Copy) (*F, error)) (a answer[F], _ error) {
	waiting, cancel := context.WithTimeout(c.Context(), maxTurn)
	defer cancel()
	select {
	case s <- struct{}{}:
		defer func() { <-s }()
	case <-waiting.Done():
		return a, problem.New(problem.Busy, "busy", "this replica is working on other what-if questions; try again")
	}
	var snapshot *ledger.Snapshot
	var now time.Time
	err := c.read(func(tx *ledger.Tx) error {
		snapshot, now = tx.Snapshot(c.server.engine.Kinds()), tx.Now
		return nil
	})
	if err != nil {
		return a, err
	}
	cluster := whatif.Load(snapshot, now, uuid.NewString)
	thinking, stop := context.WithTimeout(c.Context(), maxThought)
	defer stop()
	defer context.AfterFunc(c.server.Stopping, stop)()
	cluster.Expired = func() bool { return thinking.Err() != nil }
	a.Found, err = question(cluster)
	a.outcome = outcome{cluster.Truncated, snapshot.Revision}
	return a, err
}

func (s sandbox) fit(c *call) (reply, error) {
	most, err := c.number("limit", whatif.MaxFit, 1, whatif.MaxFit)
	if err != nil {
		return reply{}, err
	}
	var ask request.Ask
	if err := c.unmarshal(&ask, body.Strict); err != nil {
		return reply{}, err
	}
	a, err := consult(s, c, func(cluster *whatif.Copy) (*whatif.Fit, error) { return cluster.Fit(&ask, int(most)) })
	if err == nil {
		a.refusalView = new(viewRefusal(a.Found.Refusal))
	}
	return ok(a), err
}

func (s sandbox) drain(c *call) (reply, error) {
	var ask drain.Ask
	if err := c.decode(&ask); err != nil {
		return reply{}, err
	}
	a, err := consult(s, c, func(cluster *whatif.Copy) (*whatif.Preview, error) { return cluster.Drain(ask) })
	return ok(a), err
}

func (s sandbox) loss(c *call) (reply, error) {
	var ask whatif.LossAsk
	if err := c.decodeOptional(&ask); err != nil {
		return reply{}, err
	}
	a, err := consult(s, c, func(cluster *whatif.Copy) (*whatif.Loss, error) { return cluster.Loss(&ask) })
	return ok(a), err
}

type unplacedView struct {
	Request string `json:"request"`
	Pending int    `json:"pending"`
	refusalView
}

func (s sandbox) growth(c *call) (reply, error) {
	var kind nodeBody
	if err := c.decode(&kind); err != nil {
		return reply{}, err
	}
	a, err := consult(s, c, func(cluster *whatif.Copy) (*whatif.Growth, error) { return cluster.Growth(&kind.NodeDocument) })
	if err != nil {
		return reply{}, err
	}
	return ok(struct {
		*whatif.Growth
		Unplaced []unplacedView `json:"unplaced"`
		outcome
	}{a.Found, views(a.Found.Unplaced, func(u whatif.Unplaced) unplacedView {
		return unplacedView{u.Request, u.Pending, viewRefusal(u.Refusal)}
	}), a.outcome}), nil
}

func (s sandbox) explain(c *call) (reply, error) {
	var a answer[whatif.Explanation]
	err := c.read(func(tx *ledger.Tx) error {
		// Only a request that waits is worth a copy.
		if a.Found, a.Revision = nil, tx.Revision; tx.Queues.Waiter(c.param("id")) != nil {
			return nil
		}
		result, err := request.Get(tx, c.param("id"))
		if err == nil {
			a.Found = whatif.Describe(&result)
		}
		return err
	})
	if err == nil && a.Found == nil {
		a, err = consult(s, c, func(cluster *whatif.Copy) (*whatif.Explanation, error) { return cluster.Explain(c.param("id")) })
	}
	if err == nil {
		a.refusalView = new(viewRefusal(a.Found.Refusal))
	}
	return ok(a), err
}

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

// ask puts a question to a copy of the cluster. The cluster's writer is held only to take a snapshot.
func (s sandbox) ask(c *call, question func(*whatif.Copy) error) (o outcome, _ error) {
	waiting, cancel := context.WithTimeout(c.Context(), maxTurn)
	defer cancel()
	select {
	case s <- struct{}{}:
		defer func() { <-s }()
	case <-waiting.Done():
		return o, problem.New(problem.Busy, "busy", "this replica is working on other what-if questions; try again")
	}
	var snapshot *ledger.Snapshot
	var now time.Time
	err := c.read(func(tx *ledger.Tx) error {
		snapshot, now = tx.Snapshot(c.server.engine.Kinds()), tx.Now
		return nil
	})
	if err != nil {
		return o, err
	}
	cluster := whatif.Load(snapshot, now, uuid.NewString)
	thinking, stop := context.WithTimeout(c.Context(), maxThought)
	defer stop()
	defer context.AfterFunc(c.server.Stopping, stop)()
	cluster.Expired = func() bool { return thinking.Err() != nil }
	err = question(cluster)
	return outcome{cluster.Truncated, snapshot.Revision}, err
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
	var fit *whatif.Fit
	o, err := s.ask(c, func(cluster *whatif.Copy) (err error) {
		fit, err = cluster.Fit(&ask, int(most))
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return ok(struct {
		*whatif.Fit
		refusalView
		outcome
	}{fit, viewRefusal(fit.Refusal), o}), nil
}

func (s sandbox) drain(c *call) (reply, error) {
	var ask drain.Ask
	if err := c.decode(&ask); err != nil {
		return reply{}, err
	}
	var preview *whatif.Preview
	o, err := s.ask(c, func(cluster *whatif.Copy) (err error) {
		preview, err = cluster.Drain(ask)
		return err
	})
	return ok(struct {
		*whatif.Preview
		outcome
	}{preview, o}), err
}

func (s sandbox) loss(c *call) (reply, error) {
	var ask whatif.LossAsk
	if err := c.decodeOptional(&ask); err != nil {
		return reply{}, err
	}
	var loss *whatif.Loss
	o, err := s.ask(c, func(cluster *whatif.Copy) (err error) {
		loss, err = cluster.Loss(&ask)
		return err
	})
	return ok(struct {
		*whatif.Loss
		outcome
	}{loss, o}), err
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
	var growth *whatif.Growth
	o, err := s.ask(c, func(cluster *whatif.Copy) (err error) {
		growth, err = cluster.Growth(&kind.NodeDocument)
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return ok(struct {
		*whatif.Growth
		Unplaced []unplacedView `json:"unplaced"`
		outcome
	}{growth, views(growth.Unplaced, func(u whatif.Unplaced) unplacedView {
		return unplacedView{u.Request, u.Pending, viewRefusal(u.Refusal)}
	}), o}), nil
}

func (s sandbox) explain(c *call) (reply, error) {
	var e *whatif.Explanation
	var o outcome
	err := c.read(func(tx *ledger.Tx) error {
		// Only a request that waits is worth a copy.
		if e, o.Revision = nil, tx.Revision; tx.Queues.Waiter(c.param("id")) != nil {
			return nil
		}
		result, err := request.Get(tx, c.param("id"))
		if err == nil {
			e = whatif.Describe(&result)
		}
		return err
	})
	if err == nil && e == nil {
		o, err = s.ask(c, func(cluster *whatif.Copy) (err error) {
			e, err = cluster.Explain(c.param("id"))
			return err
		})
	}
	if err != nil {
		return reply{}, err
	}
	return ok(struct {
		*whatif.Explanation
		refusalView
		outcome
	}{e, viewRefusal(e.Refusal), o}), nil
}

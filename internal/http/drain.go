package http

import (
	"iter"
	"time"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

var drainRoutes = []route{
	{"POST /v1/nodes/{id}/cordon", admin, noBody, switchNode(drain.Cordon, true)},
	{"POST /v1/nodes/{id}/uncordon", admin, noBody, switchNode(drain.Cordon, false)},
	{"POST /v1/drains", admin, smallBody, startDrain},
	{"GET /v1/drains?limit&after&state", read, noBody, listDrains},
	{"GET /v1/drains/{id}", read, noBody, getDrain},
	{"DELETE /v1/drains/{id}?uncordon", admin, noBody, cancelDrain},
}

type drainSummary struct {
	ID       string            `json:"id"`
	State    ledger.DrainState `json:"state"`
	Nodes    []string          `json:"nodes"`
	Parallel int               `json:"parallel"`
	Started  time.Time         `json:"started_at"`
	Total    int               `json:"total"`
}

func summarizeDrain(d *ledger.Drain) drainSummary {
	return drainSummary{d.ID, d.State, d.Nodes, d.Parallel, d.Started, d.Total}
}

type drainView struct {
	drainSummary
	Remaining int `json:"remaining"`
	drain.Report
	Revision int64 `json:"revision"`
}

func viewDrain(tx *ledger.Tx, d *ledger.Drain) *drainView {
	report := drain.Survey(tx, d)
	return &drainView{summarizeDrain(d), report.Counts.Total(), *report, tx.Revision + int64(min(tx.Mark(), 1))}
}

func startDrain(c *call) (reply, error) {
	var ask drain.Ask
	if err := c.decode(&ask); err != nil {
		return reply{}, err
	}
	var view *drainView
	var created bool
	err := c.write(func(tx *ledger.Tx) (err error) {
		var d *ledger.Drain
		if d, created, err = drain.Start(tx, &ask); err == nil {
			view = viewDrain(tx, d)
		}
		return err
	})
	return stored(created, view), err
}

func listDrains(c *call) (reply, error) {
	state, err := c.state(string(ledger.Draining), string(ledger.Drained), string(ledger.Cancelled))
	if err != nil {
		return reply{}, err
	}
	items, p, err := list(c,
		func(tx *ledger.Tx, after string) (iter.Seq[*ledger.Drain], error) { return tx.Drains.After(after), nil },
		func(_ *ledger.Tx, d *ledger.Drain) (drainSummary, bool) {
			return summarizeDrain(d), matches(state, string(d.State))
		})
	return ok(struct {
		Drains []drainSummary `json:"drains"`
		page
	}{items, p}), err
}

func getDrain(c *call) (reply, error) {
	var view *drainView
	err := c.read(func(tx *ledger.Tx) error {
		d := tx.Drains.Get(c.param("id"))
		if d == nil {
			return problem.Missing("drain", c.param("id"))
		}
		view = viewDrain(tx, d)
		return nil
	})
	return ok(view), err
}

func cancelDrain(c *call) (reply, error) {
	uncordon, err := c.flag("uncordon")
	if err != nil {
		return reply{}, err
	}
	var view *drainView
	err = c.write(func(tx *ledger.Tx) error {
		d, err := drain.Cancel(tx, c.param("id"), uncordon)
		if err == nil {
			view = viewDrain(tx, d)
		}
		return err
	})
	return ok(view), err
}

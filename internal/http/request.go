package http

import (
	"cmp"
	"context"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/format/body"
)

var requestRoutes = []route{
	{"POST /v1/requests", write, smallBody, submit},
	{"POST /v1/requests/batch", write, largeBody, submitBatch},
	{"GET /v1/requests?limit&after&state&queue", read, noBody, listRequests},
	{"GET /v1/requests/{id}?wait&tasks", read, noBody, getRequest},
	{"PATCH /v1/requests/{id}", write, smallBody, amendRequest},
	{"DELETE /v1/requests/{id}", write, noBody, releaseRequest},
	{"POST /v1/requests/{id}/renew", write, smallBody, renewHold},
	{"POST /v1/requests/{id}/confirm", write, noBody, confirmHold},
}

const (
	maxBatchTasks = 100_000
	maxWait       = 5 * time.Minute
)

// result runs a command on one request, and answers with the request as it then stands.
func (c *call) result(command func(*ledger.Tx) (request.Result, error)) (reply, error) {
	var result request.Result
	var now time.Time
	err := c.write(func(tx *ledger.Tx) (err error) {
		result, err = command(tx)
		now = tx.Now
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return stored(result.Created, viewResult(&result, now)), nil
}

func submit(c *call) (reply, error) {
	var ask request.Ask
	if err := c.unmarshal(&ask, body.Strict); err != nil {
		return reply{}, err
	}
	return c.result(func(tx *ledger.Tx) (request.Result, error) { return request.Submit(tx, &ask) })
}

// batchItem has a result or an error.
type batchItem struct {
	Result *resultView  `json:",embed"`
	ID     string       `json:"id,omitempty"`
	Error  *problemView `json:"error,omitzero"`
}

func submitBatch(c *call) (reply, error) {
	var b struct {
		Requests []jsontext.Value `json:"requests" validate:"required,max=10000"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	items, all := make([]batchItem, len(b.Requests)), make([]request.Ask, len(b.Requests))
	var asks []*request.Ask
	var at []int
	tasks := 0
	for i, text := range b.Requests {
		if err := body.Decode(text, &all[i], body.Strict); err != nil {
			items[i] = batchItem{ID: all[i].ID, Error: c.server.describe(c.Request, err)}
		} else if asks, at = append(asks, &all[i]), append(at, i); all[i].Tasks() <= request.MaxCount {
			tasks += max(all[i].Tasks(), 0)
		}
	}
	if tasks > maxBatchTasks {
		return reply{}, problem.At(problem.Invalid, "requests", "too_many", "ask for %d tasks in all; the limit is %d", tasks, maxBatchTasks)
	}
	var results []request.Result
	var errs []error
	var now time.Time
	err := c.write(func(tx *ledger.Tx) error {
		results, errs = request.SubmitAll(tx, asks)
		now = tx.Now
		return nil
	})
	if err != nil {
		return reply{}, err
	}
	for n, i := range at {
		if errs[n] != nil {
			items[i] = batchItem{ID: asks[n].ID, Error: c.server.describe(c.Request, errs[n])}
		} else {
			items[i] = batchItem{ID: results[n].ID, Result: viewResult(&results[n], now)}
		}
	}
	return ok(struct {
		Results []batchItem `json:"results"`
	}{items}), nil
}

// getRequest can wait until nothing is pending, or until a number of tasks have been placed.
func getRequest(c *call) (reply, error) {
	enough, errTasks := c.number("tasks", math.MaxInt32, 1, math.MaxInt32)
	wait, errWait := c.wait()
	if err := cmp.Or(errTasks, errWait); err != nil {
		return reply{}, err
	}
	waiting, cancel := context.WithTimeout(c.Context(), wait)
	defer cancel()
	if wait > 0 {
		defer context.AfterFunc(c.server.Stopping, cancel)()
	}
	id := c.param("id")
	var result request.Result
	var now time.Time
	err := c.cluster.Await(c.Context(), waiting.Done(), id, func(tx *ledger.Tx, last bool) (done bool, err error) {
		if r := tx.Requests.Get(id); wait > 0 && !last && r != nil && r.Pending > 0 && int64(r.Placed) < enough {
			return false, nil
		}
		result, err = request.Get(tx, id)
		now = tx.Now
		return true, err
	})
	if err != nil {
		return reply{}, err
	}
	return ok(viewResult(&result, now)), nil
}

// wait reads how long a call may wait: a duration such as 30s, or a number of seconds.
func (c *call) wait() (time.Duration, error) {
	text := cmp.Or(c.query.Get("wait"), "0")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 || wait > maxWait {
		return 0, problem.At(problem.Invalid, "wait", "out_of_range", "must be a duration such as 30s, up to %s", maxWait)
	}
	return wait, nil
}

func listRequests(c *call) (reply, error) {
	state, err := c.state("waiting", "placed", string(ledger.Finished), string(ledger.Expired))
	if err != nil {
		return reply{}, err
	}
	queue := c.query.Get("queue")
	items, p, err := list(c,
		func(tx *ledger.Tx, after string) (iter.Seq[*ledger.Request], error) {
			if queue != "" {
				leaf, err := tx.Config.Leaf(queue)
				if err != nil {
					return nil, problem.Beneath("queue", err)
				}
				queue = leaf.Name
			}
			if state == "waiting" {
				return tx.Waiting.After(ledger.All, after), nil
			}
			return tx.Requests.After(after), nil
		},
		func(_ *ledger.Tx, r *ledger.Request) (*ledger.Request, bool) {
			return r, (state == r.State() || state == "" && r.Ending == "") && matches(queue, r.Queue)
		})
	return ok(struct {
		Requests []requestView `json:"requests"`
		page
	}{views(items, viewRequest), p}), err
}

func amendRequest(c *call) (reply, error) {
	var amendment request.Amendment
	if err := c.decode(&amendment); err != nil {
		return reply{}, err
	}
	return c.result(func(tx *ledger.Tx) (request.Result, error) { return request.Amend(tx, c.param("id"), &amendment) })
}

func releaseRequest(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return request.Release(tx, c.param("id")) })
}

func renewHold(c *call) (reply, error) {
	var b struct {
		TTL *int32 `json:"ttl_seconds"`
	}
	if err := c.decodeOptional(&b); err != nil {
		return reply{}, err
	}
	return c.result(func(tx *ledger.Tx) (request.Result, error) { return request.Renew(tx, c.param("id"), b.TTL) })
}

func confirmHold(c *call) (reply, error) {
	return c.result(func(tx *ledger.Tx) (request.Result, error) { return request.Confirm(tx, c.param("id")) })
}

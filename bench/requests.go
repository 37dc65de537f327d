package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
)

// The usual fleet holds 160,000 small tasks.
const (
	fleetSize = 5000
	slots     = fleetSize * 32
	waiters   = 100_000
	queues    = 100
)

var plain = []measure{
	{name: "plain/1", title: "single requests, 1 client", run: workload{node: uniformNode, request: smallTask}.singles(1), against: []string{"zookeeper/create-1"}},
	{name: "plain/64", title: "single requests, 64 clients", run: workload{node: uniformNode, request: smallTask}.singles(64), against: []string{"floor/pgbench", "yunikorn/64"}},
	{name: "plain/batch", title: "batches of 1,000, 3 clients", run: workload{node: uniformNode, request: smallTask}.batches, against: []string{"yunikorn/best"}},
	{name: "plain/mixed-64", title: "nodes that all differ, requests of many shapes", run: workload{node: mixedNode, request: mixedTask}.singles(64), against: []string{"plain/64"}},
	{name: "plain/mixed-batch", title: "the same in batches", run: workload{node: mixedNode, request: mixedTask}.batches, against: []string{"plain/batch"}},
}

var shared = []measure{
	{name: "shared/churn", title: "calls that release and place in turn, none waiting", run: workload{node: uniformNode, request: smallTask}.churn(slots / 2), against: []string{"plain/64"}},
	{name: "shared/waiters", title: "the same on a full fleet with 100,000 waiting", run: workload{node: uniformNode, request: waitingTask}.churn(slots + waiters), against: []string{"plain/64", "shared/churn"}},
	{name: "shared/gang", title: "releasing and placing beside a waiting gang of 5,000", run: workload{node: uniformNode, request: smallTask}.churn(slots/2, wideGang), against: []string{"plain/64", "shared/churn"}},
	{name: "shared/queues", title: "single requests over 100 queues with quotas", run: workload{manyQueues(), uniformNode, queuedTask}.singles(64), against: []string{"plain/64"}},
	{name: "shared/queues-waiters", title: "100,000 waiting in those queues", run: workload{manyQueues(), uniformNode, queuedTask}.churn(slots + waiters), against: []string{"plain/64"}},
	{name: "shared/constraints", title: "four constraints and an anti-affinity each", run: workload{node: mixedNode, request: constrainedTask}.singles(64), against: []string{"plain/64"}},
	{name: "shared/spread", title: "the spread policy, on nodes that all differ", run: workload{`{"policy":"spread"}`, mixedNode, mixedTask}.singles(64), against: []string{"plain/64"}},
}

// workload makes the i-th node and request, the same in every run.
type workload struct {
	config        string
	node, request func(i int) string
}

func uniformNode(i int) string {
	return fmt.Sprintf(`{"id":"n%d","resources":{"cpus":32,"mem":131072}}`, i)
}

func smallTask(i int) string {
	return `{"id":"r` + strconv.Itoa(i) + `","resources":{"cpus":1,"mem":2048}}`
}

func seeded(i int) *rand.Rand { return rand.New(rand.NewPCG(uint64(i), 7)) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func mixedNode(i int) string {
	r := seeded(i)
	return fmt.Sprintf(`{"id":"n%d","rack":"r%d","zone":"z%d","attributes":{"model":"%s","generation":%d},"resources":{"cpus":%d.%d,"mem":%d,"disk":%d,"gpus":%d}}`,
		i, i/40, i%3, pick(r, "T4", "V100M16", "V100M32", "A10", "P100"), r.IntN(4), 32+r.IntN(96), r.IntN(10), 131072+r.IntN(400_000), 500_000+r.IntN(500_000), pick(r, 0, 0, 4, 8))
}

func mixedSize(r *rand.Rand) string {
	return fmt.Sprintf(`{"cpus":%d.%d,"mem":%d,"disk":%d,"gpus":%s}`,
		r.IntN(3), 1+r.IntN(9), 256+r.IntN(8000), r.IntN(5000), pick(r, "0", "0", "0", "0", "0", "0", "0", "0", "0", "0", "0", "0", "0", "0", "0.1", "0.25", "0.5"))
}

func mixedTask(i int) string {
	return fmt.Sprintf(`{"id":"r%d","resources":%s}`, i, mixedSize(seeded(-i)))
}

func waitingTask(i int) string {
	return fmt.Sprintf(`{"id":"r%d","resources":{"cpus":1,"mem":%d}}`, i, 1024+seeded(i).IntN(1000))
}

// wideGang needs most of the memory of every node, so it waits, and earmarks room on half of them.
const wideGang = `{"id":"gang","gang":true,"count":5000,"resources":{"mem":102400}}`

func manyQueues() string {
	return string(list("queues", 0, queues, func(i int) string {
		return fmt.Sprintf(`{"name":"root.t%d.q%d","weight":%d,"guaranteed":{"cpus":800},"maximum":{"cpus":4000}}`, i/10, i, 1+i%3)
	}))
}

func queuedTask(i int) string {
	r := seeded(i)
	q := r.IntN(queues)
	return fmt.Sprintf(`{"id":"r%d","queue":"root.t%d.q%d","resources":{"cpus":1,"mem":%d}}`, i, q/10, q, 1024+r.IntN(1000))
}

func constrainedTask(i int) string {
	r := seeded(-i)
	return fmt.Sprintf(`{"id":"r%d","resources":%s,"tags":["app%[3]d"],"affinity":[{"tag":"app%[3]d","max":0}],`+
		`"constraints":[["model","LIKE","%s"],["generation","UNLIKE","%d.000"],["@hostname","UNIQUE"],["@zone","GROUP_BY","3"]]}`,
		i, mixedSize(r), i/20, pick(r, "T4|A10", "V100.*", "P100|V100M16", "A10|P100|T4"), r.IntN(4))
}

// serve starts Berth with the workload's config and n of its nodes.
func (w workload) serve(l *lab, n int) (*server, error) {
	s, err := l.serve()
	if err == nil && w.config != "" {
		_, err = s.call(http.MethodPut, "/v1/config", []byte(w.config))
	}
	if err == nil {
		_, err = s.fill("/v1/nodes", "nodes", n, w.node)
	}
	return s, err
}

// submit counts only what is placed.
func (w workload) submit(c *conn, i int) (int, error) {
	answer, err := c.call(http.MethodPost, "/v1/requests", []byte(w.request(i)))
	return placed(answer), err
}

func (w workload) singles(clients int) func(*lab) (result, error) {
	return func(l *lab) (result, error) {
		s, err := w.serve(l, fleetSize)
		if err != nil {
			return result{}, err
		}
		r, err := s.drive(l.duration, clients, slots, w.submit)
		r.note = s.peak()
		return r, err
	}
}

func (w workload) batches(l *lab) (result, error) {
	s, err := w.serve(l, fleetSize)
	if err != nil {
		return result{}, err
	}
	bodies := make([][]byte, slots/batchSize)
	for i := range bodies {
		bodies[i] = list("requests", i*batchSize, (i+1)*batchSize, w.request)
	}
	r, err := s.drive(l.duration, 3, len(bodies), func(c *conn, i int) (int, error) {
		answer, err := c.call(http.MethodPost, "/v1/requests/batch", bodies[i])
		return placed(answer), err
	})
	r.note = s.peak()
	return r, err
}

// turnOver releases the oldest of live requests on even steps, and submits a new one on odd ones.
func (w workload) turnOver(live int) func(c *conn, i int) (int, error) {
	return func(c *conn, i int) (_ int, err error) {
		if i%2 == 0 {
			_, err = c.call(http.MethodDelete, "/v1/requests/r"+strconv.Itoa(i/2), nil)
		} else {
			_, err = w.submit(c, live+i/2)
		}
		return 1, err
	}
}

// churn counts calls. On a full fleet each release places a waiter, and each submission is explained and queued.
func (w workload) churn(live int, beside ...string) func(*lab) (result, error) {
	return func(l *lab) (result, error) {
		s, err := w.serve(l, fleetSize)
		if err != nil {
			return result{}, err
		}
		if tasks, err := s.fill("/v1/requests/batch", "requests", live, w.request); err != nil || tasks != min(live, slots) {
			return result{}, fmt.Errorf("%d tasks were placed at the start: %w", tasks, err)
		}
		if _, err := s.fill("/v1/requests/batch", "requests", len(beside), func(i int) string { return beside[i] }); err != nil {
			return result{}, err
		}
		r, err := s.drive(l.duration, 64, 2*live, w.turnOver(live))
		r.note = s.peak()
		return r, err
	}
}

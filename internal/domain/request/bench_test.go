package request_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/pprof"
	"strconv"
	"strings"
	"testing"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

const fleetSize = 5000

func largeFleet(b *testing.B, config string) *cluster {
	c := newCluster(b)
	c.addNodes(fleetSize, func(i int) string {
		return fmt.Sprintf(`"rack":"r%d","zone":"z%d","attributes":{"model":"m%d"},"resources":{"cpus":16,"mem":65536}`, i/40, i%3, i%10)
	})
	if err := c.configure(config); err != nil {
		b.Fatal(err)
	}
	return c
}

// queues declares q0 to q99 beneath root.all.
func queues(parent, each string) string {
	list := []string{`{"name":"all"` + parent + `}`}
	for i := range 100 {
		list = append(list, fmt.Sprintf(`{"name":"all.q%d"%s}`, i, each))
	}
	return `{"queues":[` + strings.Join(list, ",") + `]}`
}

// load describes the waiters of a benchmark.
type load struct {
	name, config string
	sizes        int
	terms        func(ask *request.Ask, i int)
	stuck        bool // the waiters never start, and plain work churns past them
}

func (l *load) ask(rng *rand.Rand, i int) *request.Ask {
	cpus, mem := 4000, 16384
	if l.sizes > 1 {
		size := rand.New(rand.NewPCG(uint64(rng.IntN(l.sizes)), 0))
		cpus, mem = 1000+size.IntN(6000), 4096+size.IntN(24576)
	}
	ask := &request.Ask{Shape: request.Shape{Resources: resource.Quantities{
		"cpus": resource.Quantity(resource.Amount(cpus).String()), "mem": resource.Quantity(strconv.Itoa(mem)),
	}}}
	if l.config != "{}" {
		ask.Queue = "root.all.q" + strconv.Itoa(i%100)
	}
	if l.terms != nil {
		l.terms(ask, i)
	}
	return ask
}

func loads() []load {
	host := func(i int) string { return "n" + strconv.Itoa(i%fleetSize) }
	return []load{
		{name: "1 shape", config: "{}"},
		{name: "1000 sizes", config: "{}", sizes: 1000},
		{name: "20000 sizes", config: "{}", sizes: 20000},
		{name: "100 queues", config: queues("", "")},
		{name: "100 queues of 1000 sizes", config: queues("", ""), sizes: 1000},
		{name: "100 queues at their maximums", config: queues("", `,"maximum":{"cpus":"1%"}`)},
		{name: "100 queues of 1000 sizes with maximums", config: queues("", `,"maximum":{"cpus":"0.9%"}`), sizes: 1000},
		{name: "100 queues beneath one maximum", config: queues(`,"maximum":{"cpus":"80%"}`, "")},
		{name: "pinned", config: "{}", terms: func(ask *request.Ask, i int) { ask.Node = host(i) }},
		{name: "required host", config: "{}", terms: func(ask *request.Ask, i int) { ask.Constraints = [][]string{{"@hostname", "IS", host(i)}} }},
		{name: "unmet constraint", config: "{}", sizes: 20000, stuck: true, terms: func(ask *request.Ask, i int) {
			ask.Constraints = [][]string{{"model", "LIKE", "gone" + strconv.Itoa(i%20)}}
		}},
	}
}

func (c *cluster) enqueue(asks ...*request.Ask) {
	c.must(func(tx *ledger.Tx) error { return request.Enqueue(tx, asks...) })
}

// fill makes the fleet full, and then the line as long as wanted.
func (l *load) fill(c *cluster, rng *rand.Rand, waiters int) {
	plain := *l
	plain.terms = nil
	for n := 0; c.Queues.Waiting() < 5; n++ {
		c.enqueue(plain.ask(rng, n))
	}
	for n := 0; c.Queues.Waiting() < waiters; {
		asks := make([]*request.Ask, min(10_000, waiters-c.Queues.Waiting()))
		for i := range asks {
			asks[i], n = l.ask(rng, n), n+1
		}
		c.enqueue(asks...)
	}
}

// BenchmarkChurn releases a task of a full fleet and submits a request, with few and with many waiting.
func BenchmarkChurn(b *testing.B) {
	for _, l := range loads() {
		for _, waiters := range []int{10, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", l.name, waiters), func(b *testing.B) {
				c, rng, n := largeFleet(b, l.config), rand.New(rand.NewPCG(1, 2)), 0
				successor := l
				if l.stuck {
					successor.terms = nil
				}
				l.fill(c, rng, waiters)
				churn := func() {
					id := "n" + strconv.Itoa(rng.IntN(fleetSize))
					if task := c.TasksByNode.First(id); task != nil {
						c.releaseTask(task.ID)
					}
					for ; c.Queues.Waiting() < waiters; n++ {
						c.enqueue(successor.ask(rng, n))
					}
				}
				for range 2000 {
					churn()
				}
				// The label lets a profile leave the setup out.
				pprof.Do(b.Context(), pprof.Labels("case", b.Name()), func(context.Context) {
					for b.Loop() {
						churn()
					}
				})
			})
		}
	}
}

// BenchmarkLargeCalls times single calls that place or preempt at the limit of one request.
func BenchmarkLargeCalls(b *testing.B) {
	const small, full = `"count":10000,"resources":{"cpus":4,"mem":1024}`, `{"count":10000,"resources":{"cpus":4}}`
	var members []string
	wishes := &ledger.Locality{Relax: true, Counted: true}
	for i := range 1000 {
		members = append(members, fmt.Sprintf(`{"name":"m%d","count":10,"resources":{"cpus":4,"mem":%d}}`, i, 1+i))
		if wishes.Hosts = append(wishes.Hosts, ledger.Wish{Name: "n" + strconv.Itoa(i*5), Count: 3}); i < 125 {
			wishes.Racks = append(wishes.Racks, ledger.Wish{Name: "r" + strconv.Itoa(i), Count: 80})
		}
	}
	for _, call := range []struct {
		name, ask, maximum string
		wishes             *ledger.Locality
		full               bool
	}{
		{name: "gang", ask: small + `,"gang":true`},
		{name: "gang of 1000 members", ask: `"members":[` + strings.Join(members, ",") + `]`},
		{name: "gang that nearly fits", ask: `"count":5001,"resources":{"cpus":9},"gang":true`},
		{name: "unique", ask: small + `,"constraints":[["@hostname","UNIQUE"]]`},
		{name: "spread over hosts", ask: small + `,"constraints":[["@hostname","SPREAD"]]`},
		{name: "anti-affinity", ask: small + `,"tags":["t"],"affinity":[{"tag":"t","max":1}]`},
		{name: "shared region", ask: small + `,"shared":[{"name":"s","resources":{"mem":1}}]`},
		{name: "unique with a shared region", ask: small + `,"constraints":[["@hostname","UNIQUE"]],"shared":[{"name":"s","resources":{"mem":1}}]`},
		{name: "counted locality", ask: small, wishes: wishes},
		{name: "preempt", ask: small + `,"priority":1`, full: true},
		{name: "preempt for a gang", ask: small + `,"priority":1,"gang":true`, full: true},
		{name: "preempt for a unique gang", ask: `"count":5000,"resources":{"cpus":8},"priority":1,"gang":true,"constraints":[["@hostname","UNIQUE"]]`, full: true},
		{name: "preempt beneath a maximum", ask: small + `,"priority":1,"gang":true`, maximum: `"cpus":80000`, full: true},
		{name: "preempt in vain", ask: `"resources":{"cpus":17},"priority":1`, full: true},
	} {
		b.Run(call.name, func(b *testing.B) {
			c := largeFleet(b, `{"queues":[{"name":"root","preemption":true,"maximum":{`+call.maximum+`}}]}`)
			for call.full && c.Tasks.Len() < 4*fleetSize {
				c.submit(full)
			}
			ask := decode[request.Ask](b, `{"dry_run":true,%s}`, call.ask)
			ask.Wishes = call.wishes
			for b.Loop() {
				c.must(func(tx *ledger.Tx) error {
					result, err := request.Submit(tx, &ask)
					b.ReportMetric(float64(len(result.Tasks)+len(result.Victims)), "tasks")
					return err
				})
			}
		})
	}
}

// BenchmarkFleetChange times what must look at every waiter: a new node, and the wake after a restart.
func BenchmarkFleetChange(b *testing.B) {
	for _, l := range loads() {
		if l.sizes < 20000 && l.terms == nil {
			continue
		}
		b.Run(l.name, func(b *testing.B) {
			c, rng := largeFleet(b, l.config), rand.New(rand.NewPCG(1, 2))
			l.fill(c, rng, 100_000)
			b.Run("node", func(b *testing.B) {
				for b.Loop() {
					n := decode[inventory.NodeDocument](b, `{"id":"new%d","resources":{"cpus":16,"mem":65536}}`, c.Nodes.Len())
					c.must(func(tx *ledger.Tx) error { return inventory.PutNodes(tx, []inventory.NodeDocument{n}) })
				}
			})
			b.Run("restart", func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					loaded := ledger.New()
					for _, record := range c.records() {
						loaded.Load(record)
					}
					c.Ledger = loaded
					b.StartTimer()
					c.do(request.WakeAll)
				}
			})
		})
	}
}

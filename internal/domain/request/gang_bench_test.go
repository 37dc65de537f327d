package request_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
)

// steadily repeats some commands, with a tick each second as in the engine.
func steadily(b *testing.B, c *cluster, commands func()) {
	var ticked time.Duration
	for b.Loop() {
		if commands(); b.Elapsed()-ticked > time.Second {
			c.do(request.Retry)
			ticked = b.Elapsed()
		}
	}
}

// visit submits a request, and releases it again.
func (c *cluster) visit(resources string) {
	id := c.submit(`{"resources":{%s}}`, resources).ID
	c.must(func(tx *ledger.Tx) error { return request.Release(tx, id) })
}

// BenchmarkBesideAGang submits and releases a request while a gang waits for the last of its room.
func BenchmarkBesideAGang(b *testing.B) {
	for _, load := range []struct {
		name, config, gang, other string
		scraps, line              bool
	}{
		{name: "placed", other: `"mem":1`},
		{name: "held back", other: `"cpus":1`},
		{name: "with a line", other: `"mem":1`, line: true},
		{name: "with scraps that add up", other: `"cpus":1`, scraps: true},
		{name: "beneath a maximum", config: `"maximum":{"cpus":79999}`, other: `"cpus":1`},
		{name: "awaiting victims", config: `"preemption":true`, gang: `,"priority":1`, other: `"mem":1`},
	} {
		for _, size := range []int{100, 1000, 10000} {
			b.Run(load.name+"/"+strconv.Itoa(size), func(b *testing.B) {
				c := largeFleet(b, `{"queues":[{`+strings.TrimSuffix(`"name":"root",`+load.config, ",")+`}]}`)
				c.Hints.Paced = true
				first := c.submit(`{"count":10000,"resources":{"cpus":4}}`)
				c.submit(`{"count":9999,"resources":{"cpus":4}}`)
				for _, task := range first.Tasks[:size-10] {
					c.releaseTask(task.ID)
				}
				if load.scraps {
					c.addNodesFrom(fleetSize, 100, func(int) string { return `"resources":{"cpus":3}` })
				}
				c.submit(`{"count":%d,"gang":true,"resources":{"cpus":4}%s}`, size, load.gang)
				for i := 0; load.line && i < 200; i++ {
					c.submit(`{"resources":{"cpus":1,"mem":%d}}`, 1+i)
				}
				steadily(b, c, func() { c.visit(load.other) })
			})
		}
	}
}

// costlyGang steps over the nodes of all its earlier tasks for each, since its affinity could have let it onto them.
const costlyGang = `{"id":"costly","gang":true,"count":%d,"resources":{"cpus":1},"tags":["t"],
	"affinity":[{"any":[{"tag":"t","max":0},{"tag":"t","min":2}]},{"constraint":["model","UNLIKE","(x*){250}"]}]}`

// BenchmarkCostlyGang wakes a gang that was accepted before there were nodes.
func BenchmarkCostlyGang(b *testing.B) {
	for b.Loop() {
		c := newCluster(b)
		c.Hints.Paced = true
		c.submit(costlyGang, fleetSize)
		c.addNodes(fleetSize-1, func(int) string { return `"resources":{"cpus":2}` })
		c.visit(`"cpus":1`)
		b.ReportMetric(float64(c.Fleet.Effort), "looks")
	}
}

// members words a gang of n sizes.
func members(n int, each string) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf(`{"name":"m%d",%s}`, i, each)
	}
	return `"members":[` + strings.Join(list, ",") + `]`
}

// BenchmarkCostlyHunt looks for victims for a large gang, and for one whose members each go through the fleet.
func BenchmarkCostlyHunt(b *testing.B) {
	for name, ask := range map[string]string{
		"plain":        `"gang":true,"count":10000,"resources":{"cpus":4}`,
		"many members": members(1000, `"resources":{"cpus":16}`) + `,"constraints":[["zone","IS","z2"],["rack","LIKE","r[5-9].|r1.."]]`,
	} {
		b.Run(name, func(b *testing.B) {
			c := largeFleet(b, `{"queues":[{"name":"root","preemption":true}]}`)
			for range 2 {
				c.submit(`{"count":10000,"resources":{"cpus":4}}`)
			}
			for b.Loop() {
				before := c.Fleet.Effort
				b.ReportMetric(float64(len(c.submit(`{"dry_run":true,"priority":1,%s}`, ask).Victims)), "victims")
				b.ReportMetric(float64(c.Fleet.Effort-before), "looks")
			}
		})
	}
}

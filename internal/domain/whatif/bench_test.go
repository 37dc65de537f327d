package whatif_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/whatif"
)

var kinds = []ledger.Kind{
	{New: func() ledger.Record { return new(placement.Mix) }},
	{New: func() ledger.Record { return new(node.Node) }},
	{New: func() ledger.Record { return new(ledger.Request) }},
	{New: func() ledger.Record { return new(ledger.Task) }},
}

func size(cpus int) resource.Quantities {
	return resource.Quantities{"cpus": resource.Quantity(strconv.Itoa(cpus)), "mem": resource.Quantity(strconv.Itoa(cpus * 2048))}
}

func must(b testing.TB, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// fleet has nodes of 32 cpus in ten zones, with four tasks for each node in requests of four, of which every other
// is UNIQUE by hostname. One request for each 50 nodes waits for a node of 48 cpus.
func fleet(b testing.TB, nodes int, newID func() string) *ledger.Ledger {
	l := ledger.New()
	documents := make([]inventory.NodeDocument, nodes)
	for i := range documents {
		documents[i] = inventory.NodeDocument{ID: fmt.Sprintf("n%05d", i), Zone: strconv.Itoa(i % 10), Rack: strconv.Itoa(i / 40), Resources: size(32)}
	}
	must(b, inventory.PutNodes(l.Begin(time.Time{}, newID), documents))
	for i := range nodes + nodes/50 {
		ask := &request.Ask{ID: fmt.Sprint("r", i), Shape: request.Shape{Count: new(4), Resources: size(2 + 2*(i%4))}, Quiet: true}
		if i >= nodes {
			ask.Shape = request.Shape{Resources: resource.Quantities{"cpus": "48", "mem": "2048"}}
		} else if i%2 == 0 {
			ask.Constraints = [][]string{{"hostname", "UNIQUE"}}
		}
		_, err := request.Submit(l.Begin(time.Time{}, newID), ask)
		must(b, err)
	}
	return l
}

func Benchmark(b *testing.B) {
	for _, nodes := range []int{5000, 50_000} {
		b.Run(strconv.Itoa(nodes), func(b *testing.B) { benchmark(b, nodes) })
	}
}

func benchmark(b *testing.B, nodes int) {
	ids := 0
	newID := func() string { ids++; return strconv.Itoa(ids) }
	snapshot := fleet(b, nodes, newID).Begin(time.Time{}, newID).Snapshot(kinds)
	load := func() *whatif.Copy { return whatif.Load(snapshot, time.Time{}, newID) }
	b.Run("copy", func(b *testing.B) {
		for b.Loop() {
			load()
		}
	})
	zone, rack := drain.Ask{Selection: drain.Selection{Zone: "0"}}, drain.Ask{Selection: drain.Selection{Rack: "0"}}
	start := func(c *whatif.Copy, ask drain.Ask) error {
		tx := c.Begin(time.Time{}, newID)
		d, _, err := drain.Start(tx, &ask)
		drain.Survey(tx, d)
		drain.Settle(tx)
		return err
	}
	b.Run("release-while-blocked", func(b *testing.B) { releaseWhileBlocked(b, load(), newID) })
	for _, test := range []struct {
		name string
		run  func(*whatif.Copy) (any, error)
	}{
		{"fit", func(c *whatif.Copy) (any, error) {
			return c.Fit(&request.Ask{Shape: request.Shape{Resources: size(8)}}, whatif.MaxFit)
		}},
		{"preview-rack", func(c *whatif.Copy) (any, error) { return c.Drain(rack) }},
		{"preview-zone", func(c *whatif.Copy) (any, error) { return c.Drain(zone) }},
		{"loss", func(c *whatif.Copy) (any, error) { return c.Loss(&whatif.LossAsk{}) }},
		{"growth", func(c *whatif.Copy) (any, error) { return c.Growth(&inventory.NodeDocument{Resources: size(96)}) }},
		{"explain", func(c *whatif.Copy) (any, error) { return c.Explain(fmt.Sprint("r", nodes)) }},
		{"start-rack", func(c *whatif.Copy) (any, error) { return nil, start(c, rack) }},
		{"start-zone", func(c *whatif.Copy) (any, error) { return nil, start(c, zone) }},
	} {
		b.Run(test.name, func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				c := load()
				b.StartTimer()
				_, err := test.run(c)
				must(b, err)
			}
		})
	}
}

// releaseWhileBlocked times a placement and its release beside a drain whose moves are all ruled out by a constraint.
func releaseWhileBlocked(b *testing.B, c *whatif.Copy, newID func() string) {
	now := time.Time{}
	run := func(command func(*ledger.Tx) error) {
		now = now.Add(time.Millisecond)
		tx := c.Begin(now, newID)
		must(b, command(tx))
		drain.Settle(tx)
	}
	submit := func(ask request.Ask) {
		run(func(tx *ledger.Tx) error {
			ask.Resources = size(1)
			_, err := request.Submit(tx, &ask)
			return err
		})
	}
	run(func(tx *ledger.Tx) error {
		return inventory.PutNodes(tx, []inventory.NodeDocument{{ID: "last", Zone: "last", Resources: size(1000)}})
	})
	for range 1000 {
		submit(request.Ask{Constraints: [][]string{{"zone", "IS", "last"}}})
	}
	run(func(tx *ledger.Tx) error {
		_, _, err := drain.Start(tx, &drain.Ask{Selection: drain.Selection{Zone: "last"}})
		return err
	})
	for b.Loop() {
		id := "brief" + newID()
		submit(request.Ask{ID: id})
		run(func(tx *ledger.Tx) error { return request.Release(tx, id) })
	}
}

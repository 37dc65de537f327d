package request_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// Each waiter has a pattern of its own that counts as costly. They arrive before any node does.
func TestWakingLeavesWhatItHasNoTimeForToTheTicks(t *testing.T) {
	one := resource.Quantities{"cpus": "1"}
	for name, c := range map[string]struct {
		waiters int
		rows    func(i int) [][]string
		placed  int
	}{
		"many that match no node": {1500, func(i int) [][]string { return [][]string{{"model", "LIKE", fmt.Sprint(i, "(x*){250}")}} }, 1},
		"many that each match one": {3000, func(i int) [][]string {
			return [][]string{{"@hostname", "LIKE", fmt.Sprintf("n%d|%d(x*){250}", 399-i%40, i)}}
		}, 3001},
	} {
		l := ledger.New()
		l.Hints.Paced = true
		command := func(do func(*ledger.Tx) error) {
			tx := l.Begin(time.Time{}, nil)
			if err := do(tx); err != nil {
				t.Fatal(err)
			}
			request.Wake(tx)
		}
		for i := range c.waiters + 1 {
			ask := &request.Ask{ID: fmt.Sprint("r", i), Shape: request.Shape{Resources: one}, Quiet: true}
			if i < c.waiters {
				ask.Constraints = c.rows(i)
			}
			command(func(tx *ledger.Tx) error { _, err := request.Submit(tx, ask); return err })
		}
		nodes := make([]inventory.NodeDocument, 400)
		for i := range nodes {
			nodes[i] = inventory.NodeDocument{ID: fmt.Sprint("n", i), Resources: resource.Quantities{"cpus": "100"}}
		}
		command(func(tx *ledger.Tx) error { return inventory.PutNodes(tx, nodes) })
		if l.Tasks.Len() == c.placed {
			t.Fatalf("%s: one command served them all", name)
		}
		for ticks := 0; l.Hints.Backlog != nil; ticks++ {
			if ticks == 50 {
				t.Fatalf("%s: the backlog does not shrink", name)
			}
			command(func(tx *ledger.Tx) error { request.Retry(tx); return nil })
		}
		if l.Tasks.Len() != c.placed {
			t.Errorf("%s: %d tasks were placed, want %d", name, l.Tasks.Len(), c.placed)
		}
	}
}

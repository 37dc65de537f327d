package request_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
)

const someNodes = 1500

func racked(i int) string {
	return fmt.Sprintf(`"rack":"r%d","zone":"z%d","attributes":{"serial":"s%d"},"resources":{"cpus":%d,"mem":65536}`, i/40, i%3, i, 32+i%7)
}

// within fails the test if a command looks at more nodes than a few rounds of the fleet.
func (c *cluster) within(rounds int, command func()) {
	c.tb.Helper()
	before := c.Fleet.Effort
	if command(); c.Fleet.Effort-before > rounds*someNodes {
		c.tb.Errorf("it took %d looks at %d nodes", c.Fleet.Effort-before, someNodes)
	}
}

func TestALargeRequestGoesThroughTheFleetOnlyAFewTimes(t *testing.T) {
	members := make([]string, 1000)
	for i := range members {
		members[i] = fmt.Sprintf(`{"name":"m%d","resources":{"cpus":1,"mem":%d}}`, i, 1+i)
	}
	const last = `"constraints":[["serial","LIKE","s1499"]]`
	for name, c := range map[string]struct {
		ask    string
		placed int
	}{
		"a node each, evenly over zones": {`"count":1500,"resources":{"cpus":1},"constraints":[["zone","GROUP_BY","3"],["hostname","UNIQUE"]]`, 1500},
		"the same as a preference":       {`"count":1500,"resources":{"cpus":1},"constraints":[["zone","SPREAD"],["hostname","SPREAD"]]`, 1500},
		"spread, with one node to go to": {`"count":1500,"resources":{"mem":1},"policy":"spread",` + last, 1500},
		"a gang, with one node to go to": {`"members":[` + strings.Join(members, ",") + `],` + last, 0},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := newCluster(t)
			cluster.addNodes(someNodes, racked)
			cluster.within(30, func() {
				if got := cluster.submit("{%s}", c.ask).Placed; got != c.placed {
					t.Errorf("placed %d, want %d", got, c.placed)
				}
			})
		})
	}
}

func TestLargeRequestsTakeTurnsCheaplyAndEvenly(t *testing.T) {
	c := newCluster(t)
	if err := c.configure(`{"queues":[{"name":"a"},{"name":"b"}]}`); err != nil {
		t.Fatal(err)
	}
	c.addNodes(1, func(int) string { return `"resources":{"mem":1}` })
	for _, queue := range []string{"a", "b"} {
		c.submit(`{"id":%[1]q,"queue":%[1]q,"count":2000,"resources":{"cpus":1},"constraints":[["hostname","UNIQUE"]]}`, queue)
	}
	c.addNodes(someNodes, func(int) string { return `"resources":{"cpus":1}` })
	if a, b := c.Requests.Get("a").Placed, c.Requests.Get("b").Placed; a+b != someNodes || max(a-b, b-a) > 1+someNodes/200 {
		t.Errorf("the queues got %d and %d tasks, want %d within 1 %% each", a, b, someNodes/2)
	}
}

func TestWaitersForAbsentNodesCostNoSearchEach(t *testing.T) {
	c := newCluster(t)
	c.addNodes(someNodes, racked)
	for i := range 1000 {
		c.submit(`{"id":"w%d","resources":{"cpus":1},"constraints":[["serial","IS","s%d"]]}`, i, someNodes+i)
	}
	c.restart()
	if most := 250 * someNodes; c.Fleet.Effort > most {
		t.Errorf("a restart took %d looks, want at most %d", c.Fleet.Effort, most)
	}
	c.within(250, func() { c.addNodes(20, func(i int) string { return racked(someNodes + 980 + i) }) })
	if waiting := c.Queues.Waiting(); waiting != 980 {
		t.Errorf("%d wait, want 980", waiting)
	}
}

func TestABatchStopsAtItsWeight(t *testing.T) {
	c := newCluster(t)
	c.addNodes(1, racked)
	tags := make([]string, 32)
	for i := range tags {
		tags[i] = fmt.Sprintf(`"%0192d"`, i)
	}
	// Each task weighs 8 KiB, so each request 40 MiB.
	ask := decode[request.Ask](t, `{"count":5120,"resources":{"mem":1},"tags":[%s]}`, strings.Join(tags, ","))
	c.do(func(tx *ledger.Tx) {
		if _, errs := request.SubmitAll(tx, []*request.Ask{&ask, &ask, &ask}); errs[0] != nil || errs[1] != nil || errs[2] == nil {
			t.Errorf("got %v, want only the third left undecided", errs)
		}
	})
	if c.Tasks.Len() != 10240 {
		t.Errorf("%d tasks, want 10240", c.Tasks.Len())
	}
}

package request_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
)

func pacedCluster(t *testing.T, config string, nodes int, resources string) *cluster {
	c := newCluster(t)
	c.Hints.Paced = true
	if err := c.configure(config); err != nil {
		t.Fatal(err)
	}
	c.addNodes(nodes, func(i int) string { return fmt.Sprintf(`"zone":"z%d","resources":{%s}`, i%3, resources) })
	return c
}

func (c *cluster) effortOf(commands func()) int {
	before := c.Fleet.Effort
	commands()
	return c.Fleet.Effort - before
}

// quiesce ticks until nothing rests, which an idle cluster must come to.
func (c *cluster) quiesce() {
	c.tb.Helper()
	busy := func() bool {
		for search, d := range c.Hints.Debts {
			// Ticks hunt in vain for as long as a request waits.
			if !search.Hunt || d.Missed {
				return true
			}
		}
		return len(c.Hints.Earmarks) > 0 || c.Hints.Backlog != nil
	}
	for ticks := 0; busy(); ticks++ {
		if ticks == 1000 {
			c.tb.Fatal("an idle cluster goes on searching")
		}
		c.do(request.Retry)
	}
}

func (c *cluster) waitsFor(id string, code placement.Code) {
	c.tb.Helper()
	result, err := request.Get(c.begin(), id)
	if err != nil || result.Refusal == nil || !slices.ContainsFunc(result.Refusal.Reasons, func(r placement.Reason) bool { return r.Code == code }) {
		c.tb.Fatalf("%s: got %+v and %v, want the reason %s", id, result.Refusal, err, code)
	}
}

// oneTrial is more than the effort of placing 1,200 tasks and undoing that, and less than of doing so twice.
const oneTrial = 200_000

func TestCommandsBesideALargeGangDoNotTryItAgain(t *testing.T) {
	for name, terms := range map[string]string{
		"equal tasks": `"gang":true,"count":1200,"resources":{"cpus":4}`,
		"two sizes":   `"members":[{"name":"a","count":200,"resources":{"cpus":4,"mem":2}},{"name":"b","count":1000,"resources":{"cpus":4}}]`,
		"over zones":  `"gang":true,"count":1200,"resources":{"cpus":4},"constraints":[["zone","GROUP_BY","3"]]`,
	} {
		t.Run(name, func(t *testing.T) {
			// Each node has a cpu to spare, so the gang fits in sum all along.
			c := pacedCluster(t, `{"queues":[{"name":"root","maximum":{"cpus":9000}}]}`, 300, `"cpus":17,"mem":64`)
			old := c.submit(`{"count":30,"resources":{"cpus":4},"policy":"spread"}`).Tasks
			c.submit(`{"id":"gang",%s}`, terms)
			c.submit(`{"id":"young","resources":{"cpus":4}}`)
			effort := c.effortOf(func() {
				for _, task := range old[1:] {
					c.visit(`"mem":1`)
					c.releaseTask(task.ID)
				}
			})
			if effort > oneTrial {
				t.Errorf("the commands took %d looks", effort)
			}
			c.waitsFor("young", placement.Earmarked)
			if c.releaseTask(old[0].ID); c.Requests.Get("gang").Pending > 0 {
				t.Error("the gang did not start with the release that completed its room")
			}
		})
	}
}

func TestAGangThatIsNotTheHeadStartsAfterItsRest(t *testing.T) {
	c := pacedCluster(t, "{}", 300, `"cpus":17,"mem":64`)
	c.submit(`{"count":300,"resources":{"mem":64}}`)
	old := c.submit(`{"count":3,"resources":{"cpus":4},"policy":"spread"}`).Tasks
	c.submit(`{"id":"head","resources":{"mem":1}}`)
	c.submit(`{"id":"gang","gang":true,"count":1200,"resources":{"cpus":4}}`)
	effort := c.effortOf(func() {
		for _, task := range old {
			c.releaseTask(task.ID)
		}
	})
	if effort > oneTrial {
		t.Errorf("the releases took %d looks", effort)
	}
	c.waitsFor("gang", request.Deferred)
	if c.do(request.Retry); c.Requests.Get("gang").Pending > 0 {
		t.Error("the gang still waits after a tick")
	}
}

func TestAGangThatProvesTooCostlyStandsAside(t *testing.T) {
	const aLittleOverTheLimit = 25_000_000
	c := pacedCluster(t, "{}", 0, "")
	c.submit(costlyGang, 2000)
	effort := c.effortOf(func() {
		c.addNodes(2000, func(int) string { return `"resources":{"cpus":2}` })
		for range 5 {
			c.visit(`"cpus":1`)
			c.waitsFor("costly", request.TooCostly)
			c.do(request.Retry)
		}
	})
	if effort > aLittleOverTheLimit {
		t.Errorf("it took %d looks", effort)
	}
	if c.submit(`{"count":3900,"resources":{"cpus":1}}`).Pending > 0 {
		t.Error("the gang holds others back")
	}
	c.quiesce()
	c.must(func(tx *ledger.Tx) error {
		result, err := request.Amend(tx, "costly", &request.Amendment{Count: new(10)})
		if len(result.Tasks) != 10 {
			t.Errorf("a smaller gang got %d tasks, want 10", len(result.Tasks))
		}
		return err
	})
}

func TestAHuntThatIsTooCostlyNamesNoVictims(t *testing.T) {
	const aLittleOverTheLimit = 26_000_000
	c := pacedCluster(t, `{"queues":[{"name":"root","preemption":true}]}`, 1500, `"cpus":1`)
	c.submit(`{"count":1500,"resources":{"cpus":1}}`)
	// Each member steps anew over the nodes of two zones, for a pattern that counts as costly.
	const ask = `{"id":%q,"priority":1,%s,"constraints":[["zone","LIKE","z0|y(x*){250}"]]}`
	effort := c.effortOf(func() {
		c.submit(ask, "large", members(500, `"resources":{"cpus":1}`))
		for range 5 {
			c.do(request.Retry)
		}
	})
	if c.waitsFor("large", request.TooCostly); effort > aLittleOverTheLimit || c.Victims.First(ledger.All) != nil {
		t.Errorf("it took %d looks, and named %v", effort, c.Victims.First(ledger.All))
	}
	if victims := c.submit(ask, "small", members(5, `"resources":{"cpus":1}`)).Victims; len(victims) != 5 {
		t.Errorf("a small gang got %d victims, want 5", len(victims))
	}
}

func TestVictimsAreSparedOnceTheHuntHasRested(t *testing.T) {
	c := pacedCluster(t, `{"queues":[{"name":"root","preemption":true}]}`, 300, `"cpus":4`)
	// Each node has a task that is safe, whose release spares a victim.
	safe := c.submit(`{"count":300,"priority":1,"resources":{"cpus":1},"constraints":[["hostname","UNIQUE"]]}`).Tasks
	c.submit(`{"count":900,"resources":{"cpus":1}}`)
	c.submit(`{"id":"gang","priority":1,"gang":true,"count":900,"resources":{"cpus":1}}`)
	effort := c.effortOf(func() {
		for _, task := range safe[:20] {
			c.releaseTask(task.ID)
		}
	})
	if effort > 3*oneTrial {
		t.Errorf("the releases took %d looks", effort)
	}
	c.quiesce()
	victims := slices.Collect(c.Victims.Of(ledger.All))
	if len(victims) != 880 {
		t.Errorf("%d victims, want 880", len(victims))
	}
	for _, task := range victims {
		c.releaseTask(task.ID)
	}
	if c.Requests.Get("gang").Pending > 0 {
		t.Error("the gang did not start with the release of its last victim")
	}
}

// A gang of equal tasks has the same seats whether its earmark was mended or drawn afresh.
func TestAMendedEarmarkHasTheSeatsOfAFreshOne(t *testing.T) {
	mended := 0
	for seed := range uint64(15) {
		rng := rand.New(rand.NewPCG(seed, 0))
		c := pacedCluster(t, "{}", 40, `"cpus":9,"gpus":2`)
		c.submit(`{"count":60,"resources":{"cpus":3,"gpus":0.5},"policy":"spread"}`)
		terms := []string{`"count":78`, `"count":70,"shared":[{"name":"s","resources":{"cpus":1}}]`, `"count":52,"constraints":[["zone","UNLIKE","z1"]]`}[seed%3]
		c.submit(`{"id":"gang","gang":true,"resources":{"cpus":4,"gpus":1},%s}`, terms)
		for step := 0; step < 150 && c.Requests.Get("gang").Pending > 0; step++ {
			switch tasks, n := slices.Collect(c.Tasks.After("")), rng.IntN(100); {
			case n < 35 && len(tasks) > 0:
				c.releaseTask(tasks[rng.IntN(len(tasks))].ID)
			case n < 40:
				c.addNodesFrom(rng.IntN(42), 1, func(i int) string {
					return fmt.Sprintf(`"zone":"z%d","resources":{"cpus":%d,"gpus":2}`, i%3, 8+rng.IntN(3))
				})
			case n < 42:
				c.do(request.Retry)
			default:
				c.submit(`{"resources":{"cpus":%d},"priority":%d,"wait":false,"dry_run":%t}`, 1+rng.IntN(3), rng.IntN(4)/3, rng.IntN(4) == 0)
			}
			if r := c.Requests.Get("gang"); r.Pending > 0 {
				got, want := request.Earmarks(c.begin(), r)
				if got != nil && want != nil && got.Mended {
					if mended++; !maps.EqualFunc(got.Seats, want.Seats, slices.Equal) || !slices.Equal(got.Lacking, want.Lacking) {
						t.Fatalf("seed %d, step %d: the seats are %v, want %v", seed, step, got.Seats, want.Seats)
					}
				}
			}
		}
		c.quiesce()
	}
	if mended < 500 {
		t.Errorf("only %d earmarks were mended", mended)
	}
}

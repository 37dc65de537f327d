package request_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
)

var (
	runs  = flag.Int("runs", 1000, "how many random histories to check")
	first = flag.Int("seed", 0, "the seed of the first history")
)

func TestRandomHistoriesKeepTheRules(t *testing.T) {
	seen := map[string]int{}
	for seed := *first; seed < *first+*runs; seed++ {
		h := newHistory(t, seed, seen)
		for range 30 {
			before := slices.Collect(h.Tasks.After(""))
			h.step()
			h.check(before)
		}
	}
	t.Log(seen)
	for _, event := range []string{"held on a node", "held beneath a maximum", "never", "promise kept", "victim needed", "woken"} {
		if *runs >= 1000 && seen[event] == 0 {
			t.Errorf("no history came to %q", event)
		}
	}
}

// Rests may put off any search, but once they are over all is as it should be.
func TestRandomHistoriesKeepTheRulesAfterRests(t *testing.T) {
	for seed := *first; seed < *first+*runs/2; seed++ {
		h := newHistory(t, seed, map[string]int{})
		h.features |= 1 << 9 // gangs
		for range 8 {
			for range 5 {
				h.Hints.Paced = true
				request.Tire(h.Ledger)
				h.step()
			}
			h.note("rest")
			h.quiesce()
			h.check(slices.Collect(h.Tasks.After("")))
		}
	}
}

// A tick bars the waiters that other tasks keep from every node. Whatever could let one in must rouse it.
func TestRandomHistoriesKeepTheRulesWithBarredWaiters(t *testing.T) {
	barred := 0
	for seed := *first; seed < *first+*runs/4; seed++ {
		h := newHistory(t, seed, map[string]int{})
		h.features |= 1<<15 | 1<<16 // constraints and affinities
		for range 30 {
			before := slices.Collect(h.Tasks.After(""))
			h.step()
			h.check(before)
			h.note("tick")
			h.do(request.Retry)
			for r := range h.Waiting.Of(ledger.All) {
				if h.Queues.Waiter(r.ID).Barred() {
					barred++
				}
			}
		}
	}
	if barred < *runs {
		t.Errorf("waiters were barred only %d times", barred)
	}
}

func newHistory(t *testing.T, seed int, seen map[string]int) *history {
	h := &history{cluster: newCluster(t), rng: rand.New(rand.NewPCG(uint64(seed), 0)), seed: seed, seen: seen}
	// Each history leans on a few features, so that they meet often.
	h.features = h.rng.Uint64() & h.rng.Uint64()
	h.reconfigure()
	for range 2 + h.rng.IntN(3) {
		h.putNode()
	}
	return h
}

type history struct {
	*cluster
	rng      *rand.Rand
	seed     int
	features uint64
	log      []string
	seen     map[string]int
}

func (h *history) failf(format string, args ...any) {
	h.tb.Helper()
	var state []string
	for _, record := range h.records()[1+h.Nodes.Len():] {
		if r, ok := record.(*ledger.Request); !ok || r.Pending > 0 {
			text, _ := json.Marshal(record)
			state = append(state, string(text))
		}
	}
	h.tb.Fatalf("-seed %d: %s\n%s\nstate:\n%s", h.seed, fmt.Sprintf(format, args...), strings.Join(h.log, "\n"), strings.Join(state, "\n"))
}

func (h *history) note(format string, args ...any) {
	h.log = append(h.log, fmt.Sprintf(format, args...))
}

func pick[T any](h *history, choices ...T) (choice T) {
	if len(choices) > 0 {
		choice = choices[h.rng.IntN(len(choices))]
	}
	return choice
}

// maybe returns one of some fields, half of the time, if the history has the feature with this number.
func (h *history) maybe(feature int, fields ...string) string {
	if h.features>>feature&1 == 0 || h.rng.IntN(2) == 0 {
		return ""
	}
	return "," + pick(h, fields...)
}

func (h *history) nodeID() string { return pick(h, "n0", "n1", "n2", "n3") }

func (h *history) putNode() {
	text := fmt.Sprintf(`{"id":%q,"rack":%q,"zone":%q,"attributes":{"model":%q},"ports":"1-3","resources":{"cpus":%d,"mem":%d,"disk":4,"gpus":%d}%s%s%s}`,
		h.nodeID(), pick(h, "r0", "r1"), pick(h, "a", "b"), pick(h, "x", "y"), pick(h, 4, 6, 8), pick(h, 4, 8), pick(h, 0, 2, 2),
		pick(h, "", `,"mounts":[{"root":"/a","size":2},{"root":"/b","size":4}]`), h.maybe(0, `"partition":"p"`), h.maybe(1, `"state":"cordoned"`, `"state":"down"`))
	h.attempt("node "+text, func(tx *ledger.Tx) error {
		return inventory.PutNodes(tx, []inventory.NodeDocument{decode[inventory.NodeDocument](h.tb, "%s", text)})
	})
}

func (h *history) reconfigure() {
	queue := func(name string) string {
		return fmt.Sprintf(`{"name":%q,"weight":%d%s%s}`, name, pick(h, 1, 1, 3),
			pick(h, "", "", h.maybe(2, `"maximum":{"cpus":6}`, `"maximum":{"mem":"50%"}`), h.maybe(3, `"maximum":{"cpus":4,"gpus":1}`, `"maximum":{"cpus":8}`)),
			h.maybe(4, `"guaranteed":{"cpus":2}`, `"guaranteed":{"*":"30%"}`))
	}
	text := fmt.Sprintf(`{"partitions":[{"name":"p","exclusive":%t}],"queues":[{"name":"root","preemption":%t},%s,%s,%s,%s]}`,
		h.rng.IntN(3) == 0, h.seed%2 == 0 && h.rng.IntN(8) > 0, queue("default"), queue("t"), queue("t.a"), queue("t.b"))
	h.note("config %s: %v", text, h.configure(text))
}

func (h *history) shape() string {
	volumes := []string{`"volumes":[{"path":"d","size":2}]`, `"volumes":[{"path":"d","type":"MOUNT","size":1}]`}
	for volume := range h.Volumes.After("") {
		if volume.State == ledger.Kept {
			volumes = append(volumes, fmt.Sprintf(`"volumes":[{"id":%q}]`, volume.ID))
		}
	}
	return fmt.Sprintf(`"count":%d,"resources":{"cpus":%d,"mem":%d%s}`, pick(h, 1, 1, 1, 2, 3), pick(h, 1, 1, 2, 3, 4, 7), pick(h, 0, 1, 1, 2, 5), h.maybe(5, `"gpus":0.5`, `"gpus":1`, `"gpus":2`)) +
		h.maybe(6, `"ports":[{"name":"p"}]`, `"ports":[{"name":"p","port":1}]`) + h.maybe(7, volumes...) + h.maybe(8, `"shared":[{"name":"s","resources":{"mem":1}}]`)
}

func (h *history) ask() string {
	text := h.shape() + h.maybe(9, `"gang":true`)
	if h.maybe(10, "") != "" {
		text = fmt.Sprintf(`"members":[{"name":"a",%s},{"name":"b",%s}]`, h.shape(), h.shape())
	}
	return fmt.Sprintf(`{"id":"r%d",%s`, len(h.log), text) + pick(h, "", `,"queue":"t.a"`, `,"queue":"t.b"`) + pick(h, "", "", `,"priority":1`, `,"priority":2`) +
		h.maybe(0, `"label_expression":"p"`) + h.maybe(11, `"opportunistic":true`) + h.maybe(12, `"ttl_seconds":20`) +
		h.maybe(13, `"wait":false`, `"dry_run":true`) + h.maybe(14, `"policy":"spread"`) +
		h.maybe(15, `"constraints":[["model","IS","x"]]`, `"constraints":[["model","LIKE","y|z"]]`, `"constraints":[["@hostname","UNIQUE"]]`,
			`"constraints":[["@zone","MAX_PER","2"]]`, `"constraints":[["@zone","SPREAD"]]`) +
		h.maybe(16, `"tags":["t"]`) + h.maybe(16, `"affinity":[{"tag":"t","max":0}]`, `"affinity":[{"tag":"t","min":1,"scope":"rack"}]`) +
		h.maybe(17, `"node":"n1"`, `"node":"n0"`, `"locality":{"hosts":["n0"]}`, `"locality":{"hosts":["n2"],"racks":["r0"],"relax":false}`) + "}"
}

// attempt runs a command, and checks that an error changes nothing.
func (h *history) attempt(name string, command func(*ledger.Tx) error) {
	before := h.records()
	err := h.write(command)
	if h.note("%s: %v", name, err); err != nil && !slices.Equal(before, h.records()) {
		h.failf("an error changed the records")
	}
}

func (h *history) submitOne() {
	text := h.ask()
	ask := decode[request.Ask](h.tb, "%s", text)
	h.attempt(text, func(tx *ledger.Tx) error {
		before := h.records()
		result, err := request.Submit(tx, &ask)
		// Submit promises this itself, without the engine's undo.
		if (ask.DryRun || err == nil && !result.Created && len(tx.Changes()) == 0) && !slices.Equal(before, h.records()) {
			h.failf("%s changed the records", text)
		}
		return err
	})
}

func (h *history) step() {
	task, r, volume := pick(h, slices.Collect(h.Tasks.After(""))...), pick(h, slices.Collect(h.Requests.After(""))...), pick(h, slices.Collect(h.Volumes.After(""))...)
	switch n := h.rng.IntN(100); {
	case n < 20 && task != nil:
		h.attempt("release "+task.ID, func(tx *ledger.Tx) error { return request.ReleaseTask(tx, task.ID) })
	case n < 28 && r != nil:
		h.attempt("release "+r.ID, func(tx *ledger.Tx) error { return request.Release(tx, r.ID) })
	case n < 35 && r != nil:
		text := pick(h, `{"pending":0}`, `{"pending":2}`, `{"count":3}`, `{"priority":3}`, `{"priority":-1}`, `{"resources":{"cpus":1}}`, `{"resources":{"cpus":5}}`)
		h.attempt("amend "+r.ID+text, func(tx *ledger.Tx) error {
			_, err := request.Amend(tx, r.ID, decode[*request.Amendment](h.tb, "%s", text))
			return err
		})
	case n < 39:
		h.putNode()
	case n < 40:
		id, remove := h.nodeID(), pick(h, inventory.DeleteNode, func(tx *ledger.Tx, id string) error {
			_, err := inventory.WriteOff(tx, id)
			return err
		})
		h.attempt("remove "+id, func(tx *ledger.Tx) error { return remove(tx, id) })
	case n < 42:
		h.reconfigure()
	case n < 44:
		h.note("restart")
		h.restart()
	case n < 49:
		h.note("tick")
		h.advance(10 * time.Second)
		h.do(request.Retry)
	case n < 52 && volume != nil:
		h.attempt("wipe "+volume.ID, func(tx *ledger.Tx) error {
			if _, err := inventory.DeleteVolume(tx, volume.ID); err != nil {
				return err
			}
			return inventory.Wiped(tx, volume.ID)
		})
	case n < 58 && h.Promising.First(ledger.All) != nil:
		h.releaseVictims(pick(h, slices.Collect(h.Promising.Of(ledger.All))...))
	default:
		h.submitOne()
	}
}

func (h *history) releaseVictims(r *ledger.Request) {
	h.attempt("release the victims of "+r.ID, func(tx *ledger.Tx) error {
		for _, victim := range slices.Collect(tx.TasksByVictor.Of(r.ID)) {
			if err := request.ReleaseTask(tx, victim.ID); err != nil {
				return err
			}
		}
		return nil
	})
	if h.seen["promise kept"]++; h.Requests.Get(r.ID).Placed < r.Placed+len(r.Promises) {
		h.failf("%s was promised %v, and did not get it", r.ID, r.Promises)
	}
}

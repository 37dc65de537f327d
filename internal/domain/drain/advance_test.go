package drain_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

const nodes = 8

// history runs random commands as the engine would.
type history struct {
	*ledger.Ledger
	*rand.Rand
	now time.Time
	ids int
}

func (h *history) run(command func(*ledger.Tx) error) *ledger.Tx {
	tx := h.Begin(h.now, func() string { h.ids++; return strconv.Itoa(h.ids) })
	if command(tx) != nil {
		tx.Undo(0)
	} else {
		drain.Settle(tx)
	}
	return tx
}

func (h *history) report(tx *ledger.Tx, id string, state node.State) error {
	return inventory.PutNodes(tx, []inventory.NodeDocument{{ID: id, Zone: strconv.Itoa(int(id[1]) % 3), State: state, Resources: resource.Quantities{"cpus": "6"}}})
}

func (h *history) step(tx *ledger.Tx) error {
	id, tasks, drains := fmt.Sprint("n", h.IntN(nodes)), slices.Collect(tx.Tasks.After("")), slices.Collect(tx.Drains.After(""))
	switch roll := h.IntN(20); {
	case roll < 4:
		rules := [][][]string{nil, {{"hostname", "UNIQUE"}}, {{"zone", "UNIQUE"}}}[h.IntN(3)]
		shape := request.Shape{Count: new(1 + h.IntN(4)), Resources: resource.Quantities{"cpus": resource.Quantity(strconv.Itoa(1 + h.IntN(3)))}}
		_, err := request.Submit(tx, &request.Ask{Shape: shape, Constraints: rules, Wait: new(h.IntN(4) == 0)})
		return err
	case roll < 6:
		_, _, err := drain.Start(tx, &drain.Ask{Selection: drain.Selection{Nodes: []string{id}}})
		return err
	case roll < 7 && len(drains) > 0:
		_, err := drain.Cancel(tx, drains[h.IntN(len(drains))].ID, h.IntN(2) == 0)
		return err
	case roll < 11:
		return drain.Cordon(tx, id, false)
	case roll < 12:
		return h.report(tx, id, "")
	case roll < 13 && h.IntN(3) == 0:
		_ = h.report(tx, id, node.Down) // a description of a node that is down cannot be refused
		_, err := inventory.WriteOff(tx, id)
		return err
	case roll < 17 && len(tasks) > 0:
		return request.ReleaseTask(tx, tasks[h.IntN(len(tasks))].ID)
	}
	if i := slices.IndexFunc(tasks, func(t *ledger.Task) bool { return t.Line().ReplacedBy != "" }); i >= 0 {
		return request.ReleaseTask(tx, tasks[i].ID)
	}
	return nil
}

func (h *history) check() error {
	moving, held := map[string]int{}, map[[3]string]bool{}
	for task := range h.Tasks.After("") {
		line, n := task.Line(), h.Nodes.Get(task.Node)
		if line.ReplacedBy != "" {
			if moving[task.Request]++; moving[task.Request] > 1 || h.Tasks.Get(line.ReplacedBy) == nil {
				return fmt.Errorf("%s moves out of turn, or has lost its replacement", task.ID)
			}
			continue
		}
		if n.Drain != "" && h.Moving(task.Request) == 0 && request.Obstacle(h.Begin(h.now, nil), task) == nil {
			return fmt.Errorf("%s has its turn and room, but has not moved", task.ID)
		}
		for _, rule := range h.Requests.Get(task.Request).Rules {
			place := [3]string{task.Request, rule.Field(), map[string]string{"@hostname": n.ID, "zone": n.Location.Zone}[rule.Field()]}
			if held[place] {
				return fmt.Errorf("%s breaks %s", task.ID, rule)
			}
			held[place] = true
		}
	}
	for d := range h.Drains.After("") {
		if left := drain.Remaining(h.Ledger, d).Counts.Total(); (left > 0) != (d.State == ledger.Draining) {
			return fmt.Errorf("the drain %s is %s with %d tasks left", d.ID, d.State, left)
		}
	}
	return nil
}

func TestNoMoveIsOutOfTurnOrForgotten(t *testing.T) {
	replacements := 0
	for seed := range uint64(150) {
		h := &history{Ledger: ledger.New(), Rand: rand.New(rand.NewPCG(seed, 0))}
		for i := range nodes {
			h.run(func(tx *ledger.Tx) error { return h.report(tx, fmt.Sprint("n", i), "") })
		}
		for step := range 200 {
			for _, change := range h.run(h.step).Changes() {
				if task, ok := change.New.(*ledger.Task); ok && change.Old == nil && task.Succession != nil {
					replacements++
				}
			}
			for drain.Pending(h.Ledger) {
				h.now = h.now.Add(drain.SweepEvery)
				h.run(func(*ledger.Tx) error { return nil })
			}
			if err := h.check(); err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
		}
	}
	if replacements < 1000 {
		t.Fatalf("only %d replacements were made", replacements)
	}
}

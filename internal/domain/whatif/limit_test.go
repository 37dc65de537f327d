package whatif_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/whatif"
)

func TestAnAnswerThatRanOutOfTimeSaysSoAndPromisesNothing(t *testing.T) {
	const nodes = 200
	ids := 0
	newID := func() string { ids++; return strconv.Itoa(ids) }
	snapshot := fleet(t, nodes, newID).Begin(time.Time{}, newID).Snapshot(kinds)
	// Each reports whether its answer is the whole one.
	for name, ask := range map[string]func(*whatif.Copy) (bool, error){
		"fit": func(c *whatif.Copy) (bool, error) {
			fit, err := c.Fit(&request.Ask{Shape: request.Shape{Resources: size(1)}}, whatif.MaxFit)
			return fit.Refusal != nil, err
		},
		"drain": func(c *whatif.Copy) (bool, error) {
			preview, err := c.Drain(drain.Ask{Selection: drain.Selection{Zone: "0"}})
			return preview.Drainable, err
		},
		"loss": func(c *whatif.Copy) (bool, error) {
			loss, err := c.Loss(&whatif.LossAsk{})
			return loss.Survives, err
		},
		"growth": func(c *whatif.Copy) (bool, error) {
			growth, err := c.Growth(&inventory.NodeDocument{Resources: size(96)})
			return growth.Nodes == 2, err
		},
		"explanation": func(c *whatif.Copy) (bool, error) {
			e, err := c.Explain("r" + strconv.Itoa(nodes))
			return len(e.Remedies) > 0, err
		},
	} {
		for _, expired := range []bool{false, true} {
			c := whatif.Load(snapshot, time.Time{}, newID)
			c.Expired = func() bool { return expired }
			if whole, err := ask(c); err != nil || whole == expired || c.Truncated != expired {
				t.Errorf("%s, expired %t: whole %t, truncated %t, error %v", name, expired, whole, c.Truncated, err)
			}
		}
	}
}

package yarn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestAllocateIsRefusedPastTheLimitOfTaskDetails(t *testing.T) {
	c := &cluster{t, apitest.Start(t, testdb.SQLite(t), apitest.Options{}), "c"}
	c.node("n", "/r", 20_000)
	// A tag is carried twice, once after the application's id, so a container has about 6.7 KiB.
	a, tags := c.app(strings.Repeat("a", 100)), make([]string, 16)
	for i := range tags {
		tags[i] = fmt.Sprintf(`"%0100d"`, i)
	}
	tagged := func(priority, count int) string {
		return ask("*", count, fmt.Sprintf(`"priority":%d,"allocationTags":[%s]`, priority, strings.Join(tags, ",")))
	}
	a.send(nil, tagged(1, 5000), tagged(2, 5000), tagged(3, 1)).Refused(422, "ask[2]", "too_costly")
	same(t, "tasks after the refusal", c.tasks(), 0)
	same(t, "containers of a smaller call", len(a.allocate(tagged(1, 1), tagged(2, 1), tagged(3, 1)).Allocated), 3)
}

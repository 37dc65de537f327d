package whatif_test

import (
	"fmt"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestFitStopsAtTheLimitOfTaskDetails(t *testing.T) {
	c := &cluster{Server: apitest.Start(t, testdb.SQLite(t), apitest.Options{})}
	c.add("n", 10_000, "")
	tags := make([]string, 32) // 8 KiB a task, so 8,192 tasks are 64 MiB
	for i := range tags {
		tags[i] = fmt.Sprintf("%0192d", i)
	}
	got := apitest.As[fit](c.post("/v1/what-if/fit", map[string]any{"resources": map[string]int{"cpus": 1}, "tags": tags}))
	if !got.Truncated || got.Fits < 8192 || got.Fits >= 10_000 {
		t.Errorf("got %+v, want it cut short soon after 8,192 of the 10,000 that fit", got)
	}
}

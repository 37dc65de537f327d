package pod_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/format/dcos"
)

// This is not a test through HTTP, since writing and checking so large an answer is slow.
func TestACycleStopsAtAbout64MiBOfOperations(t *testing.T) {
	const pods, env = 100, 256 << 10 // a launch has it three times, so 85 are 64 MiB
	tx := install(1, "")
	must(pod.Put(tx, "big", must(dcos.Parse(fmt.Appendf(nil,
		`{"name":"big","pods":{"node":{"count":%d,"tasks":{"server":{"goal":"RUNNING","cmd":"x","env":{"X":%q},"cpus":1,"memory":32,`+
			`"health-check":{"cmd":"x","interval":1,"grace-period":1,"max-consecutive-failures":1,"delay":0,"timeout":1},`+
			`"readiness-check":{"cmd":"x","interval":1,"delay":0,"timeout":1}}}}}}`, pods, strings.Repeat("x", env))))))
	cycle := func(agent int) (placed int, unplaced []pod.Unplaced) {
		text := strings.ReplaceAll(string(written(agent, 1, 1000)), "db-role", "big-role")
		round := must(pod.Cycle(tx, "big", "", decode([]byte(text))))
		return len(round.Verdicts[0].Plans), round.Unplaced
	}
	placed, unplaced := cycle(0)
	if placed < 75 || placed > 86 || placed+len(unplaced) != pods {
		t.Fatalf("placed %d and left %d, want nearly 85 and the rest", placed, len(unplaced))
	}
	for _, u := range unplaced {
		if code := u.Refusal.Reasons[0].Code; code != pod.CycleFull {
			t.Fatalf("%s is refused as %s", u.Pod, code)
		}
	}
	if next, left := cycle(1); next != len(unplaced) || len(left) > 0 {
		t.Errorf("the next cycle placed %d and left %d, want %d and none", next, len(left), len(unplaced))
	}
}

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
	const pods, command = 300, 256 << 10 // 256 launches are 64 MiB
	tx := install(1, "")
	must(pod.Put(tx, "big", must(dcos.Parse(fmt.Appendf(nil,
		`{"name":"big","pods":{"node":{"count":%d,"tasks":{"server":{"goal":"RUNNING","cmd":%q,"cpus":1,"memory":32}}}}}`, pods, strings.Repeat("x", command))))))
	cycle := func(agent int) (placed int, unplaced []pod.Unplaced) {
		text := strings.ReplaceAll(string(written(agent, 1, 1000)), "db-role", "big-role")
		round := must(pod.Cycle(tx, "big", "", decode([]byte(text))))
		return len(round.Verdicts[0].Plans), round.Unplaced
	}
	placed, unplaced := cycle(0)
	if placed < 230 || placed > 256 || placed+len(unplaced) != pods {
		t.Fatalf("placed %d and left %d, want nearly 256 and the rest", placed, len(unplaced))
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

package simulate

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// openb returns the public trace, with every row so many times.
func openb(tb testing.TB, times int) (nodes, tasks string) {
	read := func(name string) string {
		text, err := os.ReadFile("../../../../shared/data/openb/" + name)
		if err != nil {
			tb.Skip("the openb trace is not beside the checkout")
		}
		header, rows, _ := strings.Cut(string(text), "\n")
		var copies strings.Builder
		for row := range strings.Lines(rows) {
			for i := range times {
				fmt.Fprintf(&copies, "c%d-%s", i, row)
			}
		}
		return header + "\n" + copies.String()
	}
	return read("openb_node_list_all_node.csv"), read("openb_pod_list_default.csv")
}

func TestOpenbAsItIs(t *testing.T) {
	nodes, tasks := openb(t, 1)
	report := mustRun(t, nodes, tasks, Options{Mode: Fill, Policies: []string{"pack"}})
	if got := report.Capacity.String(); got != "125514 cpus, 6212 gpus, 612028416 mem" || report.Nodes != 1523 || report.Tasks != 8152 {
		t.Errorf("it read %d tasks, and %d nodes with %s", report.Tasks, report.Nodes, got)
	}
	steps := report.Outcomes[0].steps
	if gpus := fmt.Sprintf("%.1f", steps[len(steps)-1].at/100*6212); report.Resource != "gpus" || gpus != "6086.8" {
		t.Errorf("the trace asks for %s %s", gpus, report.Resource)
	}
}

func BenchmarkOpenb(b *testing.B) {
	for _, times := range []int{1, 10} {
		for _, mode := range []string{ByTime, Fill} {
			for _, policy := range []string{"pack", "spread"} {
				b.Run(fmt.Sprintf("x%d/%s/%s", times, mode, policy), func(b *testing.B) {
					nodes, tasks := openb(b, times)
					for b.Loop() {
						mustRun(b, nodes, tasks, Options{Mode: mode, Policies: []string{policy}})
					}
				})
			}
		}
	}
}

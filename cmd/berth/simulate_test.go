package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/format/simulate"
	"github.com/berth/berth/internal/testdb"
)

const (
	exampleFleet = "../../examples/fleet/nodes.csv"
	exampleTrace = "../../examples/fleet/tasks.csv"
)

func TestSimulateAsThePageShows(t *testing.T) {
	sh, plot := shell{t: t, url: "http://127.0.0.1:0"}, filepath.Join(t.TempDir(), "plot.svg")
	line := "simulate --nodes " + exampleFleet + " --tasks " + exampleTrace
	table := sh.do(0, line+" --plot "+plot)
	if page, err := os.ReadFile("../../docs/simulate.md"); err != nil || !strings.Contains(string(page), table) {
		t.Errorf("docs/simulate.md does not show\n%s%v", table, err)
	}
	if svg, err := os.ReadFile(plot); err != nil || !strings.Contains(string(svg), "tasks.csv on nodes.csv") {
		t.Errorf("the plot is %.200q: %v", svg, err)
	}
	for _, flags := range []string{"--mode both", "--policies pack,best", "--policies pack,pack", "--speedup 0", "--until -1s"} {
		sh.do(exitUsage, line+" "+flags, strings.Fields(flags)[0])
	}
	sh.do(exitRefused, line+" --resource disk", "cpus, gpus, mem")
	sh.stdin = "queue: []"
	sh.do(exitRefused, line+" --config -", "the config's queue: is not a known field")
}

// tracedTask is a row of a generated trace. Its times are in seconds.
type tracedTask struct {
	arrival, duration, cpus int
	gpus                    float64
}

func TestSimulateAgreesWithAServer(t *testing.T) {
	random, trace := rand.New(rand.NewPCG(1, 1)), "arrival,duration,cpus,gpus\n"
	var tasks []tracedTask
	for i := range 100 {
		task := tracedTask{i, 20 + random.IntN(100), 2 << random.IntN(5), []float64{0, 0.3, 0.5, 1, 1, 2, 4, 8}[random.IntN(8)]}
		tasks, trace = append(tasks, task), trace+fmt.Sprintf("%d,%d,%d,%v\n", task.arrival, task.duration, task.cpus, task.gpus)
	}
	for _, mode := range []string{simulate.ByTime, simulate.Fill} {
		sh := shell{t: t, url: "http://127.0.0.1:0", stdin: trace}
		var report simulate.Report
		if err := json.Unmarshal([]byte(sh.do(0, "simulate -o json --tasks - --nodes "+exampleFleet+" --mode "+mode)), &report); err != nil {
			t.Fatal(err)
		}
		var seen []string
		for _, o := range report.Outcomes {
			got := fmt.Sprintf("placed %d on %d nodes, gpus %.3f, wait %.3f", o.Placed, o.Nodes, o.Allocated["gpus"], value(o.Waits).Mean)
			if want := replayOnServer(t, tasks, string(o.Policy), mode == simulate.ByTime); got != want {
				t.Errorf("%s, %s: the simulation has %s, and the server %s", mode, o.Policy, got, want)
			}
			seen = append(seen, got)
		}
		if len(seen) != 2 || seen[0] == seen[1] {
			t.Errorf("%s: the trace does not tell the policies apart: %q", mode, seen)
		}
	}
}

// replayOnServer submits and releases tasks over HTTP, and learns from the list of tasks when each started.
func replayOnServer(t *testing.T, tasks []tracedTask, policy string, timed bool) string {
	const fleetGPUs = 60
	s, sh := serve(t, testdb.SQLite(t))
	s.Put("/v1/config", fmt.Sprintf(`{"policy":%q}`, policy)).OK()
	sh.do(0, "import nodes "+exampleFleet)
	api, err := client.New(s.URL, s.Token)
	if err != nil {
		t.Fatal(err)
	}
	var now, last, peak, waited int
	var gpus, gpuSeconds float64
	started, ends := map[int]bool{}, map[int][]string{}
	look := func() {
		reply, err := api.ListTasksWithResponse(t.Context(), &client.ListTasksParams{Limit: new(1000)})
		if err != nil {
			t.Fatal(err)
		}
		nodes := map[string]bool{}
		for i, task := range tasks {
			at := slices.IndexFunc(reply.JSON200.Tasks, func(live client.Task) bool { return *live.Request == fmt.Sprint(i) })
			if at < 0 {
				continue
			}
			if nodes[reply.JSON200.Tasks[at].Node] = true; !started[i] {
				started[i], waited = true, waited+now-task.arrival
				gpus, gpuSeconds = gpus+task.gpus, gpuSeconds+task.gpus*float64(task.duration)
				ends[now+task.duration], last = append(ends[now+task.duration], fmt.Sprint(i)), max(last, now+task.duration)
			}
		}
		peak = max(peak, len(nodes))
	}
	for ; now < len(tasks) || timed && now <= last; now++ {
		for i := 0; timed && i < len(ends[now]); i++ {
			s.Delete("/v1/requests/" + ends[now][i]).OK()
			look()
		}
		if now < len(tasks) {
			s.Post("/v1/requests", fmt.Sprintf(`{"id":"%d","wait":%v,"resources":{"cpus":%d,"gpus":%v}}`, now, timed, tasks[now].cpus, tasks[now].gpus)).OK()
			look()
		}
	}
	if timed {
		gpus = gpuSeconds / float64(last)
	}
	return fmt.Sprintf("placed %d on %d nodes, gpus %.3f, wait %.3f", len(started), peak, math.Round(1e5*gpus/fleetGPUs)/1000, float64(waited)/float64(len(started)))
}

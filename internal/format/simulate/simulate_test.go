package simulate

import (
	"context"
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/format/nodelist"
)

func run(ctx context.Context, nodes, tasks string, options Options) (*Report, error) {
	list, err := nodelist.Read([]byte(nodes), nodelist.Options{})
	if err != nil {
		return nil, err
	}
	trace, err := ReadTrace([]byte(tasks), "")
	if err != nil {
		return nil, err
	}
	if options.Policies == nil {
		options.Policies = []string{"pack"}
	}
	return Run(ctx, list, trace, options)
}

func mustRun(tb testing.TB, nodes, tasks string, options Options) *Report {
	tb.Helper()
	report, err := run(tb.Context(), nodes, tasks, options)
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

const (
	oneNode = "id,cpus,state\nn1,4,\nn2,4,down\n"
	// b waits from 10 to 100, and runs to 150. c never fits.
	threeTasks = "id,arrival,duration,cpus\nb,1010,50,2\na,1000,100,4\nc,1020,1,5\n"
	asInThree  = `"placed":2,"unplaced":1,"peak_nodes":1,"allocated_percent":{"cpus":83.333},"span_seconds":150,"wait_seconds":{"mean":45,"p50":0,"p90":90,"p99":90,"max":90}`
)

func TestOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		nodes, tasks string
		options      Options
		want         string
	}{
		"by time":                             {oneNode, threeTasks, Options{}, asInThree},
		"dates and spans":                     {oneNode, "Arrival;Duration;CPU\n2026-01-31 08:00:00;1m40s;4\n2026-01-31T09:00:10+01:00;50;2\n2026/1/31 8:01;0,5;5", Options{}, asInThree},
		"openb's times":                       {oneNode, "cpu_milli,creation_time,deletion_time,scheduled_time\n4000,0,130,30\n2000,10,60,\n5000,20,20,20", Options{}, asInThree},
		"seconds that could be days":          {oneNode, "Arrival (seconds),duration,cpus\n46010,50,2\n46000,100,4\n46020,1,5", Options{}, asInThree},
		"spans that could not":                {oneNode, "arrival,duration,cpus\n12h10s,50,2\n12h,100,4\n12h20s,1,5", Options{}, asInThree},
		"fill keeps the file's order":         {oneNode, threeTasks, Options{Mode: Fill}, `"placed":1,"unplaced":2,"peak_nodes":1,"allocated_percent":{"cpus":50}}`},
		"speedup":                             {oneNode, threeTasks, Options{Speedup: 10}, `"max":99}`},
		"until":                               {oneNode, threeTasks, Options{Until: 15 * time.Second}, `"placed":1,"unplaced":1,"peak_nodes":1,"allocated_percent":{"cpus":100},"span_seconds":15,`},
		"a departure comes before an arrival": {oneNode, "arrival,duration,cpus,priority\n0,10,4,0\n5,1,4,0\n10,7,4,9", Options{}, `"max":5}`},
		"priority":                            {oneNode, "arrival,duration,cpus,priority\n0,10,4,0\n5,1,4,0\n9,7,4,9", Options{}, `"max":12}`},
		"no duration is for ever":             {oneNode, "arrival,duration,cpus\n0,,4\n5,1,4", Options{}, `"placed":1,"unplaced":1,`},
		"a gang is whole":                     {oneNode, "cpus,count,gang\n1,5,yes\n1,5,no", Options{}, `"placed":4,"unplaced":6,`},
		"shares":                              {"id,gpus\nn1,2", "num_gpu,gpu_milli\n1,600\n1,600\n1,600\n2,1000\n1,400", Options{}, `"placed":3,"unplaced":2,"peak_nodes":1,"allocated_percent":{"gpus":80}`},
		"models are not patterns":             {"id,gpus,model\nn1,1,T4\nn2,4,V100", "gpus,gpu_spec\n1,T.\n1,P100|T4\n1,T4", Options{}, `"placed":1,"unplaced":2,`},
		"partitions":                          {"id,cpus,partition\nn1,1,\nn2,4,big", "cpus,partition\n3,\n2,big", Options{}, `"allocated_percent":{"cpus":40}`},
		"queues":                              {oneNode, "cpus,count,queue\n1,4,small", Options{Config: []byte("queues: [{name: small, maximum: {cpus: 3}}]")}, `"placed":3,"unplaced":1,`},
	} {
		got, err := json.Marshal(mustRun(t, c.nodes, c.tasks, c.options).Outcomes[0])
		if err != nil || !strings.Contains(string(got), c.want) {
			t.Errorf("%s: got %s, want %s: %v", name, got, c.want, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for tasks, want := range map[string]string{
		"cpus\n":                                          "no tasks",
		"id,cpus\na,1\nb,lots":                            `the trace's line 3, column "cpus": "lots" is not a number`,
		"cpus,Queue\n1,nowhere":                           `the trace's line 2, column "Queue"`,
		"cpus,count\n1,1.5":                               `line 2, column "count": "1.5" is not a whole number`,
		"cpus,gang\n1,maybe":                              "not true or false",
		"cpus,arrival\n1,":                                `column "arrival": is empty`,
		"cpus,arrival\n1,01.02.2026":                      "year first",
		"cpus,arrival\n1,46035.333":                       "a spreadsheet's day number",
		"cpus,duration\n1,-5":                             `column "duration"`,
		"cpus,arrival,end\n1,5,4":                         "before the task's start",
		"cpus,num_gpu,gpu_milli\n1,2,500":                 "neither whole devices nor a share",
		"gpus\n1":                                         "no ready node has",
		"cpus,count\n" + strings.Repeat("1,10000\n", 101): "more than 1000000 tasks",
	} {
		if _, err := run(t.Context(), oneNode, tasks, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %s", tasks, err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := run(ctx, oneNode, threeTasks, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted run gives %v", err)
	}
}

func TestWhatIsNotSimulatedIsSaid(t *testing.T) {
	report := mustRun(t, oneNode, "arrival,duration,cpus,queue,priority\n0,10,4,a,0\n1,1,4,a,9", Options{Config: []byte(`{"queues":[{"name":"a","preemption":true}]}`)})
	if len(report.Notes) != 1 || report.Outcomes[0].Waits.Max != 9 {
		t.Errorf("%q, %+v", report.Notes, report.Outcomes[0].Waits)
	}
	trace, err := ReadTrace([]byte("arrival,cpus,QoS\n0,1,LS\n"), "")
	if err != nil || len(trace.Notes) != 1 || !strings.Contains(trace.Notes[0], `"QoS"`) {
		t.Errorf("%+v, %v", trace, err)
	}
}

func TestThePlotIsWellFormed(t *testing.T) {
	const title = `<script>"a" & b</script>`
	for _, tasks := range []string{threeTasks, "cpus\n9", "arrival,duration,cpus\n0,0,1"} {
		text := mustRun(t, oneNode, tasks, Options{Policies: []string{"pack", "spread"}}).SVG(title)
		var svg struct {
			Texts []string   `xml:"text"`
			Lines []struct{} `xml:"polyline"`
		}
		err := xml.Unmarshal(text, &svg)
		if err != nil || len(svg.Lines) != 4 || !slices.Contains(svg.Texts, title) || !slices.Contains(svg.Texts, "spread") || strings.Contains(string(text), "NaN") {
			t.Errorf("%q gives %+v: %v", tasks, svg, err)
		}
	}
}

package simulate

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/format/nodelist"
)

func FuzzTrace(f *testing.F) {
	f.Add(threeTasks)
	f.Add("Arrival;Duration;CPU;count;gang;priority\n2026-01-31 08:00:00;1m40s;1;2;yes;1\n2026/1/31 8:01;0,5;3;1;;")
	f.Add("name,cpu_milli,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time\na,4000,1,500,T4|A,0,130,30")
	f.Fuzz(func(t *testing.T, tasks string) {
		report, err := run(t.Context(), "id,cpus,gpus,model\nn1,4,1,T4\n", tasks, Options{})
		if err != nil {
			if len(nodelist.Faults(err)) == 0 {
				t.Errorf("%v is not a problem with the input", err)
			}
			return
		}
		outcome := report.Outcomes[0]
		text, err := json.Marshal(report)
		if err != nil || outcome.Placed+outcome.Unplaced != report.Tasks || outcome.Waits != nil && outcome.Waits.P50 < 0 {
			t.Errorf("the report does not add up: %s, %v", text, err)
		}
		for name, percent := range outcome.Allocated {
			if percent < 0 || percent > 100 {
				t.Errorf("%v %% of %s is allocated", percent, name)
			}
		}
	})
}

package main

import (
	"strings"
	"testing"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestReport(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put n1 --cpus 8 --mem 8Gi --disk 8Gi --ports 80-90")
	sh.fed(storeSpec).do(0, "services put -")
	sh.do(exitNo, "services report data__store replica-0-server running", "no such launch")
	id := jsonOf[client.Placement](sh, 0, "pods place data__store replica-0").Tasks[0].ID
	sh.do(exitRefused, "services report data__store replica-0-server asleep", "state")
	sh.do(0, "services report data__store replica-0-server running", "is TASK_RUNNING")
	sh.do(0, "services report data__store "+id+" TASK_RUNNING -o json", "repeated")
	sh.do(exitNo, "services report data__store "+id+" starting", "stale")
	sh.do(0, "services uninstall data__store --yes")
	sh.do(0, "tasks list", "TASK_RUNNING,unwanted")
	sh.do(0, "services report data__store "+id+" Killed", "is TASK_KILLED")
}

func TestAmendChangesOnlyWhatItNames(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put n1 --cpus 4 --mem 8Gi")
	sh.do(exitNo, "place --id job --cpus 8 --mem 1Gi --count 3 --priority 5")
	sh.do(exitUsage, "requests amend job")
	sh.do(0, "requests amend job --cpus 2", "job waiting root.default - 5 2 1 - cpus=2,mem=1Gi")
	sh.do(0, "requests amend job --priority 0", "job waiting root.default - 0 2 1 - cpus=2,mem=1Gi")
	sh.do(0, "requests amend job --pending 0", "job placed")
	sh.do(0, "nodes put n1 --cpus 1 --cluster east")
	sh.do(0, "clusters list", "CLUSTER default east")
}

func TestADryRunOfApplyPrintsWhatApplyWill(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	revision := func() int64 { return apitest.As[client.NodeList](s.Get("/v1/nodes")).Revision }
	compare := func(code int, manifest string) {
		t.Helper()
		before := revision()
		tried, triedErr := sh.fed(manifest).want(code, "apply", "-f", "-", "--dry-run")
		if revision() != before {
			t.Error("the dry run made a change")
		}
		done, doneErr := sh.fed(manifest).want(code, "apply", "-f", "-")
		if tried != done || strings.TrimPrefix(triedErr, "This was a dry run; nothing changed.\n") != doneErr {
			t.Errorf("the dry run prints\n%s%sand apply\n%s%s", tried, triedErr, done, doneErr)
		}
	}
	compare(0, storeSpec)
	compare(0, fleetManifest)
	s.Restart()
	sh.url = s.URL
	compare(0, fleetManifest)
	sh.do(0, "requests release web")
	compare(0, fleetManifest)
	compare(0, "nodes: [{id: n3, resources: {cpus: 64}}]\nrequests: [{id: big, resources: {cpus: 64}}, {id: no, wait: false, resources: {cpus: 99}}]")
	compare(0, "nodes: []\nrequests: []")
	compare(exitRefused, "nodes: [{id: n4, resources: {cpus: 1}}]\nrequests: [{id: a, resources: {cpus: 1}}, {id: big, resources: {cpus: 1}}]")
	compare(exitRefused, "nodes: [{id: n5, resources: {mem: 4g}}]")
	compare(exitRefused, "queues: [{name: a, max: 1}]")

	many := `{"requests":[` + strings.Repeat(`{"count":10000,"resources":{"cpus":1}},`, 10) + `{"resources":{"cpus":1}}]}`
	for _, step := range []string{many, `{}`, `{"nodes":[],"requests":[]}`} {
		steps := apitest.As[client.StepOutcomes](s.Post("/v1/what-if/apply", `{"steps":[`+step+`,{"nodes":[]}]}`)).Steps
		if len(steps) != 1 || steps[0].Error == nil {
			t.Errorf("the step %s gives %+v", step, steps)
		}
	}
}

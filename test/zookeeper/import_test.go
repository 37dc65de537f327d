package zookeeper_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/format/mesos"
)

type placement struct {
	Operations []mesos.Operation `json:"operations"`
}

func (p placement) types() (list []string) {
	for _, op := range p.Operations {
		list = append(list, op.Type)
	}
	return list
}

// cleanup counts the offers with something to release, and the orphans.
func cleanup(s *apitest.Server, service string, body any) [2]int {
	s.TB.Helper()
	answer := apitest.As[struct {
		Results []struct{} `json:"results"`
		Orphans []struct{} `json:"orphans"`
	}](s.Post("/v1/services/"+service+"/cleanup", body))
	return [2]int{len(answer.Results), len(answer.Orphans)}
}

var whole = slices.Concat(ofTask, ofExecutor, ofSidecar)

func TestSchema2(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		want := report{[]imported{{"a", "created", 1, 6, 0, 1, 1}, {"team__b", "created", 1, 6, 0, 1, 0}}, []apitest.Fault{
			{Field: root + "/Services/a/Configurations/v1.pods.db.placement", Code: "not_acted_on"},
			{Field: root + "/Services/team__b/Configurations/v1.pods.db.placement", Code: "not_acted_on"},
			{Field: root + "/ServiceList", Code: "not_acted_on"},
			{Field: root + "/backup-2020-01-01-000000", Code: "not_acted_on"},
		}}
		equal(t, apitest.As[report](s.Post("/v1/imports/zookeeper", map[string]any{"tree": multi(), "dry_run": true})), want)
		s.Get("/v1/services/a").Want(404)
		equal(t, apitest.As[report](post(s, multi())), want)

		s.Restart()
		equal(t, s.Get("/v1/services/a/properties/plan").Body, []byte{0, 0xff})
		equal(t, apitest.As[map[string]string](s.Get("/v1/services/team__b/framework-id"))["framework_id"], "f")
		task := apitest.As[struct {
			Status   mesos.TaskStatus  `json:"status"`
			Override map[string]string `json:"override"`
		}](s.Get("/v1/services/a/tasks/db-0-main"))
		equal(t, []string{task.Status.State, task.Status.Source, task.Status.Reason, string(task.Status.Extra), task.Override["goal"], task.Override["progress"]},
			[]string{"TASK_RUNNING", "SOURCE_AGENT", "REASON_RECONCILIATION", `{"timestamp":1.5}`, "PAUSED", "IN_PROGRESS"})
		for _, service := range []string{"a", "team__b"} {
			equal(t, cleanup(s, service, "{"+offers("o1", "a0", "", whole...)+"}"), [2]int{})
		}

		// A master takes only the description that the running executor was started with.
		const place = "/v1/services/team__b/pods/db-0/place"
		joined := apitest.As[placement](s.Post(place, `{"tasks":["side"],`+offers("o2", "team__b0", `{"value":"team__b0-executor"}`, ofSidecar...)+"}"))
		equal(t, joined.types(), []string{"LAUNCH_GROUP"})
		equal(t, joined.Operations[0].LaunchGroup.Executor.Labels.Labels[0].Key, "DCOS_SPACE")
		again := apitest.As[placement](s.Post(place, "{"+offers("o3", "team__b0", "", whole...)+"}"))
		equal(t, again.types(), []string{"LAUNCH_GROUP"})
		equal(t, again.Operations[0].LaunchGroup.Executor.Labels, nil)
		// And the tasks of one executor must agree on sharing its cgroups. The old scheduler's do share them.
		shares := func(p placement) bool { return p.Operations[0].LaunchGroup.TaskGroup.Tasks[0].SharesCgroups() }
		equal(t, []bool{shares(joined), shares(again)}, []bool{true, false})
	})
}

func TestAnImportNeverOverwritesAServiceThatMovedOn(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		outcomes := func(nodes tree) (list []string) {
			for _, service := range apitest.As[report](post(s, nodes)).Services {
				list = append(list, service.Outcome)
			}
			return list
		}
		nodes := multi()
		s.Put("/v1/services/team__b/properties/mine", "x").OK()
		post(s, nodes).Refused(409, "", "service_exists")
		s.Get("/v1/services/a").Want(404)
		s.Delete("/v1/services/team__b").OK()
		equal(t, outcomes(nodes), []string{"created", "created"})

		s.Restart()
		nodes.addPod("a", 1)
		delete(nodes, root+"/Services/a/Properties/plan")
		equal(t, outcomes(nodes), []string{"replaced", "repeated"})
		s.Get("/v1/services/a/pods/db-1").OK()
		s.Get("/v1/services/a/properties/plan").Want(404)

		s.Post("/v1/services/a/statuses", `{"task_id":{"value":"a1-task"},"state":"TASK_FAILED"}`).OK()
		s.Delete("/v1/services/team__b").OK()
		equal(t, outcomes(nodes), []string{"repeated", "repeated"})
		s.Get("/v1/services/team__b/pods/db-0").Want(404)
		post(s, multi()).Refused(409, "", "moved_on")
		s.Get("/v1/services/a/pods/db-1").OK()
	})
}

func TestWhatNoPodHoldsIsNeverDestroyedUnasked(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		nodes := multi()
		nodes.addPod("a", 1, "permanently-failed", "true")
		nodes.addPod("a", 2)
		delete(nodes, root+"/Services/a/Tasks/db-0-main/TaskStatus")
		nodes[root+"/Services/team__b/Properties/uninstalling"] = []byte("true")
		const lock = root + "/lock/_c_1-lock-0000000001"
		nodes[lock] = nil
		post(s, nodes).Refused(409, "", "lock_held")
		got := apitest.As[report](s.Post("/v1/imports/zookeeper", map[string]any{"tree": nodes, "dry_run": true}))
		delete(nodes, lock)
		equal(t, apitest.As[report](post(s, nodes)).Services, got.Services)
		equal(t, got.Services, []imported{{"a", "created", 1, 6, 12, 3, 1}})
		for _, code := range []string{"orphaned", "marked_failed", "uninstalling", "lock_held"} {
			if !slices.ContainsFunc(got.Ignored, func(f apitest.Fault) bool { return f.Code == code }) {
				t.Errorf("the report lacks %s: %v", code, got.Ignored)
			}
		}
		for _, pod := range []string{"a1", "a2"} {
			equal(t, cleanup(s, "a", "{"+offers(pod, pod, "", whole...)+"}"), [2]int{0, 6})
		}
	})
}

func TestATreeWithoutASpecHoldsPlainTaskInfos(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		limit := message(1, "cpus", 2, message(1, 2.5))
		got := apitest.As[report](post(s, tree{
			"/dcos-service-grid/SchemaVersion":      []byte("1\r\n"),
			"/dcos-service-grid/Tasks/web/TaskInfo": message(1, "web", 15, limit, 7, message(3, "run", 7, "a", 7, "b"), 99, 1),
		}))
		equal(t, got.Ignored, []apitest.Fault{{Field: "/dcos-service-grid/Tasks/web/TaskInfo", Code: "unknown_field"}})
		equal(t, strings.TrimSpace(string(s.Get("/v1/services/grid/task-infos/web").Body)),
			`{"name":"web","command":{"value":"run","arguments":["a","b"]},"limits":{"cpus":{"value":2.5}}}`)
	})
}

func TestAFaultAnywhereImportsNothing(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const b = root + "/Services/team__b"
		for _, c := range []struct{ path, data, field, code string }{
			{root + "/SchemaVersion", "3", root + "/SchemaVersion", "unknown_value"},
			{b + "/ConfigTarget", "v9", b + "/ConfigTarget", "not_found"},
			{b + "/Configurations/v1", fmt.Sprintf(config, "other"), b + "/Configurations/v1.name", "name_mismatch"},
			{b + "/Tasks/db-0-main/TaskInfo", "\x0a\x20short", b + "/Tasks/db-0-main/TaskInfo", "unreadable"},
			{b + "/Tasks/db-0-main/TaskStatus", string(message(1, message(1, "t"))), b + "/Tasks/db-0-main/TaskStatus.state", "required"},
			{b + "/Properties/ ", "x", b + "/Properties/ .key", "required"},
			{"/dcos-service-other/SchemaVersion", "1", "", "other_root"},
			{"relative", "", "", "invalid"},
		} {
			nodes := multi()
			nodes[c.path] = []byte(c.data)
			post(s, nodes).Refused(422, strings.TrimSuffix("tree."+c.field, "."), c.code)
		}
		post(s, tree{"/elsewhere": nil}).Refused(422, "tree", "required")
		nodes := multi()
		nodes[b+"/Tasks/db-0-main/TaskInfo"] = nodes[root+"/Services/a/Tasks/db-0-main/TaskInfo"]
		post(s, nodes).Refused(409, "", "reservation_in_use")
		s.Get("/v1/services/a").Want(404)
	})
}

func TestADamagedNodeIsRefusedOrReadsBack(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		random, statuses := rand.New(rand.NewPCG(5, 6)), map[int]int{}
		for i := range 120 {
			nodes := multi()
			at := root + "/Services/a/" + []string{"Tasks/db-0-main/TaskInfo", "Tasks/db-0-main/TaskStatus", "Configurations/v1"}[i%3]
			nodes[at] = bytes.Clone(nodes[at])
			nodes[at][random.IntN(len(nodes[at]))] ^= 1 << random.IntN(8)
			statuses[post(s, nodes).Status]++
		}
		if statuses[200] == 0 || statuses[422] == 0 || statuses[200]+statuses[422] != 120 {
			t.Errorf("statuses: %v", statuses)
		}
		s.Restart()
		s.Get("/v1/services/a/statuses").OK()
	})
}

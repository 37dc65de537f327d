package state_test

import (
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/format/mesos"
)

type override struct {
	Goal     string `json:"goal"`
	Progress string `json:"progress"`
}

type namedTask struct {
	Info     *mesos.TaskInfo   `json:"task_info"`
	Status   *mesos.TaskStatus `json:"status"`
	Override override          `json:"override"`
}

type kills struct {
	Kill []mesos.Call `json:"kill"`
}

func TestTheLastStatusIsKeptWhole(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		last := func() *mesos.TaskStatus { return apitest.As[namedTask](s.Get(service + "/tasks/web")).Status }
		report := func(members string) {
			s.Post(service+"/statuses", `{"task_id":{"value":"web"},"slave_id":{"value":"a"},`+members+"}").OK()
		}
		launch(s, "web")
		equal(t, last().State, "TASK_STAGING")
		report(`"state":"TASK_RUNNING","uuid":"AQ==","ready":false`)
		report(`"state":"TASK_RUNNING","uuid":"Ag==","source":"SOURCE_SLAVE","ready":true`)
		// Neither a resend, nor the answer to a reconciliation, nor a late status takes its place.
		report(`"state":"TASK_RUNNING","uuid":"AQ==","ready":false`)
		report(`"state":"TASK_RUNNING"`)
		report(`"state":"TASK_STARTING","uuid":"Aw=="`)
		s.Restart()
		want := &mesos.TaskStatus{
			TaskID: mesos.ID{Value: "web"}, AgentID: mesos.ID{Value: "a"}, State: "TASK_RUNNING",
			UUID: []byte{2}, Source: "SOURCE_AGENT", Extra: mesos.Extra(`{"ready":true}`),
		}
		equal(t, last(), want)
		equal(t, apitest.As[struct {
			Statuses []namedTask `json:"statuses"`
		}](s.Get(service+"/statuses")).Statuses, []namedTask{{Status: want}})
	})
}

func TestClearingATaskTakesAllBeneathIt(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		launch(s, "web")
		launch(s, "web-2")
		s.Put(service+"/overrides/web", `{"goal":"PAUSED","progress":"PENDING"}`).OK()
		task := apitest.As[namedTask](s.Get(service + "/tasks/web"))
		equal(t, []string{task.Info.Name, task.Override.Goal, task.Override.Progress}, []string{"web", "PAUSED", "PENDING"})
		for range 2 {
			equal(t, apitest.As[kills](s.Delete(service+"/tasks/web")).Kill, []mesos.Call{mesos.Kill("f", "web", "a")})
		}
		s.Get(service + "/tasks/web").Want(404)
		s.Get(service + "/task-infos/web").Want(404)
		equal(t, apitest.As[override](s.Get(service+"/overrides/web")), override{"NONE", "COMPLETE"})
		s.Post(service+"/statuses", `{"task_id":{"value":"web"},"state":"TASK_KILLED"}`).OK()
		s.Delete(service + "/tasks/web").Want(404)
		s.Get(service + "/tasks/web-2").OK()
	})
}

func TestTheCycleLeavesOutOverriddenTasks(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		cycle := func(offer string) []string {
			return apitest.As[struct {
				Verdicts []struct {
					Pods []string `json:"pods"`
				} `json:"verdicts"`
			}](s.Post(service+"/offers", "{"+offers(offer)+"}")).Verdicts[0].Pods
		}
		s.Put(service, spec(3, "run")).OK()
		s.Put(service+"/overrides/data-node-0-my-server", `{"goal":"PAUSED"}`).OK()
		s.Put(service+"/overrides/data-node-2-my-server", `{"goal":"DECOMMISSIONED"}`).OK()
		s.Put(service+"/overrides/data-node-1-my-server", `{"goal":"ASLEEP"}`).Refused(422, "goal", "invalid")
		s.Restart()
		equal(t, cycle("o1"), []string{"data-node-1"})
		s.Put(service+"/overrides/data-node-0-my-server", `{"goal":"NONE"}`).OK()
		equal(t, cycle("o2"), []string{"data-node-0"})
		equal(t, apitest.As[struct {
			Overrides []override `json:"overrides"`
		}](s.Get(service+"/overrides")).Overrides, []override{{"DECOMMISSIONED", "COMPLETE"}})

		// Clearing a pod's task stops it, and releases nothing.
		equal(t, len(apitest.As[kills](s.Delete(service+"/tasks/data-node-1-my-server")).Kill), 1)
		equal(t, len(apitest.As[struct {
			Reservations []struct{} `json:"reservations"`
		}](s.Get(service+"/pods/data-node-1")).Reservations), 4)
	})
}

func TestTheFrameworkID(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const path = service + "/framework-id"
		s.Get(path).Want(404)
		s.Put(path, `{}`).Refused(422, "framework_id", "required")
		s.Put(path, `{"framework_id":"f7"}`).OK()
		s.Restart()
		equal(t, apitest.As[map[string]string](s.Get(path)), map[string]string{"framework_id": "f7"})
		equal(t, apitest.As[mesos.Call](s.Get(service+"/reconcile")).FrameworkID.Value, "f7")
		s.Delete(path).Want(204)
		s.Get(path).Want(404)
	})
}

func TestVersionsAndTheTarget(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		type version struct {
			ID     string `json:"id"`
			Target bool   `json:"target"`
		}
		store := func(text string, status int) string {
			return apitest.As[version](s.Post(service+"/versions", text).Want(status)).ID
		}
		aim := func(id string) *apitest.Response { return s.Put(service+"/target", map[string]string{"version": id}) }
		first, second, smaller := store(spec(2, "one"), 201), store(spec(2, "two"), 201), store(spec(1, "two"), 201)
		equal(t, store(spec(2, "one"), 200), first)
		s.Post("/v1/services/other/versions", spec(1, "one")).Refused(422, "name", "name_mismatch")
		s.Get(service + "/target").Want(404)

		aim(first).OK()
		s.Post(service+"/pods/data-node-0/place", "{"+offers("o")+"}").OK()
		aim(second).OK()
		aim(smaller).Refused(422, "pods.data-node.count", "decommission_not_allowed")
		aim("none").Want(404)
		s.Restart()
		equal(t, apitest.As[version](s.Get(service+"/target")), version{second, true})
		equal(t, apitest.As[version](s.Get(service+"/versions/"+first)), version{first, false})
		s.Delete(service+"/versions/"+first).Refused(409, "", "version_in_use")
		s.Delete(service+"/versions/"+second).Refused(409, "", "version_in_use")
		s.Delete(service + "/versions/" + smaller).Want(204)
		equal(t, len(apitest.As[struct {
			Versions []version `json:"versions"`
		}](s.Get(service+"/versions")).Versions), 2)
	})
}

func TestAVersionIsStoredAnewOnceAUnitHasChanged(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const text = "name: db\npods: {node: {count: 1, tasks: {server: {goal: RUNNING, cmd: run, cpus: 1, resources: {scratch: 1500M}}}}}"
		for _, unit := range []string{"M", "G"} {
			s.Put("/v1/config", `{"resource_types":[{"name":"scratch","unit":"`+unit+`"}]}`).OK()
			s.Post(service+"/versions", text).Want(201)
			s.Post(service+"/versions", text).Want(200)
		}
	})
}

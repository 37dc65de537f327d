package taskinfos_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/format/mesos"
)

func TestValidateListsEveryFault(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		type validity struct {
			Valid  bool            `json:"valid"`
			Faults []apitest.Fault `json:"faults"`
		}
		validate := func(tasks ...string) validity {
			return apitest.As[validity](s.Post("/v1/task-infos/validate", object(array("task_infos", tasks...))))
		}
		good := with(task("a", "a", scalar("cpus", 1)), `"slave_id":{"value":"s"}`)
		equal(t, validate(good), validity{true, []apitest.Fault{}})
		equal(t, validate(`{"name":7}`, good, task("b", "a")), validity{false, []apitest.Fault{
			{Field: "task_infos[0].name", Code: "wrong_type"},
			{Field: "task_infos[2].resources", Code: "required"},
			{Field: "task_infos[2].agent_id", Code: "required"},
			{Field: "task_infos[2].task_id", Code: "duplicate"},
		}})
		s.Post("/v1/task-infos/validate", `{}`).Refused(422, "task_infos", "required")
	})
}

func TestALaunchFromPlacementToUninstall(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const reserved = `"reservations":[{"type":"STATIC","role":"grid"}]`
		body := ask(with(task("web", "w1", scalar("cpus", 3)), `"later":{"x":[1]}`), offer("o1", "a", scalar("cpus", 4), scalar("cpus", 1, reserved)))
		place(s, with(body, `"dry_run":true`)).launched(t)
		s.Get(service).Want(404)

		want := with(task("web", "w1", scalar("cpus", 1, reserved), scalar("cpus", 2)), `"later":{"x":[1]},"agent_id":{"value":"a"}`)
		sameJSON(t, encode(t, place(s, body).launched(t)[0]), want)
		s.Restart()
		sameJSON(t, s.Get(service+"/task-infos/web").OK().Body, want)
		equal(t, launches(s), []launch{{"w1", "TASK_STAGING", false}})
		s.Post(service+"/statuses", status("w1", "TASK_RUNNING")).OK()
		sameJSON(t, s.Get(service+"/reconcile").OK().Body,
			`{"framework_id":{"value":"f"},"type":"RECONCILE","reconcile":{"tasks":[{"task_id":{"value":"w1"},"agent_id":{"value":"a"}}]}}`)

		s.Delete(service).OK()
		equal(t, launches(s), []launch{{"w1", "TASK_RUNNING", true}})
		s.Get(service + "/task-infos/web").Want(404)
		s.Post(service+"/task-infos/place", body).Refused(409, "", "uninstalling")
		s.Post(service+"/statuses", status("w1", "TASK_KILLED")).OK()
		s.Get(service).Want(404)
		place(s, body).launched(t)
		s.Get(service).OK()
	})
}

func TestARetryPlacesNothingTwice(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		web, o1, o2 := task("web", "w1", scalar("cpus", 1)), offer("o1", "a", scalar("cpus", 4)), offer("o2", "b", scalar("cpus", 4))
		tasks := web + "," + task("big", "b1", scalar("cpus", 5))
		first := s.Post(service+"/task-infos/place", with(ask(tasks, o1), `"id":"r"`)).OK().Body
		s.Restart()
		equal(t, s.Post(service+"/task-infos/place", ask(tasks, o1)).OK().Body, first)
		equal(t, s.Post(service+"/task-infos/place", with(ask(tasks, o2), `"id":"r"`)).OK().Body, first)
		s.Post(service+"/task-infos/place", with(ask(web, o2), `"id":"r"`)).Refused(409, "id", "id_in_use")
		place(s, ask(task("db", "d1", scalar("cpus", 1)), o1)).refused(t, "offer_used")
		place(s, ask(web, o2)).refused(t, "task_id_in_use")
		// The ACCEPT was lost.
		s.Advance(6 * time.Minute)
		place(s, ask(web, o2)).launched(t)
		equal(t, launches(s), []launch{{"w1", "TASK_STAGING", false}})
	})
}

func TestALaunchSupersedesOnlyThoseThatAreOver(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		for id, state := range map[string]string{"w1": "TASK_RUNNING", "w2": "TASK_FAILED", "w3": "TASK_LOST"} {
			place(s, ask(task("web", id, scalar("cpus", 1)), offer(id, "a", scalar("cpus", 4)))).launched(t)
			s.Post(service+"/statuses", status(id, state)).OK()
		}
		place(s, ask(task("web", "w4", scalar("cpus", 1)), offer("w4", "a", scalar("cpus", 4)))).launched(t)
		equal(t, launches(s), []launch{{"w1", "TASK_RUNNING", false}, {"w3", "TASK_LOST", true}, {"w4", "TASK_STAGING", false}})
	})
}

func TestARunningExecutorIsChargedOnceAndDescribedAlike(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		worker := func(id string) string {
			return object(fmt.Sprintf(`"name":%[1]q,"task_id":{"value":%[1]q}`, id), array("resources", scalar("cpus", 1)),
				`"executor":`+object(`"executor_id":{"value":"e"},"command":{"value":"supervise"}`, array("resources", scalar("mem", 64))))
		}
		first := place(s, ask(worker("w1"), offer("o1", "a", scalar("cpus", 1), scalar("mem", 64, `"role":"grid"`)))).launched(t)
		s.Delete(service + "/task-infos/w1").OK()
		s.Restart()
		bare := offer("o2", "a", scalar("cpus", 1))
		place(s, ask(worker("w2"), bare)).refused(t, "insufficient")
		second := place(s, ask(worker("w2"), with(bare, `"executor_ids":[{"value":"e"}]`))).launched(t)
		equal(t, second[0].Executor, first[0].Executor)
	})
}

func TestAPodsReservationIsNeverUsed(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		for _, name := range []string{"grid", "other"} {
			path := "/v1/services/" + name
			s.Put(path, "name: "+name+"\npods: {p: {count: 1, tasks: {t: {goal: RUNNING, cmd: run, cpus: 1}}}}").OK()
			plan := apitest.As[struct {
				Operations []mesos.Operation `json:"operations"`
			}](s.Post(path+"/pods/p-0/place", object(array("offers", offer("o", "a", scalar("cpus", 2), scalar("mem", 64), scalar("disk", 512))))))
			held := string(encode(t, plan.Operations[0].Reserve.Resources[0]))
			place(s, ask(task("web", "w1", held), offer("o2", "a", held))).refused(t, "foreign_reservation")
			place(s, ask(task("web", "w1", scalar("cpus", 0.1)), offer("o2", "a", held))).refused(t, "insufficient")
		}
	})
}

func TestBadInputPlacesNothing(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		good, o := task("web", "w1", scalar("cpus", 1)), offer("o", "a", scalar("cpus", 4))
		s.Post(service+"/task-infos/place", ask(good+","+task("db", "d1"), o)).Refused(422, "task_infos[1].resources", "required")
		s.Post(service+"/task-infos/place", ask(task("a\nb", "d1", scalar("cpus", 1)), o)).Refused(422, "task_infos[0].name", "invalid")
		s.Post(service+"/task-infos/place", object(array("task_infos", good))).Refused(422, "offers", "required")
		s.Post("/v1/services/a%00b/task-infos/place", ask(good, o)).Refused(422, "service", "invalid")
		s.Get(service).Want(404)

		s.Put("/v1/nodes/n", `{"resources":{"cpus":4,"mem":1024,"disk":1024}}`).OK()
		s.Put(service, "name: grid\npods: {p: {count: 1, tasks: {t: {goal: RUNNING, cmd: run, cpus: 1}}}}").OK()
		s.Post(service+"/pods/p-0/place", nil).OK()
		s.Post(service+"/task-infos/place", ask(good, o)).Refused(409, "offers", "other_source")
	})
}

func TestNoOfferIsOverdrawnOrUsedTwice(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		random, used, placed := rand.New(rand.NewPCG(1, 2)), map[string]bool{}, 0
		for round := range 20 {
			var tasks, offers []string
			for i := range 6 {
				id := fmt.Sprint("t", round, "-", i)
				tasks = append(tasks, task(id, id, scalar("cpus", float64(1+random.IntN(5)))))
			}
			for _, n := range random.Perm(30)[:3] {
				offers = append(offers, offer(fmt.Sprint("o", n), fmt.Sprint("a", n), scalar("cpus", 6)))
			}
			for _, result := range place(s, ask(strings.Join(tasks, ","), offers...)).Results {
				var thousandths int64
				for _, info := range result.Operations[0].Launch.TaskInfos {
					amounts, _, _ := info.Usage()
					thousandths, placed = thousandths+int64(amounts.Get("cpus")), placed+1
				}
				if used[result.Offer] || thousandths > 6000 {
					t.Fatalf("round %d draws %d from %s; used before: %v", round, thousandths, result.Offer, used[result.Offer])
				}
				used[result.Offer] = true
			}
		}
		if got := len(launches(s)); got != placed || placed < 20 {
			t.Errorf("%d launches are on record, and %d were placed", got, placed)
		}
	})
}

func TestALaunchListsPortsThatShareAName(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const ports = `{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":31000,"end":31001}]}}`
		const discovery = `"discovery":{"visibility":"CLUSTER","ports":{"ports":[
			{"name":"dns","number":31000,"protocol":"udp"},{"name":"dns","number":31001,"protocol":"tcp"}]}}`
		place(s, ask(with(task("dns", "d1", ports), discovery), offer("o1", "a", ports))).launched(t)
		equal(t, apitest.As[struct {
			Ports map[string]int `json:"ports"`
		}](s.Get("/v1/tasks/d1")).Ports, map[string]int{"dns": 31000, "31001": 31001})
	})
}

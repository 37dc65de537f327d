package http

import (
	"cmp"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/state"
	"github.com/berth/berth/internal/format/mesos"
)

var stateRoutes = slices.Concat(propertyRoutes, versionRoutes, lockRoutes, []route{
	{"GET /v1/services/{service}/tasks/{name}", read, noBody, getNamedTask},
	{"DELETE /v1/services/{service}/tasks/{name}", write, noBody, clearNamedTask},
	{"GET /v1/services/{service}/statuses?limit&after", read, noBody, listStatuses},
	{"PUT /v1/services/{service}/overrides/{name}", write, smallBody, putOverride},
	{"GET /v1/services/{service}/overrides/{name}", read, noBody, getOverride},
	{"GET /v1/services/{service}/overrides?limit&after", read, noBody, listOverrides},
	{"PUT /v1/services/{service}/framework-id", write, smallBody, putFramework},
	{"GET /v1/services/{service}/framework-id", read, noBody, getFramework},
	{"DELETE /v1/services/{service}/framework-id", write, noBody, clearFramework},
})

// ofService is the source of a list that belongs to the service in the path, which must exist.
func ofService[R ledger.Record](c *call, records func(tx *ledger.Tx, after string) iter.Seq[R]) source[R] {
	return func(tx *ledger.Tx, after string) (iter.Seq[R], error) {
		_, err := pod.Service(tx.Ledger, c.service())
		return records(tx, after), err
	}
}

// prefix begins the keys of the service in the path.
func (c *call) prefix() string { return ledger.Scoped(c.service(), "") }

// maxPageBytes is where a page of stored messages ends early.
const maxPageBytes = 8 << 20

func shorten[R ledger.Record](records []R, p *page, message func(R) jsontext.Value) []R {
	total := 0
	for i, record := range records {
		if total += len(message(record)); total > maxPageBytes && i > 0 {
			p.Next = records[i-1].Key()
			return records[:i]
		}
	}
	return records
}

type statusView struct {
	Name   string           `json:"name"`
	TaskID string           `json:"task_id"`
	State  ledger.TaskState `json:"state"`
	Status any              `json:"status"`
}

// viewStatus makes up a status for a launch that has had none.
func viewStatus(t *ledger.Task) statusView {
	view := statusView{t.Name, t.ID, t.State, t.Status}
	if t.Status == nil {
		view.Status = &mesos.TaskStatus{TaskID: mesos.ID{Value: t.ID}, AgentID: mesos.ID{Value: t.Node}, State: string(t.State), Message: t.Message}
	}
	return view
}

func getNamedTask(c *call) (reply, error) {
	var task state.Task
	err := c.read(func(tx *ledger.Tx) (err error) {
		task, err = state.Find(tx.Ledger, c.service(), c.param("name"))
		return err
	})
	answer := struct {
		Name     string         `json:"name"`
		TaskInfo jsontext.Value `json:"task_info,omitzero"`
		Launch   *taskView      `json:"launch,omitzero"`
		Status   any            `json:"status,omitzero"`
		Override overrideView   `json:"override"`
	}{Name: c.param("name"), Override: c.viewOverrideOrNone(task.Override)}
	if task.Info != nil && c.may(write) {
		answer.TaskInfo = task.Info.Body
	}
	if task.Launch != nil {
		launch := c.visible(task.Launch)
		answer.Launch, answer.Status = new(viewTask(launch, launch.Launched)), viewStatus(launch).Status
	}
	return ok(&answer), err
}

func clearNamedTask(c *call) (reply, error) {
	var answer killList
	err := c.write(func(tx *ledger.Tx) error {
		kills, err := state.Clear(tx, c.service(), c.param("name"))
		if err == nil {
			answer.Kill = killCalls(framework(tx.Services.Get(c.service())), kills)
		}
		return err
	})
	return ok(&answer), err
}

func listStatuses(c *call) (reply, error) {
	tasks, p, err := list(c,
		ofService(c, func(tx *ledger.Tx, after string) iter.Seq[*ledger.Task] { return tx.Tasks.Under(c.prefix(), after) }),
		func(_ *ledger.Tx, t *ledger.Task) (*ledger.Task, bool) { return c.visible(t), !t.Unwanted })
	tasks = shorten(tasks, &p, func(t *ledger.Task) jsontext.Value { return t.Status })
	return ok(struct {
		Statuses []statusView `json:"statuses"`
		page
	}{views(tasks, viewStatus), p}), err
}

type overrideView struct {
	Name     string          `json:"name"`
	Goal     ledger.Goal     `json:"goal"`
	Progress ledger.Progress `json:"progress"`
}

func viewOverride(o *ledger.Override) overrideView { return overrideView{o.Task, o.Goal, o.Progress} }

func (c *call) viewOverrideOrNone(o *ledger.Override) overrideView {
	return viewOverride(cmp.Or(o, new(state.Inactive(c.service(), c.param("name")))))
}

func putOverride(c *call) (reply, error) {
	var b struct {
		Goal     ledger.Goal     `json:"goal" validate:"required"`
		Progress ledger.Progress `json:"progress"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	o := &ledger.Override{Service: c.service(), Task: c.param("name"), Goal: b.Goal, Progress: cmp.Or(b.Progress, ledger.Complete)}
	return ok(viewOverride(o)), c.write(func(tx *ledger.Tx) error { return state.SetOverride(tx, o) })
}

func getOverride(c *call) (reply, error) {
	var o *ledger.Override
	err := c.read(func(tx *ledger.Tx) error {
		o = tx.Overrides.Get(c.prefix() + c.param("name"))
		_, err := pod.Service(tx.Ledger, c.service())
		return err
	})
	return ok(c.viewOverrideOrNone(o)), err
}

func listOverrides(c *call) (reply, error) {
	items, p, err := list(c,
		ofService(c, func(tx *ledger.Tx, after string) iter.Seq[*ledger.Override] {
			return tx.Overrides.Under(c.prefix(), after)
		}),
		func(_ *ledger.Tx, o *ledger.Override) (overrideView, bool) { return viewOverride(o), true })
	return ok(struct {
		Overrides []overrideView `json:"overrides"`
		page
	}{items, p}), err
}

type frameworkView struct {
	ID string `json:"framework_id" validate:"id"`
}

func putFramework(c *call) (reply, error) {
	var b frameworkView
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	return ok(&b), c.write(func(tx *ledger.Tx) error { return state.SetFramework(tx, c.service(), b.ID) })
}

func getFramework(c *call) (reply, error) {
	var answer frameworkView
	err := c.read(func(tx *ledger.Tx) error {
		service, err := pod.Service(tx.Ledger, c.service())
		if err != nil {
			return err
		}
		if answer.ID = service.Framework; answer.ID == "" {
			return problem.New(problem.NotFound, "not_found", "the service has no framework id")
		}
		return nil
	})
	return ok(&answer), err
}

func clearFramework(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return state.ClearFramework(tx, c.service()) })
}

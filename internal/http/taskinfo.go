package http

import (
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/state"
	"github.com/berth/berth/internal/format/mesos"
	"github.com/berth/berth/internal/format/taskinfo"
)

// A task info may hold secrets, so even fetching one needs the scope write.
var taskInfoRoutes = []route{
	{"POST /v1/task-infos/validate", read, largeBody, validateTaskInfos},
	{"POST /v1/services/{service}/task-infos/place", write, largeBody, placeTaskInfos},
	{"POST /v1/services/{service}/task-infos", write, largeBody, storeTaskInfos},
	{"GET /v1/services/{service}/task-infos?limit&after", write, noBody, listTaskInfos},
	{"PUT /v1/services/{service}/task-infos/{name}", write, smallBody, putTaskInfo},
	{"GET /v1/services/{service}/task-infos/{name}", write, noBody, getTaskInfo},
	{"DELETE /v1/services/{service}/task-infos/{name}", write, noBody, deleteTaskInfo},
	{"POST /v1/services/{service}/task-infos/{name}/edit", write, smallBody, editTaskInfo},
	{"GET /v1/services/{service}/task-infos/{name}/volumes", read, noBody, listVolumePaths},
}

func validateTaskInfos(c *call) (reply, error) {
	var b struct {
		TaskInfos []jsontext.Value `json:"task_infos" validate:"required,max=10000"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	faults := views(taskinfo.Validate(b.TaskInfos), func(f problem.Fault) problem.Fault {
		f.Field = problem.Join("task_infos", f.Field)
		return f
	})
	return ok(struct {
		Valid  bool            `json:"valid"`
		Faults []problem.Fault `json:"faults"`
	}{len(faults) == 0, faults}), nil
}

type unplacedTaskInfo struct {
	Name   string `json:"name"`
	TaskID string `json:"task_id"`
	refusalView
	NearestOffer string `json:"nearest_offer,omitempty"`
}

func placeTaskInfos(c *call) (reply, error) {
	var b struct {
		ID        string           `json:"id" validate:"omitempty,id"`
		TaskInfos []mesos.TaskInfo `json:"task_infos" validate:"required,max=10000"`
		Offers    *offerList       `json:"offers" validate:"required"`
		DryRun    bool             `json:"dry_run"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	offers, err := readOffers(b.Offers)
	if err != nil {
		return reply{}, err
	}
	ask, err := taskinfo.NewAsk(c.service(), b.ID, b.TaskInfos, offers)
	if err != nil {
		return reply{}, problem.Beneath("task_infos", err)
	}
	var placed taskinfo.Placement
	err = c.run(b.DryRun, func(tx *ledger.Tx) error {
		service, err := state.Open(tx, c.service())
		if err != nil {
			return err
		}
		placed, err = ask.Place(tx, service)
		return problem.Beneath("task_infos", err)
	})
	return ok(struct {
		Results  []taskinfo.Result  `json:"results"`
		Unplaced []unplacedTaskInfo `json:"unplaced"`
		DryRun   bool               `json:"dry_run,omitzero"`
	}{placed.Results, views(placed.Unplaced, func(u mesos.Unplaced) unplacedTaskInfo {
		return unplacedTaskInfo{u.Name, u.TaskID, viewRefusal(&u.Refusal), u.NearestOffer}
	}), b.DryRun}), err
}

func storeTaskInfos(c *call) (reply, error) {
	var b struct {
		TaskInfos []mesos.TaskInfo `json:"task_infos" validate:"required,max=10000"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	infos, err := taskinfo.EncodeAll(b.TaskInfos)
	if err != nil {
		return reply{}, problem.Beneath("task_infos", err)
	}
	answer := struct {
		Stored  int `json:"stored"`
		Created int `json:"created"`
	}{Stored: len(infos)}
	err = c.write(func(tx *ledger.Tx) (err error) {
		answer.Created, err = state.StoreInfos(tx, c.service(), infos...)
		return err
	})
	return ok(&answer), err
}

func listTaskInfos(c *call) (reply, error) {
	infos, p, err := list(c,
		ofService(c, func(tx *ledger.Tx, after string) iter.Seq[*ledger.Document] {
			return tx.Documents.Under(ledger.DocumentKey(state.InfoKind, c.service(), ""), after)
		}),
		func(_ *ledger.Tx, d *ledger.Document) (*ledger.Document, bool) { return d, true })
	body := func(d *ledger.Document) jsontext.Value { return d.Body }
	infos = shorten(infos, &p, body)
	return ok(struct {
		TaskInfos []jsontext.Value `json:"task_infos"`
		page
	}{views(infos, body), p}), err
}

// checkInfoName refuses a task info that would be stored under another name than the path's.
func (c *call) checkInfoName(info *mesos.TaskInfo) error {
	if info.Name != c.param("name") {
		return problem.At(problem.Invalid, "name", "name_mismatch", "must be %.255q, as in the path", c.param("name"))
	}
	return nil
}

func putTaskInfo(c *call) (reply, error) {
	info := mesos.TaskInfo{Name: c.param("name")}
	if err := c.decode(&info); err != nil {
		return reply{}, err
	}
	if err := c.checkInfoName(&info); err != nil {
		return reply{}, err
	}
	encoded, err := taskinfo.Encode(&info)
	if err != nil {
		return reply{}, err
	}
	var created int
	err = c.write(func(tx *ledger.Tx) (err error) {
		created, err = state.StoreInfos(tx, c.service(), encoded)
		return err
	})
	return stored(created > 0, encoded.Body), err
}

func getTaskInfo(c *call) (reply, error) {
	var answer jsontext.Value
	err := c.read(func(tx *ledger.Tx) error {
		info, err := state.StoredInfo(tx.Ledger, c.service(), c.param("name"))
		if err == nil {
			answer = info.Body
		}
		return err
	})
	return ok(answer), err
}

func deleteTaskInfo(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error {
		info, err := state.StoredInfo(tx.Ledger, c.service(), c.param("name"))
		if err == nil {
			tx.Delete(info)
		}
		return err
	})
}

func editTaskInfo(c *call) (reply, error) {
	var b struct {
		TaskInfo   *mesos.TaskInfo     `json:"task_info"`
		Resources  resource.Quantities `json:"resources"`
		VolumePath *taskinfo.Move      `json:"volume_path"`
		DryRun     bool                `json:"dry_run"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	if b.TaskInfo != nil {
		if err := c.checkInfoName(b.TaskInfo); err != nil {
			return reply{}, problem.Beneath("task_info", err)
		}
	}
	amounts, err := b.Resources.Resolve(func(name string, q resource.Quantity) (resource.Amount, error) {
		return resource.TypeOf(name).Demand(q)
	})
	if err != nil {
		return reply{}, problem.Beneath("resources", err)
	}
	edit := taskinfo.Edit{Replacement: b.TaskInfo, Amounts: amounts, Move: b.VolumePath}
	var edited state.Info
	err = c.run(b.DryRun, func(tx *ledger.Tx) (err error) {
		edited, err = edit.Apply(tx, c.service(), c.param("name"))
		return err
	})
	return ok(edited.Body), err
}

func listVolumePaths(c *call) (reply, error) {
	var answer struct {
		Paths []string `json:"paths"`
	}
	err := c.read(func(tx *ledger.Tx) error {
		info, err := taskinfo.Load(tx.Ledger, c.service(), c.param("name"))
		answer.Paths = info.VolumePaths()
		return err
	})
	return ok(&answer), err
}

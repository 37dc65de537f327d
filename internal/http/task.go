package http

import (
	"iter"
	"net/http"
	"time"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

var taskRoutes = []route{
	{"GET /v1/tasks?limit&after&node&request&service&victims&ended", read, noBody, listTasks},
	{"GET /v1/tasks/{id}", read, noBody, getTask},
	{"DELETE /v1/tasks/{id}", write, noBody, releaseTask},
	{"GET /v1/volumes?limit&after&node&request&service&state", read, noBody, listVolumes},
	{"GET /v1/volumes/{id}", read, noBody, getVolume},
	{"DELETE /v1/volumes/{id}", write, noBody, deleteVolume},
	{"POST /v1/volumes/{id}/wiped", write, noBody, volumeWiped},
}

type taskView struct {
	ID            string           `json:"id"`
	Request       string           `json:"request,omitempty"`
	Service       string           `json:"service,omitempty"`
	Pod           string           `json:"pod,omitempty"`
	Name          string           `json:"name,omitempty"`
	Node          string           `json:"node"`
	State         string           `json:"state"`
	Resources     resource.Amounts `json:"resources"`
	Devices       []int            `json:"devices"`
	Ports         map[string]int64 `json:"ports"`
	Volumes       []ledger.Disk    `json:"volumes"`
	Queue         string           `json:"queue,omitempty"`
	Partition     string           `json:"partition,omitempty"`
	Priority      int32            `json:"priority,omitzero"`
	Opportunistic bool             `json:"opportunistic,omitzero"`
	Locality      string           `json:"locality,omitempty"`
	Tags          []string         `json:"tags,omitempty"`
	Shared        []string         `json:"shared,omitempty"`
	Victim        *victimView      `json:"victim,omitzero"`
	Replaces      string           `json:"replaces,omitempty"`
	ReplacedBy    string           `json:"replaced_by,omitempty"`
	Version       string           `json:"version,omitempty"`
	Message       string           `json:"message,omitempty"`
	Healthy       *bool            `json:"healthy,omitzero"`
	Unwanted      bool             `json:"unwanted,omitzero"`
}

type victimView struct {
	For      string    `json:"for"`
	Deadline time.Time `json:"deadline"`
	Overdue  bool      `json:"overdue"`
}

func viewTask(t *ledger.Task, now time.Time) taskView {
	view := taskView{
		ID: t.ID, Request: t.Request, Service: t.Service, Name: t.Name, Node: t.Node, State: t.Phase(),
		Resources: t.Resources, Devices: t.Devices, Ports: t.Ports, Volumes: t.Volumes, Queue: t.Queue, Partition: t.Partition,
		Priority: t.Priority, Opportunistic: t.Opportunistic, Locality: t.Locality, Tags: t.Tags, Shared: t.Carries,
		Replaces: t.Line().Replaces, ReplacedBy: t.Line().ReplacedBy,
	}
	if t.Victim != nil {
		view.Victim = &victimView{t.Victim.For, t.Victim.Deadline, !now.Before(t.Victim.Deadline)}
	}
	if t.Run != nil {
		view.Pod, view.Version, view.Message, view.Healthy, view.Unwanted = t.Pod, t.Version, t.Message, t.Healthy, t.Unwanted
	}
	return view
}

func viewTasks(tasks []*ledger.Task, now time.Time) []taskView {
	return views(tasks, func(t *ledger.Task) taskView { return viewTask(t, now) })
}

func listTasks(c *call) (reply, error) {
	node, owner, service := c.query.Get("node"), c.query.Get("request"), spec.Key(c.query.Get("service"))
	victims, err := c.flag("victims")
	if err != nil {
		return reply{}, err
	}
	ended, err := c.flag("ended")
	if err != nil {
		return reply{}, err
	}
	items, p, err := list(c,
		func(tx *ledger.Tx, after string) (iter.Seq[*ledger.Task], error) {
			switch {
			case owner != "":
				return tx.TasksByOwner.After(owner, after), nil
			case node != "":
				return tx.TasksByNode.After(node, after), nil
			case service != "":
				return tx.Tasks.Under(ledger.Scoped(service, ""), after), nil
			case victims:
				return tx.Victims.After(ledger.All, after), nil
			}
			return tx.Tasks.After(after), nil
		},
		func(tx *ledger.Tx, t *ledger.Task) (taskView, bool) {
			if !matches(node, t.Node) || !matches(owner, t.Request) || !matches(service, t.Service) || victims && t.Victim == nil || !ended && !t.Live() {
				return taskView{}, false
			}
			return viewTask(c.visible(t), tx.Now), true
		})
	return ok(struct {
		Tasks []taskView `json:"tasks"`
		page
	}{items, p}), err
}

func getTask(c *call) (reply, error) {
	var view taskView
	err := c.read(func(tx *ledger.Tx) error {
		task := tx.Tasks.Get(c.param("id"))
		if task == nil {
			task = tx.LaunchesByID.First(c.param("id"))
		}
		if task == nil {
			return problem.Missing("task", c.param("id"))
		}
		view = viewTask(c.visible(task), tx.Now)
		return nil
	})
	return ok(&view), err
}

func releaseTask(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return request.ReleaseTask(tx, c.param("id")) })
}

type volumeView struct {
	ledger.Disk
	Node        string             `json:"node"`
	State       ledger.VolumeState `json:"state"`
	Request     string             `json:"request,omitempty"`
	Task        string             `json:"task,omitempty"`
	Service     string             `json:"service,omitempty"`
	Pod         string             `json:"pod,omitempty"`
	Reservation string             `json:"reservation,omitempty"`
}

func viewVolume(v *ledger.Volume) volumeView {
	view := volumeView{v.Disk, v.Node, v.State, v.Request, v.Task, v.Service, v.Pod, ""}
	if v.Reservation != nil {
		view.Reservation = v.Reservation.ID
	}
	return view
}

func listVolumes(c *call) (reply, error) {
	node, owner, service := c.query.Get("node"), c.query.Get("request"), spec.Key(c.query.Get("service"))
	state, err := c.state(string(ledger.Attached), string(ledger.Kept), string(ledger.Wiping), string(ledger.Intended), string(ledger.Confirmed), string(ledger.Orphan))
	if err != nil {
		return reply{}, err
	}
	items, p, err := list(c,
		func(tx *ledger.Tx, after string) (iter.Seq[*ledger.Volume], error) {
			switch {
			case node != "":
				return tx.VolumesByNode.After(node, after), nil
			case service != "":
				return tx.VolumesByService.After(service, after), nil
			}
			return tx.Volumes.After(after), nil
		},
		func(_ *ledger.Tx, v *ledger.Volume) (*ledger.Volume, bool) {
			return v, matches(node, v.Node) && matches(owner, v.Request) && matches(service, v.Service) && matches(state, string(v.State))
		})
	return ok(struct {
		Volumes []volumeView `json:"volumes"`
		page
	}{views(items, viewVolume), p}), err
}

func getVolume(c *call) (reply, error) {
	var volume *ledger.Volume
	err := c.read(func(tx *ledger.Tx) (err error) {
		volume, err = inventory.Volume(tx.Ledger, c.param("id"))
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return ok(viewVolume(volume)), nil
}

func deleteVolume(c *call) (reply, error) {
	var volume *ledger.Volume
	err := c.write(func(tx *ledger.Tx) (err error) {
		volume, err = inventory.DeleteVolume(tx, c.param("id"))
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusAccepted, value: viewVolume(volume)}, nil
}

func volumeWiped(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return inventory.Wiped(tx, c.param("id")) })
}

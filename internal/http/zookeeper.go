package http

import (
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/domain/state"
	"github.com/berth/berth/internal/format/zookeeper"
)

var zookeeperRoutes = []route{
	{"POST /v1/imports/zookeeper", admin, 256 << 20, importZooKeeper},
}

type importedService struct {
	ID           string         `json:"id"`
	Outcome      state.Imported `json:"outcome"`
	Versions     int            `json:"versions"`
	Pods         int            `json:"pods"`
	Reservations int            `json:"reservations"`
	Orphans      int            `json:"orphans"`
	Launches     int            `json:"launches"`
	TaskInfos    int            `json:"task_infos"`
	Overrides    int            `json:"overrides"`
	Properties   int            `json:"properties"`
}

func viewImport(im *state.Import) importedService {
	view := importedService{
		ID: im.Service.ID, Versions: len(im.Versions), Pods: len(im.Pods), Launches: len(im.Launches),
		TaskInfos: len(im.Infos), Overrides: len(im.Overrides), Properties: len(im.Properties),
	}
	for _, r := range im.Reservations {
		if r.Held() {
			view.Reservations++
		} else {
			view.Orphans++
		}
	}
	return view
}

func importZooKeeper(c *call) (reply, error) {
	var b struct {
		Tree   map[string][]byte `json:"tree" validate:"required"`
		DryRun bool              `json:"dry_run"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	tree, err := zookeeper.Read(b.Tree)
	if err != nil {
		return reply{}, problem.Beneath("tree", err)
	}
	if tree.Locked && !b.DryRun {
		return reply{}, problem.New(problem.Conflict, "lock_held", "a scheduler holds the tree's lock; stop it, wait for its session to end, and import again")
	}
	answer := struct {
		Schema   int               `json:"schema"`
		Services []importedService `json:"services"`
		Ignored  []spec.Ignored    `json:"ignored"`
		DryRun   bool              `json:"dry_run,omitzero"`
	}{tree.Schema, views(tree.Services, viewImport), tree.Ignored, b.DryRun}
	err = c.run(b.DryRun, func(tx *ledger.Tx) (err error) {
		for i := 0; i < len(tree.Services) && err == nil; i++ {
			answer.Services[i].Outcome, err = tree.Services[i].Apply(tx)
		}
		return err
	})
	return ok(&answer), err
}

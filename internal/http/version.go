package http

import (
	"iter"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/domain/state"
)

var versionRoutes = []route{
	{"POST /v1/services/{service}/versions", write, smallBody, storeVersion},
	{"GET /v1/services/{service}/versions?limit&after", read, noBody, listVersions},
	{"GET /v1/services/{service}/versions/{id}", read, noBody, getVersion},
	{"DELETE /v1/services/{service}/versions/{id}", write, noBody, clearVersion},
	{"GET /v1/services/{service}/target", read, noBody, getTarget},
	{"PUT /v1/services/{service}/target", write, smallBody, setTarget},
}

type versionView struct {
	ID      string         `json:"id"`
	Created time.Time      `json:"created"`
	Target  bool           `json:"target"`
	Spec    jsontext.Value `json:"spec,omitzero"`
}

func viewVersion(l *ledger.Ledger, v *ledger.Version, withSpec bool) versionView {
	view := versionView{ID: v.ID, Created: v.Created, Target: l.Services.Get(v.Service).Target == v.ID}
	if withSpec {
		view.Spec = v.Spec.Document
	}
	return view
}

func storeVersion(c *call) (reply, error) {
	return c.withSpec(false, func(tx *ledger.Tx, next *spec.Service) (reply, error) {
		version, created, err := state.StoreVersion(tx, c.service(), next)
		if err != nil {
			return reply{}, err
		}
		return stored(created, viewVersion(tx.Ledger, version, false)), nil
	})
}

func listVersions(c *call) (reply, error) {
	items, p, err := list(c,
		ofService(c, func(tx *ledger.Tx, after string) iter.Seq[*ledger.Version] {
			return tx.Versions.Under(c.prefix(), after)
		}),
		func(tx *ledger.Tx, v *ledger.Version) (versionView, bool) {
			return viewVersion(tx.Ledger, v, false), true
		})
	return ok(struct {
		Versions []versionView `json:"versions"`
		page
	}{items, p}), err
}

func getVersion(c *call) (reply, error) {
	var answer versionView
	err := c.read(func(tx *ledger.Tx) error {
		version, err := state.Version(tx.Ledger, c.service(), c.param("id"))
		if err == nil {
			answer = viewVersion(tx.Ledger, version, c.may(write))
		}
		return err
	})
	return ok(&answer), err
}

func clearVersion(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return state.ClearVersion(tx, c.service(), c.param("id")) })
}

func getTarget(c *call) (reply, error) {
	var answer versionView
	err := c.read(func(tx *ledger.Tx) error {
		service, err := pod.Service(tx.Ledger, c.service())
		if err != nil {
			return err
		}
		if service.Target == "" || service.Uninstalled {
			return problem.New(problem.NotFound, "not_found", "the service has no target")
		}
		answer = viewVersion(tx.Ledger, pod.Target(tx.Ledger, service), c.may(write))
		return nil
	})
	return ok(&answer), err
}

func setTarget(c *call) (reply, error) {
	var b struct {
		Version string `json:"version" validate:"id"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	var answer changedService
	err := c.write(func(tx *ledger.Tx) error {
		update, err := state.SetTarget(tx, c.service(), b.Version)
		if err == nil {
			answer = viewUpdate(tx.Ledger, update.Service, update.Kill)
		}
		return err
	})
	return ok(&answer), err
}

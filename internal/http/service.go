package http

import (
	"cmp"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/domain/state"
	"github.com/berth/berth/internal/format/dcos"
	"github.com/berth/berth/internal/format/mesos"
)

var serviceRoutes = []route{
	{"GET /v1/services?limit&after", read, noBody, listServices},
	{"PUT /v1/services/{service}?dry_run", write, smallBody, putService},
	{"GET /v1/services/{service}", read, noBody, getService},
	{"DELETE /v1/services/{service}", write, noBody, uninstall},
	{"POST /v1/services/{service}/statuses", write, smallBody, reportStatus},
	{"GET /v1/services/{service}/reconcile", read, noBody, reconcile},
}

type serviceView struct {
	ID        string         `json:"id"`
	Name      string         `json:"name,omitempty"`
	State     string         `json:"state"`
	Version   string         `json:"version,omitempty"`
	Source    ledger.Source  `json:"source,omitempty"`
	Framework string         `json:"framework_id,omitempty"`
	Roles     []string       `json:"roles"`
	Pods      map[string]int `json:"pods"` // the count of each type
	Ignored   []spec.Ignored `json:"ignored"`
}

func viewService(l *ledger.Ledger, s *ledger.Service) serviceView {
	view := serviceView{ID: s.ID, State: "installed", Source: s.Source, Framework: s.Framework, Roles: s.Roles, Pods: map[string]int{}}
	switch target := pod.Target(l, s); {
	case pod.Gone(l, s):
		view.State = "uninstalled"
	case s.Uninstalled:
		view.State = "uninstalling"
	case target != nil:
		view.Name, view.Version, view.Ignored = target.Spec.Name, target.ID, target.Spec.Ignored
		for _, podType := range target.Spec.Pods {
			view.Pods[podType.Type] = podType.Count
		}
	}
	return view
}

// changedService is the answer to a change of spec.
type changedService struct {
	serviceView
	Kill []mesos.Call `json:"kill"`
}

func viewUpdate(l *ledger.Ledger, service *ledger.Service, kills []pod.Kill) changedService {
	return changedService{viewService(l, service), killCalls(framework(service), kills)}
}

// framework is the id that a service's calls carry. Without a master, that is the service's own.
func framework(service *ledger.Service) string { return cmp.Or(service.Framework, service.ID) }

func killCalls(framework string, kills []pod.Kill) []mesos.Call {
	return views(kills, func(k pod.Kill) mesos.Call { return mesos.Kill(framework, k.Task, k.Node) })
}

func listServices(c *call) (reply, error) {
	items, p, err := list(c,
		func(tx *ledger.Tx, after string) (iter.Seq[*ledger.Service], error) {
			return tx.Services.After(after), nil
		},
		func(tx *ledger.Tx, s *ledger.Service) (serviceView, bool) {
			return viewService(tx.Ledger, s), !pod.Gone(tx.Ledger, s)
		})
	return ok(struct {
		Services []serviceView `json:"services"`
		page
	}{items, p}), err
}

// withSpec runs a command on the spec in the body. A spec is read in the config's units, and outside the command
// so that other calls need not wait for it.
func (c *call) withSpec(dryRun bool, command func(*ledger.Tx, *spec.Service) (reply, error)) (answer reply, _ error) {
	text, err := c.text()
	if err != nil {
		return reply{}, err
	}
	var units *config.Config
	if err := c.read(func(tx *ledger.Tx) error { units = tx.Config; return nil }); err != nil {
		return reply{}, err
	}
	next, err := dcos.ParseIn(text, units.Type)
	if err != nil {
		return reply{}, err
	}
	err = c.run(dryRun, func(tx *ledger.Tx) (err error) {
		if tx.Config != units {
			if next, err = dcos.ParseIn(text, tx.Config.Type); err != nil {
				return err
			}
		}
		answer, err = command(tx, next)
		return err
	})
	return answer, err
}

func putService(c *call) (reply, error) {
	dryRun, err := c.flag("dry_run")
	if err != nil {
		return reply{}, err
	}
	return c.withSpec(dryRun, func(tx *ledger.Tx, next *spec.Service) (reply, error) {
		update, err := pod.Put(tx, c.service(), next)
		if err != nil {
			return reply{}, err
		}
		return stored(update.Created && !dryRun, viewUpdate(tx.Ledger, update.Service, update.Kill)), nil
	})
}

func getService(c *call) (reply, error) {
	var answer struct {
		serviceView
		Spec jsontext.Value `json:"spec,omitzero"`
		Kill []mesos.Call   `json:"kill"`
	}
	err := c.read(func(tx *ledger.Tx) error {
		service := tx.Services.Get(c.service())
		if service == nil || pod.Gone(tx.Ledger, service) {
			return problem.Missing("service", c.service())
		}
		answer.serviceView, answer.Kill = viewService(tx.Ledger, service), killCalls(framework(service), pod.Unwanted(tx.Ledger, service.ID))
		if target := pod.Target(tx.Ledger, service); target != nil && c.may(write) {
			answer.Spec = target.Spec.Document
		}
		return nil
	})
	return ok(&answer), err
}

func uninstall(c *call) (reply, error) {
	var answer changedService
	err := c.write(func(tx *ledger.Tx) error {
		service, kills, err := pod.Uninstall(tx, c.service())
		if err == nil {
			answer = viewUpdate(tx.Ledger, service, kills)
		}
		return err
	})
	return ok(&answer), err
}

func reportStatus(c *call) (reply, error) {
	var status mesos.TaskStatus
	if err := c.decodeWith(&status); err != nil {
		return reply{}, err
	}
	if err := status.Check(); err != nil {
		return reply{}, err
	}
	whole, err := mesos.Stored(&status)
	if err != nil {
		return reply{}, err
	}
	var answer struct {
		Outcome     pod.Outcome  `json:"outcome"`
		Acknowledge *mesos.Call  `json:"acknowledge,omitzero"`
		Kill        []mesos.Call `json:"kill"`
	}
	err = c.write(func(tx *ledger.Tx) error {
		service, err := pod.Service(tx.Ledger, c.service())
		if err != nil {
			return err
		}
		outcome, kills := state.Report(tx, service.ID, &pod.Status{
			Task: status.TaskID.Value, State: ledger.TaskState(status.State), Update: status.UUID, Message: status.Message, Healthy: status.Healthy,
		}, whole)
		answer.Outcome, answer.Acknowledge, answer.Kill = outcome, mesos.Acknowledge(framework(service), status), killCalls(framework(service), kills)
		return nil
	})
	return ok(&answer), err
}

func reconcile(c *call) (reply, error) {
	var answer mesos.Call
	err := c.read(func(tx *ledger.Tx) error {
		service, err := pod.Service(tx.Ledger, c.service())
		if err == nil {
			answer = mesos.Reconcile(framework(service), views(pod.Unsettled(tx.Ledger, service.ID), func(t *ledger.Task) mesos.ReconcileTask {
				return mesos.ReconcileTask{TaskID: mesos.ID{Value: t.ID}, AgentID: mesos.ID{Value: t.Node}}
			}))
		}
		return err
	})
	return ok(&answer), err
}

package http

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/format/dcos"
	"github.com/berth/berth/internal/format/mesos"
)

var podRoutes = []route{
	{"POST /v1/services/{service}/pods/{pod}/place", write, largeBody, placePod},
	{"POST /v1/services/{service}/offers", write, largeBody, runCycle},
	{"GET /v1/pods?limit&after&service&node", read, noBody, listPods},
	{"GET /v1/services/{service}/pods?limit&after&node", read, noBody, listPods},
	{"GET /v1/services/{service}/pods/{pod}", read, noBody, getPod},
	{"DELETE /v1/services/{service}/pods/{pod}", write, noBody, deletePod},
}

func placePod(c *call) (reply, error) {
	var b struct {
		ID      string     `json:"id" validate:"omitempty,id"`
		Offers  *offerList `json:"offers"`
		Tasks   []string   `json:"tasks" validate:"max=128"`
		Replace bool       `json:"replace"`
		DryRun  bool       `json:"dry_run"`
	}
	if err := c.decodeOptional(&b); err != nil {
		return reply{}, err
	}
	offers, err := readOffers(b.Offers)
	if err != nil {
		return reply{}, err
	}
	ask := &pod.Ask{Service: c.service(), Pod: c.param("pod"), ID: b.ID, Tasks: b.Tasks, Replace: b.Replace, Offers: offers}
	var result pod.Placement
	err = c.run(b.DryRun, func(tx *ledger.Tx) (err error) {
		result, err = pod.Place(tx, ask)
		return err
	})
	if err != nil {
		return reply{}, err
	}
	answer := struct {
		Placed     bool              `json:"placed"`
		Offer      string            `json:"offer_id,omitempty"`
		Node       string            `json:"node,omitempty"`
		Operations []mesos.Operation `json:"operations"`
		Tasks      []taskView        `json:"tasks"`
		Kill       []mesos.Call      `json:"kill"`
		refusalView
		DryRun bool `json:"dry_run,omitzero"`
	}{Tasks: viewTasks(result.Tasks, time.Time{}), refusalView: viewRefusal(result.Refusal), DryRun: b.DryRun}
	if plan := result.Plan; plan != nil {
		answer.Placed, answer.Offer, answer.Node, answer.Kill = true, plan.Offer, plan.Node, killCalls(plan.Framework, result.Kill)
		answer.Operations, err = dcos.Operations(plan)
	}
	return ok(&answer), err
}

// defaultRefusal is how long Mesos itself withholds what a framework turns down, in seconds.
const defaultRefusal = 5.0

type verdictView struct {
	Offers []string   `json:"offer_ids"`
	Node   string     `json:"node"`
	Pods   []string   `json:"pods"`
	Call   mesos.Call `json:"call"`
}

type unplacedPod struct {
	Pod string `json:"pod"`
	refusalView
}

func runCycle(c *call) (reply, error) {
	var b struct {
		ID            string     `json:"id" validate:"omitempty,id"`
		Offers        *offerList `json:"offers" validate:"required"`
		RefuseSeconds *float64   `json:"refuse_seconds" validate:"omitempty,gte=0,lte=31536000"`
		DryRun        bool       `json:"dry_run"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	offers, err := readOffers(b.Offers)
	if err != nil {
		return reply{}, err
	}
	var round pod.Round
	err = c.run(b.DryRun, func(tx *ledger.Tx) (err error) {
		round, err = pod.Cycle(tx, c.service(), b.ID, offers)
		return err
	})
	if err != nil {
		return reply{}, err
	}
	framework := cmp.Or(round.Framework, c.service())
	answer := struct {
		Verdicts []verdictView     `json:"verdicts"`
		Unplaced []unplacedPod     `json:"unplaced"`
		Request  *mesos.Call       `json:"request,omitzero"`
		Kill     []mesos.Call      `json:"kill"`
		Orphans  []reservationView `json:"orphans"`
		DryRun   bool              `json:"dry_run,omitzero"`
	}{
		Unplaced: views(round.Unplaced, func(u pod.Unplaced) unplacedPod { return unplacedPod{u.Pod, viewRefusal(u.Refusal)} }),
		Kill:     killCalls(framework, round.Kill), Orphans: views(round.Orphans, viewReservation), DryRun: b.DryRun,
	}
	if len(round.Unplaced) > 0 {
		answer.Request = new(mesos.Request(framework, views(round.Unplaced, resourceRequest)))
	}
	for i := range round.Verdicts {
		verdict, err := viewVerdict(&round.Verdicts[i], *cmp.Or(b.RefuseSeconds, new(defaultRefusal)))
		if err != nil {
			return reply{}, err
		}
		answer.Verdicts = append(answer.Verdicts, verdict)
	}
	return ok(&answer), nil
}

func viewVerdict(v *pod.Verdict, refuseSeconds float64) (verdictView, error) {
	view := verdictView{v.Offers, v.Agent, views(v.Plans, (*pod.Plan).Name), mesos.Decline(v.Framework, v.Offers, refuseSeconds)}
	operations := mesos.WriteOperations(v.Releases, v.Unstacked)
	for _, plan := range v.Plans {
		launch, err := dcos.Operations(plan)
		if err != nil {
			return view, err
		}
		operations = append(operations, launch...)
	}
	if len(operations) > 0 {
		view.Call = mesos.Accept(v.Framework, v.Offers, operations, refuseSeconds)
	}
	return view, nil
}

func resourceRequest(u pod.Unplaced) mesos.ResourceRequest {
	return mesos.ResourceRequest{AgentID: mesos.ID{Value: u.Agent}, Resources: views(u.Needs, func(s resource.Scalar) mesos.Resource {
		return mesos.WriteResource(offer.Resource{Name: s.Name, Value: resource.ScalarValue(s.Amount)}, false)
	})}
}

type podView struct {
	podName
	Type     string     `json:"type"`
	Index    int        `json:"index"`
	State    string     `json:"state"`
	Node     string     `json:"node"`
	Hostname string     `json:"hostname"`
	Zone     string     `json:"zone,omitempty"`
	Region   string     `json:"region,omitempty"`
	Executor string     `json:"executor_id,omitempty"`
	MovingTo string     `json:"moving_to,omitempty"`
	Tasks    []taskView `json:"tasks"`
}

func (c *call) viewPod(tx *ledger.Tx, p *ledger.Pod) podView {
	tasks := views(slices.Collect(tx.TasksByOwner.Of(p.Key())), c.visible)
	l := &p.Location
	return podView{viewPodName(p), p.Type, p.Index, pod.State(tasks), p.Node, l.Hostname, l.Zone, l.Region, p.Executor, p.MovingTo(), viewTasks(tasks, tx.Now)}
}

// serviceFilter returns the service that a list is of: the one in the path, which must exist, or else in the query.
func (c *call) serviceFilter(l *ledger.Ledger) (string, error) {
	if c.service() == "" {
		return spec.Key(c.query.Get("service")), nil
	}
	_, err := pod.Service(l, c.service())
	return c.service(), err
}

func listPods(c *call) (reply, error) {
	node, service := c.query.Get("node"), ""
	items, p, err := list(c,
		func(tx *ledger.Tx, after string) (_ iter.Seq[*ledger.Pod], err error) {
			switch service, err = c.serviceFilter(tx.Ledger); {
			case node != "":
				return tx.PodsByNode.After(node, after), err
			case service != "":
				return tx.Pods.Under(ledger.Scoped(service, ""), after), err
			}
			return tx.Pods.After(after), nil
		},
		func(tx *ledger.Tx, p *ledger.Pod) (podView, bool) {
			return c.viewPod(tx, p), matches(service, p.Service)
		})
	return ok(struct {
		Pods []podView `json:"pods"`
		page
	}{items, p}), err
}

func getPod(c *call) (reply, error) {
	var answer struct {
		podView
		Reservations []reservationView `json:"reservations"`
	}
	err := c.read(func(tx *ledger.Tx) error {
		seat := tx.Pods.Get(ledger.Scoped(c.service(), c.param("pod")))
		if seat == nil {
			return problem.Missing("placed pod", c.param("pod"))
		}
		answer.podView, answer.Reservations = c.viewPod(tx, seat), views(slices.Collect(tx.ReservationsByPod.Of(seat.Key())), viewReservation)
		return nil
	})
	return ok(&answer), err
}

type killList struct {
	Kill []mesos.Call `json:"kill"`
}

func deletePod(c *call) (reply, error) {
	var answer killList
	err := c.write(func(tx *ledger.Tx) error {
		kills, err := pod.Delete(tx, c.service(), c.param("pod"))
		if err == nil {
			answer.Kill = killCalls(framework(tx.Services.Get(c.service())), kills)
		}
		return err
	})
	return ok(&answer), err
}

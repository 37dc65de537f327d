// Package simulate replays a trace of tasks on a list of nodes, with the code that a server decides by.
package simulate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/nodelist"
)

// The modes.
const (
	ByTime = "time" // tasks arrive, wait for room, run and leave
	Fill   = "fill" // tasks come in the order of the file and stay; what does not fit is dropped
)

// Options are all optional but Policies.
type Options struct {
	Mode     string // by time if the trace has arrivals, unless given
	Policies []string
	Config   []byte        // a cluster's, as YAML or JSON
	Resource string        // to plot; the one in most demand for its capacity unless given
	Speedup  float64       // divides the times between arrivals, and not durations
	Until    time.Duration // after the first arrival, when the replay stops
	// Progress is told of tasks that have been placed or dropped, under each policy and from several goroutines.
	Progress func(tasks int)
}

// Report compares policies.
type Report struct {
	Mode     string           `json:"mode"`
	Nodes    int              `json:"nodes"`    // that are ready
	Capacity resource.Amounts `json:"capacity"` // of those, in the resources that the trace asks for
	Tasks    int              `json:"tasks"`    // that arrived
	Resource string           `json:"resource"`
	Outcomes []Outcome        `json:"policies"`
	Notes    []string         `json:"-"`
}

// Outcome is what one policy made of the trace.
type Outcome struct {
	Policy   placement.Policy `json:"policy"`
	Placed   int              `json:"placed"`
	Unplaced int              `json:"unplaced"`
	Nodes    int              `json:"peak_nodes"` // the most that had tasks at one time
	// Allocated is a percentage of the capacity: after a fill, or as a mean over the span.
	Allocated map[string]float64 `json:"allocated_percent"`
	Span      *float64           `json:"span_seconds,omitzero"` // from the first arrival to the last event
	Waits     *Waits             `json:"wait_seconds,omitzero"`

	steps []step
}

// Waits sums up how long the placed tasks waited.
type Waits struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// simulation is what the replays share. None of them changes it.
type simulation struct {
	Options
	nodes    *nodelist.List
	trace    *Trace
	document config.Document
	jobs     []*job    // in the order of arrival
	demands  []float64 // of each job, as a percentage of the plotted resource
	report   Report
}

// Run replays a trace under each policy. The same input gives the same report.
func Run(ctx context.Context, nodes *nodelist.List, trace *Trace, options Options) (*Report, error) {
	s := &simulation{Options: options, nodes: nodes, trace: trace}
	if s.Progress == nil {
		s.Progress = func(int) {}
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	s.report.Outcomes = make([]Outcome, len(s.Policies))
	group, ctx := errgroup.WithContext(ctx)
	for i, policy := range s.Policies {
		group.Go(func() (err error) {
			s.report.Outcomes[i], err = s.replay(ctx, placement.Policy(policy))
			return err
		})
	}
	return &s.report, group.Wait()
}

// CheckPolicies refuses what is not a list of distinct policies.
func CheckPolicies(policies []string) error {
	for i, policy := range policies {
		if err := config.CheckPolicy(placement.Policy(cmp.Or(policy, " "))); err != nil {
			return invalid("%.32q %v", policy, err)
		}
		if slices.Contains(policies[:i], policy) {
			return invalid("%s is given twice", policy)
		}
	}
	if len(policies) == 0 {
		return invalid("names no policy")
	}
	return nil
}

func (s *simulation) prepare() error {
	timed := s.trace.field("arrival") != nil
	if s.Mode == "" && timed {
		s.Mode = ByTime
	}
	s.Mode = cmp.Or(s.Mode, Fill)
	if s.Mode == Fill && (s.Until > 0 || cmp.Or(s.Speedup, 1) != 1) {
		return invalid("--speedup and --until need --mode time")
	}
	s.report.Mode = s.Mode
	if err := s.readConfig(); err != nil {
		return under("the config", err)
	}
	l, err := s.cluster("")
	if err != nil {
		return err
	}
	s.order()
	return s.weigh(l)
}

func (s *simulation) readConfig() error {
	if s.Config == nil {
		return nil
	}
	text, err := body.FromYAML(s.Config)
	if err != nil {
		return err
	}
	if err := body.Decode(text, &s.document, body.Strict); err != nil {
		return err
	}
	var preempting []string
	for i := range s.document.Queues {
		if q := &s.document.Queues[i]; q.Preemption != nil && *q.Preemption {
			q.Preemption, preempting = nil, append(preempting, q.Name)
		}
	}
	if preempting != nil {
		s.report.Notes = append(s.report.Notes, "preemption is not simulated, and is turned off for "+strings.Join(preempting, ", "))
	}
	return nil
}

// cluster returns an idle cluster that has the nodes and the config.
func (s *simulation) cluster(policy placement.Policy) (*ledger.Ledger, error) {
	l, document := ledger.New(), s.document
	document.Policy = policy
	if err := command(l, 0, func(tx *ledger.Tx) error { return inventory.PutConfig(tx, document) }, nil); err != nil {
		return nil, under("the config", err)
	}
	return l, under("the node list", command(l, 0, s.nodes.Put, nil))
}

// order makes the jobs that arrive, with times that count from the first.
func (s *simulation) order() {
	first := slices.MinFunc(s.trace.jobs, func(a, b job) int { return cmp.Compare(a.arrival, b.arrival) }).arrival
	for _, j := range s.trace.jobs {
		j.arrival = int64(float64(j.arrival-first) / cmp.Or(s.Speedup, 1))
		if s.Mode == Fill {
			j.arrival, j.duration, j.ask.Wait = 0, forever, new(false)
		}
		if s.Until == 0 || j.arrival <= s.Until.Milliseconds() {
			s.jobs, s.report.Tasks = append(s.jobs, &j), s.report.Tasks+j.ask.Tasks()
		}
	}
	slices.SortStableFunc(s.jobs, func(a, b *job) int { return cmp.Compare(a.arrival, b.arrival) })
}

// weigh sets the demand against the capacity, and so chooses the resource to plot.
func (s *simulation) weigh(l *ledger.Ledger) error {
	capacity, demand := map[string]resource.Amount{}, map[string]float64{}
	for n := range l.Nodes.After("") {
		if n.State == node.Ready {
			s.report.Nodes++
			for _, scalar := range n.Resources {
				capacity[scalar.Name] += scalar.Amount // the fleet has checked that its sums fit
			}
		}
	}
	sizes := make([]resource.Amounts, len(s.jobs))
	for i, j := range s.jobs {
		var err error
		if sizes[i], err = l.Config.Demand(j.ask.Resources); err != nil {
			return s.trace.blame(j, "resources", err)
		}
		for _, scalar := range sizes[i] {
			if scalar.Amount > 0 && capacity[scalar.Name] > 0 {
				demand[scalar.Name] += float64(scalar.Amount) * float64(j.ask.Tasks()) / float64(capacity[scalar.Name])
			}
		}
	}
	for name := range demand {
		s.report.Capacity = s.report.Capacity.With(name, capacity[name])
	}
	if len(demand) == 0 {
		return invalid("no ready node has any of the resources that the trace asks for")
	}
	s.report.Resource = slices.MaxFunc(s.report.Capacity, func(a, b resource.Scalar) int { return cmp.Compare(demand[a.Name], demand[b.Name]) }).Name
	if s.Resource != "" {
		if s.report.Resource, _ = resource.Canonical(s.Resource); demand[s.report.Resource] == 0 {
			return invalid("--resource must be one that the trace asks for and the nodes have: %s", strings.Join(s.report.Resources(), ", "))
		}
	}
	for i, j := range s.jobs {
		s.demands = append(s.demands, 100*float64(sizes[i].Get(s.report.Resource))*float64(j.ask.Tasks())/float64(capacity[s.report.Resource]))
	}
	return nil
}

// Resources names those that were measured.
func (r *Report) Resources() (names []string) {
	for _, scalar := range r.Capacity {
		names = append(names, scalar.Name)
	}
	return names
}

// under says which input an error is in.
func under(input string, err error) error {
	var faults problem.Faults
	for _, fault := range nodelist.Faults(err) {
		faults.Add(strings.TrimSuffix(input+"'s "+fault.Field, "'s "), fault.Code, "%s", fault.Message)
	}
	return cmp.Or(faults.Err(), err)
}

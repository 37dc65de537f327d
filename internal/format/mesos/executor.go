package mesos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
)

// executor is an ExecutorInfo in a form that can be compared.
type executor struct {
	*ExecutorInfo
	resources []offer.Resource
	readable  bool       // its resources are valid, and the fields below are set
	pool      offer.Pool // its resources, without allocation roles
	rest      string     // all but its resources and its framework, spelled in one way
}

// readExecutor reads the executor of a task under LAUNCH. It returns one even with an error.
func readExecutor(info *ExecutorInfo) (*executor, error) {
	var faults problem.Faults
	faults.Include("executor_id", offer.CheckID(info.ExecutorID.Value))
	// An unknown name counts as no type at all.
	if info.Type == "DEFAULT" || info.Type == "UNKNOWN" {
		faults.Add("type", "not_allowed", "must be CUSTOM or absent outside a task group")
	}
	if info.Command == nil {
		faults.Include("command", required(""))
	}
	faults.Include("command", info.Command.check())
	faults.Include("container", info.Container.check())
	if share := info.Container.shareCgroups(); share != nil && *share {
		faults.Add("container.linux_info.share_cgroups", "not_allowed", "cannot be true for an executor")
	}
	faults.Include("shutdown_grace_period", info.ShutdownGracePeriod.check())
	faults.Include("labels", info.Labels.check())
	faults.Include("discovery", info.Discovery.check())

	e := &executor{ExecutorInfo: info}
	var err error
	e.resources, err = readUsed(info.Resources)
	faults.Include("resources", err)
	for i, r := range e.resources {
		if r.Shared {
			faults.Add(problem.Item("resources", i)+".shared", "not_allowed", "an executor cannot hold a shared volume")
		}
	}
	if err == nil {
		faults.Include("", e.prepare())
	}
	return e, faults.Err()
}

// prepare sets the fields by which executors are compared.
func (e *executor) prepare() (err error) {
	unallocated := slices.Clone(e.resources)
	for i := range unallocated {
		unallocated[i].Role = ""
	}
	if e.pool, err = offer.NewPool(unallocated); err != nil {
		return problem.Under("resources", err)
	}
	rest := *e.ExecutorInfo
	rest.Resources, rest.FrameworkID, rest.Command = nil, ID{}, rest.Command.normal()
	text, err := json.Marshal(&rest)
	if err == nil {
		err = (*jsontext.Value)(&text).Format(jsontext.ReorderRawObjects(true))
	}
	e.rest, e.readable = string(text), err == nil
	return err
}

// normal returns a copy without the differences that a master overlooks.
func (c *CommandInfo) normal() *CommandInfo {
	if c == nil {
		return nil
	}
	normal := *c
	normal.Shell = cmp.Or(c.Shell, new(Bool(true)))
	normal.URIs = slices.SortedStableFunc(slices.Values(c.URIs), func(a, b URI) int { return strings.Compare(a.Value, b.Value) })
	if c.Environment != nil {
		normal.Environment = new(*c.Environment)
		normal.Environment.Variables = slices.SortedStableFunc(slices.Values(c.Environment.Variables),
			func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
	}
	return &normal
}

func (e *executor) equal(other *executor) bool {
	return e.rest == other.rest && e.pool.Equal(&other.pool)
}

// allocatedElsewhere reports whether e's resources name an allocation role other than this one.
func (e *executor) allocatedElsewhere(role string) bool {
	return role != "" && slices.ContainsFunc(e.resources, func(r offer.Resource) bool { return r.Role != "" && r.Role != role })
}

// launchedAs reports whether placing e could have given the other executor, whose resources are slices of an offer.
func (e *executor) launchedAs(other *executor) bool {
	if e.rest != other.rest {
		return false
	}
	supply, supplyErr := offer.NewSupply(&offer.Offer{Resources: other.pool.Resources()})
	demand, demandErr := offer.NewDemand(wants(e.resources, false))
	if supplyErr != nil || demandErr != nil {
		return false
	}
	drawn, fits := supply.Draw(&demand)
	pool, err := offer.NewPool(slices.Concat(drawn...))
	return fits && err == nil && pool.Equal(&other.pool)
}

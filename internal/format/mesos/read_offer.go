package mesos

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// MaxOffers limits the offers of one call.
const MaxOffers = 10_000

// ReadOffers checks offers and converts them. Fault fields are relative to the list, as in "[2].resources[0].scalar".
func ReadOffers(offers []Offer) ([]offer.Offer, error) {
	if len(offers) > MaxOffers {
		return nil, problem.At(problem.TooLarge, "", "too_many", "has %d offers; the limit is %d", len(offers), MaxOffers)
	}
	var faults problem.Faults
	read := make([]offer.Offer, len(offers))
	seen := make(map[string]bool, len(offers))
	for i := 0; i < len(offers) && !faults.Full(); i++ {
		var err error
		if read[i], err = offers[i].read(); err != nil {
			faults.Include(problem.Item("", i), err)
		}
		id := offers[i].ID.Value
		if seen[id] {
			faults.Add(problem.Item("", i)+".id", "duplicate", "offer %.255q is given twice", id)
		}
		seen[id] = id != ""
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	return read, nil
}

func (o *Offer) read() (offer.Offer, error) {
	var faults problem.Faults
	out := offer.Offer{ID: o.ID.Value, Framework: o.FrameworkID.Value, Agent: o.AgentID.Value, Role: o.AllocationInfo.Role}
	faults.Include("id", checkName(out.ID))
	faults.Include("framework_id", checkName(out.Framework))
	faults.Include("agent_id", checkName(out.Agent))
	if out.Role != "" {
		faults.Include("allocation_info.role", offer.CheckRole(out.Role))
	}
	for i, id := range o.ExecutorIDs {
		if err := checkName(id.Value); err != nil {
			faults.Include(problem.Item("executor_ids", i), err)
		}
		out.Executors = append(out.Executors, id.Value)
	}
	var err error
	out.Location, err = o.location()
	faults.Include("", err)
	out.Resources, err = readMerged(o.Resources)
	faults.Include("resources", err)
	for i := range o.Resources {
		out.Role = cmp.Or(out.Role, o.Resources[i].AllocationInfo.Role)
	}
	out.Unstacked = unstacked(o.Resources)
	return out, faults.Err()
}

// unstacked reports whether resources are written in the format without stacks, and only in that.
func unstacked(resources []Resource) (found bool) {
	for i := range resources {
		if len(resources[i].Reservations) > 0 {
			return false
		}
		found = found || resources[i].unstacked()
	}
	return found
}

// readMerged converts resources, drops the empty ones and merges the addable ones.
func readMerged(resources []Resource) ([]offer.Resource, error) {
	var faults problem.Faults
	read := make([]offer.Resource, len(resources))
	for i := 0; i < len(resources) && !faults.Full(); i++ {
		var err error
		if read[i], err = ReadResource(&resources[i]); err != nil {
			faults.Include(problem.Item("", i), err)
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	pool, err := offer.NewPool(read)
	return pool.Resources(), err
}

func (o *Offer) location() (constraint.Location, error) {
	var faults problem.Faults
	domain := o.Domain.FaultDomain
	location := constraint.Location{Hostname: o.Hostname, Zone: domain.Zone.Name, Region: domain.Region.Name, Offered: true}
	faults.Include("hostname", checkName(location.Hostname))
	faults.Include("domain.fault_domain.zone.name", problem.CheckText(location.Zone))
	faults.Include("domain.fault_domain.region.name", problem.CheckText(location.Region))
	if len(o.Attributes) > 0 {
		location.Attributes = make([]constraint.Attribute, len(o.Attributes))
	}
	for i := range o.Attributes {
		var err error
		if location.Attributes[i], err = o.Attributes[i].read(); err != nil {
			faults.Include(problem.Item("attributes", i), err)
		}
	}
	return location, faults.Err()
}

func (a *Attribute) read() (none constraint.Attribute, err error) {
	if a.Name == nil {
		return none, required("name")
	}
	if err := checkEnum(a.Type, resource.KindScalar, resource.KindRanges, resource.KindSet, resource.KindText); err != nil {
		return none, problem.Under("type", err)
	}
	if err := checkValuePart(a.Type, a.Scalar, a.Ranges, a.Set, a.Text); err != nil {
		return none, err
	}
	switch a.Type {
	case resource.KindScalar:
		attribute, err := a.Scalar.Attribute(*a.Name)
		return attribute, problem.Under("scalar", err)
	case resource.KindRanges:
		list, err := a.Ranges.list()
		return constraint.Ranges(*a.Name, list), problem.Under("ranges", err)
	case resource.KindSet:
		return constraint.Set(*a.Name, a.Set.Item), nil
	}
	if a.Text.Value == nil {
		return none, required("text.value")
	}
	return constraint.Text(*a.Name, *a.Text.Value), nil
}

// Attribute reads the scalar as an attribute. An agent makes one of any digits, such as a machine's id,
// so one that is too large for an amount becomes the text that dcos-commons compares.
func (s *Scalar) Attribute(name string) (constraint.Attribute, error) {
	amount, err := s.amount()
	if errors.Is(err, resource.ErrOverflow) {
		if number, infinite := strconv.ParseFloat(string(s.Value), 64); infinite == nil {
			return constraint.Text(name, string(Float(number))+".000"), nil
		}
	}
	return constraint.Scalar(name, amount), err
}

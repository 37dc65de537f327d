package mesos

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// ReadResource checks a resource and converts its reservations to a stack. The result may be empty.
func ReadResource(r *Resource) (offer.Resource, error) {
	var faults problem.Faults
	out := offer.Resource{
		Name: r.Name, Role: r.AllocationInfo.Role, Provider: r.ProviderID.Value,
		Revocable: r.Revocable != nil, Shared: r.Shared != nil,
	}
	var err error
	out.Value, err = r.value()
	faults.Include("", err)
	out.Reservations, err = r.stack()
	faults.Include("", err)
	if r.Disk != nil {
		out.Source, out.Volume, err = r.Disk.read()
		faults.Include("disk", err)
	}
	faults.Include("", out.Check())
	return out, faults.Err()
}

func (r *Resource) value() (value resource.Value, err error) {
	value.Kind = r.Type
	if err := checkEnum(r.Type, resource.KindScalar, resource.KindRanges, resource.KindSet); err != nil {
		return value, problem.Under("type", err)
	}
	if err := checkValuePart(r.Type, r.Scalar, r.Ranges, r.Set, r.Text); err != nil {
		return value, err
	}
	switch r.Type {
	case resource.KindRanges:
		value.Ranges, err = r.Ranges.members()
		return value, problem.Under("ranges", err)
	case resource.KindSet:
		if value.Set = resource.NewSet(r.Set.Item...); len(value.Set) < len(r.Set.Item) {
			return value, problem.At(problem.Invalid, "set", "duplicate", "has an item twice")
		}
		return value, nil
	}
	value.Scalar, err = r.Scalar.amount()
	if err == nil && value.Scalar == 0 {
		if exact, _ := strconv.ParseFloat(string(r.Scalar.Value), 64); exact != 0 {
			err = problem.New(problem.Invalid, "too_small", "%s rounds to 0; the smallest amount is 0.001", r.Scalar.Value)
		}
	}
	return value, problem.Under("scalar", err)
}

// checkValuePart refuses a resource or an attribute that does not have exactly the value that its type names.
func checkValuePart(kind resource.Kind, scalar *Scalar, ranges *Ranges, set *Set, text *Text) error {
	return checkOnly(string(kind), part{"SCALAR", "scalar", scalar != nil}, part{"RANGES", "ranges", ranges != nil},
		part{"SET", "set", set != nil}, part{"TEXT", "text", text != nil})
}

func (s *Scalar) amount() (resource.Amount, error) {
	if s.Value == "" {
		return 0, required("value")
	}
	return resource.Round(string(s.Value))
}

// list returns the ranges as they were written.
func (rs *Ranges) list() ([]resource.Range, error) {
	list := make([]resource.Range, len(rs.Range))
	for i, r := range rs.Range {
		if r.Begin == nil || r.End == nil {
			return nil, problem.At(problem.Invalid, problem.Item("range", i), "required", "needs both begin and end")
		}
		list[i] = resource.Range{Begin: int64(*r.Begin), End: int64(*r.End)}
	}
	return list, nil
}

// members returns the numbers of a resource, each of which is named once.
func (rs *Ranges) members() (resource.Ranges, error) {
	list, err := rs.list()
	if err != nil {
		return nil, err
	}
	slices.SortFunc(list, func(a, b resource.Range) int { return cmp.Compare(a.Begin, b.Begin) })
	for i, r := range list {
		switch {
		case r.Begin < 0:
			return nil, problem.New(problem.Invalid, "negative", "%d is negative", r.Begin)
		case r.Begin > r.End:
			return nil, problem.New(problem.Invalid, "invalid_range", "%d-%d begins after it ends", r.Begin, r.End)
		case i > 0 && r.Begin <= list[i-1].End:
			return nil, problem.New(problem.Invalid, "overlap", "%d is in two ranges", r.Begin)
		}
	}
	return resource.Merge(list...), nil
}

// unstacked reports whether r has a field of the format without stacks.
func (r *Resource) unstacked() bool { return r.Role != nil || r.Reservation != nil }

// stack reads the reservations from either format, or from both if they agree.
func (r *Resource) stack() ([]offer.Reservation, error) {
	if len(r.Reservations) == 0 {
		return r.stackFromRole()
	}
	var faults problem.Faults
	stack := make([]offer.Reservation, len(r.Reservations))
	for i, entry := range r.Reservations {
		if err := checkEnum(entry.Type, static, dynamic); err != nil {
			faults.Include(problem.Item("reservations", i)+".type", err)
		}
		stack[i] = offer.Reservation{Dynamic: entry.Type != static, Role: entry.Role, Principal: entry.Principal, Labels: entry.Labels.read()}
	}
	if r.unstacked() {
		other, err := r.stackFromRole()
		faults.Include("", err)
		if err == nil && !(offer.Resource{Reservations: stack}).Same(offer.Resource{Reservations: other}) {
			faults.Add("reservations", "invalid_reservation", "must be one entry that agrees with role and reservation, or those must be absent")
		}
	}
	return stack, faults.Err()
}

func (r *Resource) stackFromRole() ([]offer.Reservation, error) {
	if r.Role == nil || *r.Role == offer.AnyRole {
		if r.Reservation != nil {
			return nil, problem.At(problem.Invalid, "reservation", "invalid_reservation", `needs a role other than "*" beside it`)
		}
		return nil, nil
	}
	if err := offer.CheckRole(*r.Role); err != nil {
		return nil, problem.Under("role", err)
	}
	entry := offer.Reservation{Role: *r.Role}
	if d := r.Reservation; d != nil {
		if d.Type != "" || d.Role != "" {
			return nil, problem.At(problem.Invalid, "reservation", "invalid_reservation", "takes no type or role; those belong in reservations")
		}
		entry.Dynamic, entry.Principal, entry.Labels = true, d.Principal, d.Labels.read()
	}
	return []offer.Reservation{entry}, nil
}

// read keeps absent labels (nil) apart from empty ones.
func (ls *Labels) read() []offer.Label {
	if ls == nil {
		return nil
	}
	labels := make([]offer.Label, len(ls.Labels))
	for i, label := range ls.Labels {
		labels[i] = offer.Label{Key: label.Key, Value: label.Value}
	}
	return labels
}

func (d *DiskInfo) read() (source *offer.Source, volume *offer.Volume, err error) {
	var faults problem.Faults
	if d.Source != nil {
		source, err = d.Source.read()
		faults.Include("source", err)
	}
	switch {
	case d.Persistence != nil && d.Volume != nil:
		volume = &offer.Volume{ID: d.Persistence.ID, Principal: d.Persistence.Principal, Path: d.Volume.ContainerPath, ReadOnly: d.Volume.Mode == ReadOnly}
		faults.Include("persistence.id", checkName(volume.ID))
		faults.Include("volume", d.Volume.checkRequired())
		if d.Volume.HostPath != nil {
			faults.Add("volume.host_path", "not_allowed", "a persistent volume has no host path")
		}
	case d.Persistence != nil:
		faults.Add("volume", "required", "is required beside persistence")
	case d.Volume != nil:
		faults.Add("persistence", "required", "is required beside volume")
	case d.Source == nil:
		faults.Add("", "empty", "needs persistence or a source; leave it out for the root disk")
	}
	return source, volume, faults.Err()
}

func (v *Volume) checkRequired() error {
	var faults problem.Faults
	faults.Include("mode", checkEnum(v.Mode, ReadWrite, ReadOnly))
	if v.ContainerPath == "" {
		faults.Include("container_path", required(""))
	}
	return faults.Err()
}

func (s *DiskSource) read() (*offer.Source, error) {
	source := &offer.Source{Type: offer.SourceType(s.Type), ID: s.ID, Vendor: s.Vendor, Profile: s.Profile, Metadata: s.Metadata.read()}
	if err := checkEnum(source.Type, offer.Path, offer.Mount, offer.Block, offer.Raw); err != nil {
		return source, problem.Under("type", err)
	}
	if s.Path != nil && source.Type != offer.Path {
		return source, problem.At(problem.Invalid, "path", "not_allowed", "must be absent on a %s disk", s.Type)
	}
	if s.Mount != nil && source.Type != offer.Mount {
		return source, problem.At(problem.Invalid, "mount", "not_allowed", "must be absent on a %s disk", s.Type)
	}
	if part := cmp.Or(s.Path, s.Mount); part != nil {
		source.Root = new(part.Root)
	}
	return source, nil
}

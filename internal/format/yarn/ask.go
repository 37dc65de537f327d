package yarn

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// anyName is the resourceName of the ask that has a group's total.
const anyName = "*"

// The execution types.
const (
	guaranteed    = "GUARANTEED"
	opportunistic = "OPPORTUNISTIC"
)

// maxTags is half of a request's, since each is also carried in the form that is the application's own.
const maxTags = request.MaxTags / 2

// Ask is a ResourceRequestInfo.
type Ask struct {
	Priority   int32       `json:"priority"`
	ID         *int64      `json:"allocationRequestId"`
	Name       string      `json:"resourceName,omitempty"`
	Capability *Capability `json:"capability,omitzero"`
	Profile    string      `json:"profile,omitempty"`
	Count      *int        `json:"numContainers"`
	Relax      *bool       `json:"relaxLocality"`
	Label      *string     `json:"nodeLabelExpression,omitzero"`
	Execution  *Execution  `json:"executionTypeRequest,omitzero"`
	// Older releases have the fields of Execution here.
	FlatType    string `json:"executionType,omitempty"`
	FlatEnforce bool   `json:"enforceExecutionType,omitzero"`

	Tags       list[string] `json:"allocationTags,omitempty"`
	Constraint string       `json:"placementConstraint,omitempty"`
	// Spec stands for one ask for each of its entries.
	Spec string `json:"placementSpec,omitempty"`
}

// Execution is an ExecutionTypeRequestInfo.
type Execution struct {
	Type    string `json:"executionType"`
	Enforce bool   `json:"enforceExecutionType"`
}

// want is a checked ask, as a group keeps it.
type want struct {
	Name       string           `json:"name"`
	Unnamed    bool             `json:"unnamed,omitzero"` // constraint-style: it came without a resourceName
	Count      int              `json:"count"`
	Strict     bool             `json:"strict,omitzero"`
	Size       resource.Amounts `json:"size,omitempty"` // normalized; empty to follow the group
	Profile    string           `json:"profile,omitempty"`
	Label      string           `json:"label,omitempty"` // of an ANY ask, after defaulting
	Execution  *Execution       `json:"execution,omitzero"`
	Tags       []string         `json:"tags,omitempty"`
	Constraint string           `json:"constraint,omitempty"`

	field string // where the current call has it
}

func isRack(name string) bool { return strings.HasPrefix(name, "/") }

// expand replaces a spec with its entries, which take successive allocationRequestIds.
func (a *Ask) expand() (asks []Ask, _ error) {
	if a.Spec == "" {
		return []Ask{*a}, nil
	}
	entries, err := parseSpec(a.Spec)
	first := *cmp.Or(a.ID, new(int64(0)))
	switch {
	case err != nil:
		return nil, err
	case a.Constraint != "" || entries[0].tag != "" && (a.Count != nil || len(a.Tags) > 0):
		return nil, invalid("invalid", "has its own constraints, counts and tags; leave those out beside it")
	case first > math.MaxInt64-int64(len(entries)-1):
		return nil, invalid("overflow", "has more entries than there are ids from allocationRequestId on")
	}
	for i, entry := range entries {
		one := *a
		if one.ID, one.Constraint = new(first+int64(i)), entry.constraint; entry.tag != "" {
			one.Tags, one.Count = []string{entry.tag}, &entry.count
		}
		asks = append(asks, one)
	}
	return asks, nil
}

// check applies the application's and the cluster's defaults and limits to an ask.
func (s *session) check(a *Ask, leaf *config.Queue) (want, error) {
	var faults problem.Faults
	w := want{
		Name: cmp.Or(a.Name, anyName), Unnamed: a.Name == "", Strict: a.Relax != nil && !*a.Relax,
		Profile: a.Profile, Tags: a.Tags, Constraint: a.Constraint,
	}
	constrained := len(a.Tags) > 0 || a.Constraint != ""
	switch {
	case w.Unnamed && !constrained:
		faults.Add("resourceName", "required", "is required: *, a rack or a host")
	case w.Name != anyName && constrained:
		faults.Add("resourceName", "invalid", "must be * or absent beside tags and constraints")
	}
	faults.Include("resourceName", problem.CheckText(a.Name))
	if w.Count = *cmp.Or(a.Count, new(-1)); w.Count < 0 || w.Count > request.MaxCount {
		faults.Add("numContainers", "out_of_range", "must be given, from 0 to %d", request.MaxCount)
	}
	var err error
	w.Execution, err = a.execution()
	faults.Include("executionTypeRequest", err)
	s.checkPlacement(a, &faults)
	if w.Count == 0 {
		return w, faults.Err()
	}
	if w.Name == anyName {
		w.Label, err = request.Partition(s.Ledger, leaf, cmp.Or(a.Label, s.app.Label))
		faults.Include("nodeLabelExpression", err)
	} else if a.Label != nil && strings.TrimSpace(*a.Label) != "" {
		faults.Add("nodeLabelExpression", "invalid", "belongs on the group's * ask, not on a rack or host")
	}
	if a.Capability != nil || a.Profile != "" {
		w.Size, err = s.size(a, leaf)
		faults.Include("", err)
	}
	return w, faults.Err()
}

func (s *session) checkPlacement(a *Ask, faults *problem.Faults) {
	tagsField, constraintField := "allocationTags", "placementConstraint"
	if a.Spec != "" {
		tagsField, constraintField = "placementSpec", "placementSpec"
	}
	if len(a.Tags) > maxTags {
		faults.Add(tagsField, "too_many", "has %d tags; the limit is %d", len(a.Tags), maxTags)
	}
	for _, tag := range a.Tags {
		faults.Include(tagsField, checkTag(tag))
	}
	_, err := s.affinity(a.Constraint)
	faults.Include(constraintField, err)
}

func (s *session) affinity(text string) ([]constraint.Affinity, error) {
	if text == "" {
		return nil, nil
	}
	one, err := parseConstraint(text, s.ownTag)
	list := []constraint.Affinity{one}
	if err == nil {
		err = renamed(constraint.CheckAffinities(list), func(string) string { return "" })
	}
	return list, err
}

func (s *session) ownTag(tag string) string { return s.prefix() + tag }

func (a *Ask) execution() (*Execution, error) {
	flat := Execution{a.FlatType, a.FlatEnforce}
	if a.Execution == nil && flat == (Execution{}) {
		return nil, nil
	}
	e := *cmp.Or(a.Execution, &flat)
	e.Type = cmp.Or(strings.ToUpper(e.Type), guaranteed)
	switch {
	case e.Type != guaranteed && e.Type != opportunistic:
		return nil, invalid("invalid", "the executionType must be %s or %s", guaranteed, opportunistic)
	case flat.Type != "" && !strings.EqualFold(flat.Type, e.Type):
		return nil, invalid("invalid", "disagrees with the executionType beside it")
	}
	return &e, nil
}

// size is the profile with the components of the capability that are above 0, normalized.
func (s *session) size(a *Ask, leaf *config.Queue) (resource.Amounts, error) {
	overrides, err := s.types.readCapability(a.Capability)
	if err != nil {
		return nil, problem.Beneath("capability", err)
	}
	overrides = slices.DeleteFunc(overrides, func(s resource.Scalar) bool { return s.Amount == 0 })
	size, err := s.Config.Size(a.Profile, overrides, leaf)
	if err == nil && len(s.types.counted(size)) == 0 {
		return nil, problem.At(problem.Invalid, "capability", "empty", "asks for nothing")
	}
	return size, renamed(err, func(field string) string {
		if name, ok := strings.CutPrefix(field, "resources."); ok {
			return "capability." + yarnName(name)
		}
		return field
	})
}

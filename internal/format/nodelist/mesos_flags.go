package nodelist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/mesos"
)

// ReadFlags reads one node from the --resources and --attributes of a Mesos agent.
func ReadFlags(id, resourcesFlag, attributesFlag string, roles []string) (*List, error) {
	var faults problem.Faults
	l, n := newList(Mesos), inventory.NodeDocument{ID: id}
	for _, item := range items(attributesFlag) {
		name, value, _ := strings.Cut(item, ":")
		switch name = strings.TrimSpace(name); {
		case name == "" || strings.TrimSpace(value) == "":
			faults.Add("--attributes", "invalid", "%.64q is not name:value", item)
		case n.Attributes[name] != nil:
			faults.Add("--attributes", "duplicate", "%.64q is given twice; for several values write {a,b}", name)
		default:
			faults.Include("--attributes "+name, readAttribute(&n, name, value))
		}
	}
	resources := readResourcesFlag(resourcesFlag, &faults)
	for _, name := range []string{resource.CPUs, resource.Mem, resource.Disk, resource.Ports} {
		if !slices.ContainsFunc(resources, func(r offer.Resource) bool { return r.Name == name }) {
			l.note("", "--resources does not name %s; an agent would detect or assume that, and Berth does not", name)
		}
	}
	faults.Include("--resources", l.addWith(n, resources, roles))
	return l, faults.Err()
}

var resourcePattern = regexp.MustCompile(`^([^():]+?)\s*(?:\(\s*([^():]+?)\s*\)\s*)?:([^:]+)$`)

func readResourcesFlag(text string, faults *problem.Faults) (resources []offer.Resource) {
	const field = "--resources"
	if jsontext.Value(text).Kind() == '[' {
		var list []mesos.Resource
		faults.Include(field, body.Decode([]byte(text), &list))
		resources = readFull(field, list, faults)
	} else {
		for _, item := range items(text) {
			parts := resourcePattern.FindStringSubmatch(item)
			if parts == nil {
				faults.Add(field, "invalid", "%.64q is not name:value or name(role):value; put ; between resources", item)
				continue
			}
			r, err := parseResource(parts[1], cmp.Or(parts[2], offer.AnyRole), parts[3])
			faults.Include(field+" "+parts[1], err)
			resources = append(resources, r)
		}
	}
	if len(resources) == 0 && len(*faults) == 0 {
		faults.Add(field, "required", "names no resource")
	}
	return resources
}

func items(flag string) (list []string) {
	for _, item := range strings.FieldsFunc(flag, func(r rune) bool { return r == ';' || r == '\n' }) {
		if item = strings.TrimSpace(item); item != "" {
			list = append(list, item)
		}
	}
	return list
}

func parseResource(name, role, text string) (r offer.Resource, err error) {
	if r.Name = name; role != offer.AnyRole {
		r.Reservations = []offer.Reservation{{Role: role}}
	}
	if r.Value, err = parseValue(text); err != nil {
		return r, err
	}
	if r.Value.Kind == resource.KindText {
		return r, invalid("%.64q is not a number of at least 0 without a unit, [ranges] or a {set}; mem and disk are in MiB", text)
	}
	return r, r.Check()
}

// parseValue reads 1.5, [1-2,5-6] or {a,b}. Of anything else it only says that it is text.
func parseValue(text string) (value resource.Value, err error) {
	switch text = strings.Join(strings.Fields(text), ""); {
	case strings.HasPrefix(text, "["):
		value.Kind = resource.KindRanges
		value.Ranges, err = resource.ParseRanges(text)
	case strings.HasPrefix(text, "{"):
		inner, closed := strings.CutSuffix(text[1:], "}")
		if !closed {
			return value, invalid("%.64q lacks its closing brace", text)
		}
		// The order stays, since constraints compare a set as it is written.
		value.Kind, value.Set = resource.KindSet, strings.FieldsFunc(inner, func(r rune) bool { return r == ',' })
	default:
		if amount, err := resource.Round(text); err == nil && amount >= 0 {
			return resource.ScalarValue(amount), nil
		}
		value.Kind = resource.KindText
	}
	return value, err
}

func readAttribute(n *inventory.NodeDocument, name, text string) error {
	value, err := parseValue(text)
	attribute := constraint.Text(name, strings.TrimSpace(text))
	switch value.Kind {
	case resource.KindScalar:
		attribute = constraint.Scalar(name, value.Scalar)
	case resource.KindRanges:
		attribute = constraint.Ranges(name, value.Ranges)
	case resource.KindSet:
		attribute = constraint.Set(name, value.Set)
	}
	if err == nil {
		setAttribute(n, name, attribute.JSON())
	}
	return err
}

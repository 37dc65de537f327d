// Package dcos reads the svc.yml of dcos-commons, and writes the launches that such a spec describes.
package dcos

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/format/body"
)

// Limits on one spec. Tasks, sets, ports and volumes are counted per pod type.
const (
	MaxDocument = 1 << 20 // bytes, both as sent and as JSON
	MaxPodTypes = 256
	MaxCount    = 100_000
	MaxTasks    = 128
	MaxSets     = 128
	MaxPorts    = 256
	MaxVolumes  = 64
	MaxRanges   = 64  // of one port
	MaxName     = 63  // characters of a service's name, without its slashes
	MaxEntries  = 256 // a pod's keys, networks, secrets, host volumes, external volumes and URIs, each
)

// The codes of spec.Ignored.
const (
	needsDCOS  = "needs_dcos"
	notActedOn = "not_acted_on"
)

// Parse reads svc.yml, as YAML or JSON. Its error is a *problem.Error with every fault. Broken JSON is
// Unreadable. Broken YAML is Invalid, which is how dcos-commons treats it, with a fault coded "unreadable".
func Parse(document []byte) (*spec.Service, error) { return ParseIn(document, resource.TypeOf) }

// ParseIn is Parse for a cluster that counts its custom resources in the units that typeOf gives.
func ParseIn(document []byte, typeOf func(name string) resource.Type) (*spec.Service, error) {
	document, err := toJSON(document)
	if err != nil {
		return nil, err
	}
	root, err := load(document)
	if err != nil {
		return nil, err
	}
	service := (&parser{typeOf: typeOf, advertised: map[string]*node{}, prefixes: map[string]*node{}, resources: map[string]bool{}}).service(root)
	if err := root.report.faults.Err(); err != nil {
		return nil, err
	}
	service.Document, service.Ignored = document, root.report.ignored
	return service, nil
}

// toJSON returns the document as compact JSON, which may still repeat a key. JSON does not go through
// the YAML reader, which refuses some of it, such as surrogate pairs.
func toJSON(document []byte) (jsontext.Value, error) {
	if len(document) > MaxDocument {
		return nil, tooLong()
	}
	compact := jsontext.Value(bytes.Clone(document))
	if compact.Compact(jsontext.AllowInvalidUTF8(false)) == nil {
		return compact, nil
	}
	converted, err := body.FromYAMLVerbatim(document)
	if err == nil {
		if len(converted) > MaxDocument {
			return nil, tooLong()
		}
		return converted, nil
	}
	faults := tagsByLine(document)
	if cause, ok := errors.AsType[*problem.Error](err); ok && cause.Kind == problem.Unreadable &&
		len(faults) == 0 && jsontext.Value(document).Kind() == '{' {
		return nil, body.Decode(document, new(jsontext.Value), jsontext.AllowDuplicateNames(true))
	}
	faults.Include("", err)
	return nil, faults.Err()
}

func tooLong() error {
	return problem.New(problem.Invalid, "too_long", "a spec is at most %d bytes, both as sent and as JSON", MaxDocument)
}

// parser holds what the rules that span pod types need.
type parser struct {
	name       string
	typeOf     func(name string) resource.Type
	advertised map[string]*node // port name to the port
	prefixes   map[string]*node // discovery prefix to the pod
	resources  map[string]bool  // the custom ones
}

func (p *parser) service(root *node) *spec.Service {
	p.name = serviceName(root.get("name"))
	scheduler := root.get("scheduler")
	service := &spec.Service{
		Name:      p.name,
		Principal: cmp.Or(line(scheduler.get("principal")), p.name+"-principal"),
		User:      cmp.Or(line(scheduler.get("user")), "root"),
	}
	if role := scheduler.get("role"); role.set() {
		service.OwnRole = line(role)
		if role.include(offer.CheckRole(service.OwnRole)); service.OwnRole == offer.AnyRole {
			role.fault("invalid", "nothing can be reserved for the role *")
		}
	}
	scheduler.get("zookeeper").ignore(notActedOn, "Berth keeps its state in its own database")
	scheduler.close()
	root.get("web-url").ignore(notActedOn, "Berth does not register the framework")

	pods := root.get("pods")
	for _, pod := range pods.atMost(MaxPodTypes, pods.members()) {
		service.Pods = append(service.Pods, p.pod(pod))
	}
	if len(service.Pods) == 0 {
		pods.fault("required", "needs at least one pod")
	}
	if limit := resource.MaxTypes - resource.BuiltInSlots; len(p.resources) > limit {
		pods.fault("too_many", "names %d custom resources; the limit is %d", len(p.resources), limit)
	}
	checkTaskNames(pods, service.Pods)
	checkPlans(root.get("plans"))
	root.close()
	return service
}

func checkPlans(plans *node) {
	plans.ignore(notActedOn, "the caller picks which tasks to launch, and when")
	for _, plan := range plans.members() {
		for _, phase := range plan.get("phases").members() {
			phase.only("strategy", "pod", "steps")
		}
		plan.only("strategy")
	}
}

// line reads short text without control characters.
func line(n *node) string {
	text := n.text()
	n.include(problem.CheckText(text))
	return text
}

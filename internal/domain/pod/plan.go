// Package pod is the life of a pod: what to reserve, create, launch, destroy and unreserve for it.
package pod

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/spec"
)

// Plan is what to do on one node or agent to launch tasks of one pod: Operations in order, then Launches.
type Plan struct {
	Offer      string              `json:"offer,omitempty"`
	Type       string              `json:"type"`
	Index      int                 `json:"index"`
	Node       string              `json:"node"`
	Location   constraint.Location `json:"location"`
	Framework  string              `json:"framework"`
	Unstacked  bool                `json:"unstacked,omitzero"`
	Operations []offer.Operation   `json:"operations,omitempty"`
	Executor   Executor            `json:"executor"`
	Launches   []Launch            `json:"launches"`
	Version    string              `json:"version"` // the id of Spec
	Spec       *spec.Service       `json:"-"`
}

// Executor runs a pod's tasks. While it runs, Mesos accepts only the very same description of it,
// so Spec is the version that it was started from.
type Executor struct {
	ID        string           `json:"id"`
	Resources []offer.Resource `json:"resources"`
	Version   string           `json:"version"`
	Spec      *spec.Service    `json:"-"`
	// Info is that very description, if another scheduler started the executor.
	Info          jsontext.Value `json:"info,omitzero"`
	SharedCgroups bool           `json:"shared_cgroups,omitzero"`
}

// Launch is one run of a task.
type Launch struct {
	Task      string           `json:"task"` // its name in the spec
	ID        string           `json:"id"`
	Resources []offer.Resource `json:"resources"`
	Ports     map[string]int64 `json:"ports,omitempty"` // by name; on an overlay network they are not among Resources
	Devices   []int            `json:"devices,omitempty"`
}

// Kill names a launch that is no longer wanted, and that its owner should stop.
type Kill struct {
	Task string `json:"task"`
	Node string `json:"node"`
}

// Name returns the name of the plan's pod.
func (p *Plan) Name() string { return Name(p.Type, p.Index) }

// Name returns the name of an instance.
func Name(podType string, index int) string { return podType + "-" + strconv.Itoa(index) }

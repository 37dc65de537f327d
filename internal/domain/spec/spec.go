// Package spec says what a service's pods need, and which changes to that are allowed.
package spec

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Service is one version of a service's spec, with its defaults filled in. It is never changed once built.
type Service struct {
	Name      string `json:"name"`
	Principal string `json:"principal"`
	User      string `json:"user"`
	OwnRole   string `json:"role,omitempty"` // in place of the one that follows from the name
	Pods      []Pod  `json:"pods"`           // in the order written
	// Document is the spec as it was written, in JSON. Ignored lists its fields that nothing acts on.
	Document jsontext.Value `json:"document"`
	Ignored  []Ignored      `json:"ignored,omitempty"`
}

// UnknownKey is the code of an ignored field that a pod does not have.
const UnknownKey = "unknown_field"

// Ignored is a field that is kept but not acted on.
type Ignored struct {
	Field   string `json:"field"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Pod is a type of pod.
type Pod struct {
	Type              string            `json:"type"`
	Count             int               `json:"count"`
	Constraints       []constraint.Rule `json:"constraints,omitempty"`
	PreReservedRole   string            `json:"pre_reserved_role,omitempty"`
	AllowDecommission bool              `json:"allow_decommission,omitzero"`
	// Overlay marks a pod whose networks give it an address of its own, so that it reserves no ports.
	Overlay bool     `json:"overlay,omitzero"`
	Volumes []Volume `json:"volumes,omitempty"` // the executor's, sorted by path
	Sets    []Set    `json:"sets"`              // only those that a task uses, sorted by name
	Tasks   []Task   `json:"tasks"`             // sorted by name
	// Template is what the executor and all the tasks need beyond placement. Only the spec's format reads it.
	Template jsontext.Value `json:"template,omitzero"`
}

// Goal is the state that a task should end up in.
type Goal string

// The goals. Only a task with the goal Running is launched unless it is named.
const (
	Running Goal = "RUNNING"
	Once    Goal = "ONCE"
	Finish  Goal = "FINISH"
)

// Task is a task of every instance of a pod.
type Task struct {
	Name string `json:"name"`
	Goal Goal   `json:"goal"`
	Set  string `json:"set"`
	// Template is what the task's launch needs beyond placement. Only the spec's format reads it.
	Template jsontext.Value `json:"template,omitzero"`
}

// Set is a resource set: what is reserved once for all the tasks that name it. Its name is not empty.
type Set struct {
	Name      string           `json:"name"`
	Resources resource.Amounts `json:"resources"`         // each above 0; gpus are whole
	Ports     []Port           `json:"ports,omitempty"`   // sorted by name
	Volumes   []Volume         `json:"volumes,omitempty"` // sorted by path
	// Template is what the set adds to the launch of its tasks. Only the spec's format reads it.
	Template jsontext.Value `json:"template,omitzero"`
}

// Port asks for one port.
type Port struct {
	Name   string          `json:"name"`
	Number int64           `json:"number,omitzero"`  // 0 asks for any
	Within resource.Ranges `json:"within,omitempty"` // narrows "any"
}

// VolumeType says where a volume's space comes from.
type VolumeType string

// A Root volume is part of the root disk. A Mount volume takes a disk of its own, whole.
const (
	Root  VolumeType = "ROOT"
	Mount VolumeType = "MOUNT"
)

// Volume asks for one persistent volume.
type Volume struct {
	Path string          `json:"path"`
	Type VolumeType      `json:"type"`
	Size resource.Amount `json:"size"`
	// Profiles lists the acceptable disks. With none, the disk must have no profile.
	Profiles []string `json:"profiles,omitempty"`
}

// Key returns the name under which a service is addressed: no leading slash, and "__" for the others.
func Key(name string) string { return strings.ReplaceAll(strings.TrimPrefix(name, "/"), "/", "__") }

// CheckKey refuses a spec that is sent to another service's address.
func (s *Service) CheckKey(key string) error {
	if own := Key(s.Name); own != key {
		return problem.At(problem.Invalid, "name", "name_mismatch", "%q belongs at /v1/services/%s", s.Name, own)
	}
	return nil
}

// Same compares amounts too, since one document reads differently once a resource has another unit.
func (s *Service) Same(other *Service) bool {
	return bytes.Equal(s.Document, other.Document) && slices.EqualFunc(s.Pods, other.Pods, func(a, b Pod) bool {
		return slices.EqualFunc(a.Sets, b.Sets, func(a, b Set) bool { return slices.Equal(a.Resources, b.Resources) })
	})
}

// Role returns the role that a pod's resources are reserved for.
func (s *Service) Role(pod *Pod) string {
	role := s.OwnRole
	if role == "" {
		role = Key(s.Name) + "-role"
	}
	if pod.PreReservedRole != "" {
		return pod.PreReservedRole + "/" + role
	}
	return role
}

// Pod returns a pod type, or nil.
func (s *Service) Pod(podType string) *Pod {
	return find(s.Pods, func(p Pod) bool { return p.Type == podType })
}

// Task returns a task, or nil.
func (p *Pod) Task(name string) *Task {
	return find(p.Tasks, func(t Task) bool { return t.Name == name })
}

// Set returns a resource set, or nil.
func (p *Pod) Set(name string) *Set { return find(p.Sets, func(s Set) bool { return s.Name == name }) }

func find[T any](items []T, match func(T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return &items[i]
	}
	return nil
}

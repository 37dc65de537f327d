// Package config is a cluster's settings: sizes, partitions and queues.
package config

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Limits on one config.
const (
	MaxProfiles   = 1000
	MaxPartitions = 256
	MaxQueues     = 2000
)

// Document is a config as it is written and stored. Every part is optional.
type Document struct {
	ResourceTypes []TypeDocument                 `json:"resource_types,omitempty"`
	Profiles      map[string]resource.Quantities `json:"profiles,omitempty"`
	Partitions    []Partition                    `json:"partitions,omitempty"`
	Queues        []QueueDocument                `json:"queues,omitempty"`
	Policy        placement.Policy               `json:"policy,omitempty"`
}

// Partition is a node label. Work without a label may borrow idle room in one that is not exclusive.
type Partition struct {
	Name      string `json:"name"`
	Exclusive *bool  `json:"exclusive,omitzero"` // true unless given
}

// Config is a checked document. It is never changed once built.
type Config struct {
	// Document has canonical names, amounts in base units, and its defaults filled in.
	Document Document

	sizes    []size // sorted by name
	profiles map[string]resource.Amounts
	queues   map[string]*Queue
	lenders  []string
}

// Key names the one config of a cluster.
func (*Config) Key() string { return "config" }

// Default returns the config of a cluster that has none.
func Default() *Config {
	config, _ := New(Document{})
	return config
}

// New checks a document.
func New(document Document) (*Config, error) {
	var faults problem.Faults
	for _, list := range []struct {
		field      string
		size, most int
	}{
		{"resource_types", len(document.ResourceTypes), resource.MaxTypes},
		{"profiles", len(document.Profiles), MaxProfiles},
		{"partitions", len(document.Partitions), MaxPartitions},
		{"queues", len(document.Queues), MaxQueues},
	} {
		if list.size > list.most {
			return nil, problem.Under(list.field, problem.TooMany(list.size, list.most))
		}
	}
	c := &Config{Document: Document{Policy: cmp.Or(document.Policy, placement.Pack)}}
	faults.Include("policy", CheckPolicy(document.Policy))
	c.readTypes(document.ResourceTypes, &faults)
	c.readProfiles(document.Profiles, &faults)
	c.readPartitions(document.Partitions, &faults)
	c.readQueues(document.Queues, &faults)
	return c, faults.Err()
}

// MarshalJSON writes the document.
func (c *Config) MarshalJSON() ([]byte, error) {
	return json.Marshal(c.Document, json.Deterministic(true))
}

// UnmarshalJSON reads and checks a document.
func (c *Config) UnmarshalJSON(data []byte) error {
	var document Document
	if err := json.Unmarshal(data, &document); err != nil {
		return err
	}
	checked, err := New(document)
	if err == nil {
		*c = *checked
	}
	return err
}

// CheckPolicy refuses an unknown policy. The empty one leaves the choice to the cluster.
func CheckPolicy(policy placement.Policy) error {
	if policy != "" && policy != placement.Pack && policy != placement.Spread {
		return problem.New(problem.Invalid, "invalid", "must be pack or spread")
	}
	return nil
}

var labelPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,254}$`)

// CheckLabel refuses what cannot name a partition. The empty label is the default partition.
func CheckLabel(label string) error {
	if label != "" && !labelPattern.MatchString(label) {
		return problem.New(problem.Invalid, "invalid_label",
			"%.64q is not one partition's name: up to 255 letters, digits, '-' and '_', starting with a letter or digit", label)
	}
	return nil
}

func (c *Config) readPartitions(partitions []Partition, faults *problem.Faults) {
	for i, partition := range partitions {
		field := problem.Item("partitions", i) + ".name"
		faults.Include(field, cmp.Or(problem.CheckID(partition.Name), CheckLabel(partition.Name)))
		if c.HasPartition(partition.Name) {
			faults.Add(field, "duplicate", "%q is declared twice", partition.Name)
		}
		exclusive := partition.Exclusive == nil || *partition.Exclusive
		c.Document.Partitions = append(c.Document.Partitions, Partition{partition.Name, &exclusive})
		if !exclusive {
			c.lenders = append(c.lenders, partition.Name)
		}
	}
	slices.Sort(c.lenders)
}

// HasPartition reports whether a partition is declared.
func (c *Config) HasPartition(name string) bool {
	return slices.ContainsFunc(c.Document.Partitions, func(p Partition) bool { return p.Name == name })
}

// Lenders lists the partitions that are not exclusive.
func (c *Config) Lenders() []string { return c.lenders }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

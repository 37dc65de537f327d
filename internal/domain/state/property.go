package state

import (
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// The limits on one property's value, and on the weight of all those of a cluster, in bytes.
const (
	MaxProperty   = 8 << 20
	MaxProperties = 512 << 20
)

// Tags is the tags that a precondition lists. "*" stands for any, and nil for no precondition.
type Tags []string

// Match reports whether a property, which may be nil, has one of the tags.
func (t Tags) Match(p *ledger.Property) bool {
	return p != nil && (slices.Contains(t, "*") || slices.Contains(t, p.Tag))
}

// Condition is what must be true of a property for a call to go ahead.
type Condition struct{ Match, NoneMatch Tags }

// Check takes nil for a property that does not exist.
func (c Condition) Check(p *ledger.Property) error {
	switch {
	case c.Match != nil && p == nil:
		return problem.At(problem.Stale, "If-Match", "precondition_failed", "the property does not exist")
	case c.Match != nil && !c.Match.Match(p):
		return problem.At(problem.Stale, "If-Match", "precondition_failed", "the property has another ETag; read it again")
	case c.NoneMatch.Match(p):
		return problem.At(problem.Stale, "If-None-Match", "precondition_failed", "the property exists")
	}
	return nil
}

// CheckProperty lists the faults of a property, under the fields "key" and "value".
func CheckProperty(key string, value []byte) error {
	switch {
	case strings.TrimSpace(key) == "":
		return problem.At(problem.Invalid, "key", "required", "must not be blank")
	case len(value) > MaxProperty:
		return problem.At(problem.TooLarge, "value", "too_large", "is %d bytes long; the limit is %d", len(value), MaxProperty)
	}
	return problem.Under("key", problem.CheckID(key))
}

// Property returns a property that meets a condition.
func Property(l *ledger.Ledger, service, key string, condition Condition) (*ledger.Property, error) {
	p := l.Properties.Get(ledger.Scoped(service, key))
	if err := condition.Check(p); err != nil {
		return nil, err
	}
	if p == nil {
		return nil, problem.Missing("property", key)
	}
	return p, nil
}

// SetProperty stores a value, which it keeps, under a new tag.
func SetProperty(tx *ledger.Tx, service, key string, value []byte, condition Condition) (_ *ledger.Property, created bool, _ error) {
	if err := CheckProperty(key, value); err != nil {
		return nil, false, err
	}
	if _, err := Open(tx, service); err != nil {
		return nil, false, err
	}
	p := &ledger.Property{ID: ledger.Scoped(service, key), Tag: tx.NewID(), Value: value}
	old, before := tx.Properties.Get(p.ID), tx.PropertyBytes
	if err := condition.Check(old); err != nil {
		return nil, false, err
	}
	if tx.Put(p); tx.PropertyBytes > max(before, MaxProperties) {
		return nil, false, problem.New(problem.TooLarge, "properties_full",
			"the cluster's properties would take %d bytes, and the limit is %d; delete some first", tx.PropertyBytes, MaxProperties)
	}
	return p, old == nil, nil
}

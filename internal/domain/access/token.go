// Package access says what the bearer of a token may do.
package access

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// Scope is how much a token may do. Each includes those before it.
type Scope string

// The scopes.
const (
	Read  Scope = "read"
	Write Scope = "write"
	Admin Scope = "admin"
)

func (s Scope) rank() int { return slices.Index([]Scope{Read, Write, Admin}, s) }

// Includes reports whether s allows all that another does. Nothing includes an unknown scope.
func (s Scope) Includes(other Scope) bool { return other.rank() >= 0 && s.rank() >= other.rank() }

// Limit lists the only names that are allowed. A nil one allows all.
type Limit []string

// Allows reports whether a name is within the limit.
func (l Limit) Allows(name string) bool { return l == nil || slices.Contains(l, name) }

func (l Limit) covers(other Limit) bool {
	return l == nil || other != nil && !slices.ContainsFunc(other, func(name string) bool { return !l.Allows(name) })
}

// MaxNames limits the clusters of one token, and its services.
const MaxNames = 256

func (l Limit) normalize(key func(string) string) (Limit, error) {
	switch {
	case l == nil:
		return nil, nil
	case len(l) == 0:
		// A script whose list came out empty must not get a token for everything.
		return nil, problem.New(problem.Invalid, "required", "must name at least one; leave it out to allow all")
	case len(l) > MaxNames:
		return nil, problem.TooMany(len(l), MaxNames)
	}
	var faults problem.Faults
	keys := make([]string, len(l))
	for i, name := range l {
		keys[i] = key(name)
		faults.Include(problem.Item("", i), problem.CheckID(keys[i]))
	}
	return Limit(resource.NewSet(keys...)), faults.Err()
}

// Grant is what a token allows.
type Grant struct {
	Scope    Scope `json:"scope"`
	Clusters Limit `json:"clusters,omitzero"`
	Services Limit `json:"services,omitzero"`
}

// Normalize checks a grant as a caller wrote it, and turns the names of services into their ids.
func (g Grant) Normalize() (_ Grant, err error) {
	var faults problem.Faults
	if g.Scope.rank() < 0 {
		faults.Add("scope", "invalid", "must be read, write or admin")
	}
	g.Clusters, err = g.Clusters.normalize(func(name string) string { return name })
	faults.Include("clusters", err)
	g.Services, err = g.Services.normalize(spec.Key)
	faults.Include("services", err)
	return g, faults.Err()
}

// Covers reports whether g allows all that another grant does.
func (g Grant) Covers(other Grant) bool {
	return g.Scope.Includes(other.Scope) && g.Clusters.covers(other.Clusters) && g.Services.covers(other.Services)
}

// Token is all that is kept of a token, beside the hash of its secret. It never changes.
type Token struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Grant
	// Issuer is the stored token that created this one. Revoking that revokes this.
	Issuer  string    `json:"issuer,omitempty"`
	Created time.Time `json:"created"`
}

// Prefix starts every secret, so that a scanner can find one that has leaked.
const Prefix = "berth_"

// Hash is what a secret is stored under. A secret is 128 random bits, so it needs no salt and no slow hash.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

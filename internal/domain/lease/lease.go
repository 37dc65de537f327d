// Package lease is the terms on which servers share a store: who is alive, and who may write each cluster.
package lease

import "errors"

// Server is one run of one replica. It leads its clusters for as long as it renews its registration.
type Server struct {
	ID      string
	Address string // the URL at which other replicas reach it
}

// Lease is one server's right to write a cluster, from a revision on.
type Lease struct {
	Cluster  string
	Epoch    int64
	Revision int64
}

// Survey says who is alive and who leads what.
type Survey struct {
	Servers []Server          // by id
	Leaders map[string]Server // by cluster; the zero value where nobody alive leads
}

// The ways in which a store refuses.
var (
	ErrLeased = errors.New("another server leads the cluster")
	ErrFenced = errors.New("the lease has passed to another server or epoch")
	// ErrRejected means that changes would break a constraint, and that none of them was written.
	ErrRejected = errors.New("the store rejected the changes")
	// ErrOutdated means that a newer release has migrated the store.
	ErrOutdated = errors.New("the schema is newer than this release")
)

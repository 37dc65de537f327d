package storm

import (
	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

const documentKind = request.StormKind

// MaxID limits a topology's id, in bytes, so that its request's id is a legal one.
const MaxID = problem.MaxID - len(request.StormPrefix)

// layout is the stored document: what a request's members mean in Storm's terms.
type layout struct {
	Topology *Topology    `json:"topology"`
	Groups   []group      `json:"groups"`
	Ignored  resource.Set `json:"ignored,omitempty"`
	// Request is the request's digest. Once a request is gone, another may take its id.
	Request string `json:"request"`
}

// Status is a topology as it stands. It may be used after the command that found it.
type Status struct {
	Result request.Result
	id     string
	layout layout
}

// Put places a topology, or queues or drops it whole. The same id and topology again changes nothing.
func Put(tx *ledger.Tx, id string, t *Topology) (*Status, error) {
	var faults problem.Faults
	if len(id) > MaxID {
		faults.Add("id", "too_long", "is %d bytes long; the limit is %d", len(id), MaxID)
	} else {
		faults.Include("id", problem.CheckID(id))
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	if r := tx.Requests.Get(request.StormPrefix + id); r != nil {
		return replay(tx, id, t, r)
	}
	groups, result, err := t.place(tx, request.StormPrefix+id)
	if err != nil {
		return nil, err
	}
	status := &Status{result, id, layout{t, groups, t.ignored, result.Digest}}
	if result.Created {
		text, err := json.Marshal(&status.layout, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		tx.Put(&ledger.Document{Kind: documentKind, Owner: id, Body: text})
	}
	return status, nil
}

func replay(tx *ledger.Tx, id string, t *Topology, r *ledger.Request) (*Status, error) {
	if r.Ending == ledger.Released {
		return nil, problem.At(problem.Conflict, "id", "deleted", "%q was deleted, and its id stays taken for %s so that a late retry books nothing", id, request.Tombstone)
	}
	stored, err := load(tx, id)
	if err != nil {
		return nil, err
	}
	if stored == nil || ledger.Digest(stored.Topology) != ledger.Digest(t) {
		return nil, problem.At(problem.Conflict, "id", "id_in_use", "%q names a topology or request with another body", id)
	}
	result, err := request.Get(tx, r.ID)
	result.DryRun = t.dryRun
	return &Status{result, id, *stored}, err
}

// load returns the layout of a topology whose request has not been released, or nil.
func load(tx *ledger.Tx, id string) (stored *layout, _ error) {
	document, r := tx.Documents.Get(ledger.DocumentKey(documentKind, id, "")), tx.Requests.Get(request.StormPrefix+id)
	if document == nil || r == nil || r.Ending == ledger.Released {
		return nil, nil
	}
	if err := json.Unmarshal(document.Body, &stored); err != nil || stored.Request != r.Digest {
		return nil, err
	}
	return stored, nil
}

// Get returns a topology as it stands.
func Get(tx *ledger.Tx, id string) (*Status, error) {
	stored, err := load(tx, id)
	switch {
	case err != nil:
		return nil, err
	case stored == nil:
		return nil, problem.Missing("topology", id)
	}
	result, err := request.Get(tx, request.StormPrefix+id)
	return &Status{result, id, *stored}, err
}

// Delete releases a topology's workers, or ends its wait, and forgets its layout.
func Delete(tx *ledger.Tx, id string) error {
	stored, err := load(tx, id)
	document, r := tx.Documents.Get(ledger.DocumentKey(documentKind, id, "")), tx.Requests.Get(request.StormPrefix+id)
	switch {
	case err != nil:
		return err
	case document == nil && (r == nil || r.Ending != ledger.Released):
		return problem.Missing("topology", id)
	case document != nil:
		tx.Delete(document)
	}
	if stored == nil {
		return nil
	}
	return request.Release(tx, r.ID)
}

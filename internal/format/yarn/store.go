package yarn

import (
	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
)

// The kinds of document that the adapter keeps.
const (
	applicationKind = request.YARNKind
	groupKind       = "yarn-group"
	importsKind     = "yarn-imports"
)

// slot is where one document is kept.
type slot struct{ kind, owner, name string }

func (s slot) key() string { return ledger.DocumentKey(s.kind, s.owner, s.name) }

// load reports whether there is a document, and reads it into out.
func (s slot) load(l *ledger.Ledger, out any) (bool, error) {
	document := l.Documents.Get(s.key())
	if document == nil {
		return false, nil
	}
	return true, json.Unmarshal(document.Body, out)
}

// save writes a document, unless it is as it was.
func (s slot) save(tx *ledger.Tx, value any) error {
	body, err := json.Marshal(value, json.Deterministic(true))
	if old := tx.Documents.Get(s.key()); err == nil && (old == nil || string(old.Body) != string(body)) {
		tx.Put(&ledger.Document{Kind: s.kind, Owner: s.owner, Name: s.name, Body: body})
	}
	return err
}

func (s slot) drop(tx *ledger.Tx) {
	tx.Delete(&ledger.Document{Kind: s.kind, Owner: s.owner, Name: s.name})
}

// imports is what the files said that a config has no place for.
type imports struct {
	Tags     map[string][]string `json:"tags,omitempty"`    // by YARN's name of the type
	Profiles bool                `json:"profiles,omitzero"` // minimum and maximum are generated
	Queues   []string            `json:"queues,omitempty"`  // that the last capacity-scheduler.xml had
}

var importsSlot = slot{kind: importsKind, owner: "cluster"}

func loadImports(l *ledger.Ledger) (*imports, error) {
	kept := &imports{Tags: map[string][]string{}}
	_, err := importsSlot.load(l, kept)
	return kept, err
}

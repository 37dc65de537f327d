package ledger

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// Change replaces Old with New, which have one key. Old is nil for an insert and New for a delete.
type Change struct {
	Old, New Record
	Doc      string // New as it is stored, once Encode has run
}

// Tx is one command's view of a ledger. Its changes take effect at once and can be undone, which is
// how dry runs and all-or-nothing placements share the real code path.
type Tx struct {
	*Ledger
	Now      time.Time
	NewID    func() string // returns a random UUID
	Revision int64         // of the state that the command starts from

	changes []Change
	taken   int // how many of them Fresh has returned
}

// Begin starts a command.
func (l *Ledger) Begin(now time.Time, newID func() string) *Tx {
	return &Tx{Ledger: l, Now: now, NewID: newID}
}

// Put inserts a record, or replaces the one with its key.
func (tx *Tx) Put(record Record) { tx.change(tx.tableOf(record).find(record.Key()), record) }

// Delete removes the record with this one's key, if there is one.
func (tx *Tx) Delete(record Record) {
	if old := tx.tableOf(record).find(record.Key()); old != nil {
		tx.change(old, nil)
	}
}

func (tx *Tx) change(old, next Record) {
	tx.apply(old, next)
	tx.changes = append(tx.changes, Change{Old: old, New: next})
}

// Changes lists what the command has done so far, in order.
func (tx *Tx) Changes() []Change { return tx.changes }

// Fresh lists the changes made since it was last called.
func (tx *Tx) Fresh() []Change {
	fresh := tx.changes[tx.taken:]
	tx.taken = len(tx.changes)
	return fresh
}

// Mark returns a point to undo to. The start is 0.
func (tx *Tx) Mark() int { return len(tx.changes) }

// Undo takes back every change since a mark.
func (tx *Tx) Undo(mark int) {
	for _, change := range slices.Backward(tx.changes[mark:]) {
		tx.apply(change.New, change.Old)
	}
	tx.changes, tx.taken = tx.changes[:mark], min(tx.taken, mark)
}

// Edit puts a changed copy of a record, and returns it. edit must not write through the copy's slices, maps or pointers.
func Edit[T any, R interface {
	*T
	Record
}](tx *Tx, record R, edit func(R)) R {
	copied := *record
	edit(&copied)
	tx.Put(R(&copied))
	return &copied
}

// Digest fingerprints what a call asks for, so that a retry can be told from a conflict.
// value is built from decoded input, and so always encodes.
func Digest(value any) string {
	encoded, err := json.Marshal(value, json.Deterministic(true), Trusted)
	if err != nil {
		panic(err)
	}
	sum := sha256.Sum256(encoded)
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

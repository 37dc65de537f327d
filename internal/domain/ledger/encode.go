package ledger

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Trusted is for JSON made from Berth's own types, which cannot repeat a name. Looking for one is slow.
var Trusted = jsontext.AllowDuplicateNames(true)

// Encode sets the Doc of each change. It needs no ledger, so it may run beside a command.
func Encode(changes []Change) error {
	// Documents share pieces of memory of about this size. A piece is left before it would have to grow.
	const piece, usual = 32 << 10, 256
	var docs strings.Builder
	for i, change := range changes {
		if change.New == nil {
			continue
		}
		if docs.Cap()-docs.Len() < usual {
			docs.Reset()
			docs.Grow(min(piece, usual*(len(changes)-i)))
		}
		start := docs.Len()
		if err := json.MarshalWrite(&docs, change.New, Trusted); err != nil {
			return fmt.Errorf("encode %T %q: %w", change.New, change.New.Key(), err)
		}
		changes[i].Doc = docs.String()[start:]
	}
	return nil
}

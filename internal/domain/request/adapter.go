package request

import (
	"strings"

	"github.com/berth/berth/internal/domain/ledger"
)

// The id of an adapter's request is a prefix and the owner of a document of some kind. For YARN, a colon and more follow.
const (
	YARNPrefix, YARNKind   = "yarn:", "yarn-application"
	StormPrefix, StormKind = "storm:", "storm-topology"
)

// Adapted reports whether a request's owner speaks an adapter's protocol, which has no word for a replacement.
// Any caller may use the prefixes, so the application or topology must exist.
func Adapted(l *ledger.Ledger, id string) bool {
	exists := func(kind, owner string) bool { return l.Documents.Get(ledger.DocumentKey(kind, owner, "")) != nil }
	if topology, ok := strings.CutPrefix(id, StormPrefix); ok {
		return exists(StormKind, topology)
	}
	rest, ok := strings.CutPrefix(id, YARNPrefix)
	// An application's id may have colons of its own.
	for i := 0; ok && i < len(rest); i++ {
		if rest[i] == ':' && exists(YARNKind, rest[:i]) {
			return true
		}
	}
	return false
}

package body

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/problem"
)

// Limits on a body, whose values can take a hundred times the memory of their text.
const (
	maxValues  = 3_000_000 // thirty for each of the most nodes
	maxObjects = 1_000_000 // in lists, where even {} becomes a whole struct
	maxList    = 200_000   // twice the longest that any body may have
	maxYAML    = 4 << 20
	maxMarks   = 1_000_000 // of YAML, which is held whole as a tree
)

// CheckJSON refuses JSON that is past a limit, before its values are built. What does not parse is left for Decode to report.
func CheckJSON(data []byte) error {
	if len(data) < 2*maxList {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	for values, objects := 0, 0; ; {
		within, before := decoder.StackIndex(decoder.StackDepth())
		token, _ := decoder.ReadToken() // after an error it has no kind
		switch kind := token.Kind(); {
		case kind == 0:
			return nil
		case kind == '}' || kind == ']' || within == '{' && before%2 == 0: // an end, or a key
			continue
		case within == '[' && before == maxList:
			return problem.At(problem.TooLarge, path(decoder.StackPointer().Parent()), "too_large", "has more than %d items", maxList)
		case within == '[' && (kind == '{' || kind == 'n'): // null is read as {}
			objects++
		}
		if values++; values > maxValues {
			return tooLarge("the body has more than %d values", maxValues)
		}
		if objects > maxObjects {
			return tooLarge("the body's lists have more than %d objects in all", maxObjects)
		}
	}
}

// CheckYAML refuses YAML that is past a limit, before its tree is built.
func CheckYAML(data []byte) error {
	switch {
	case len(data) > maxYAML:
		return tooLarge("the body is past the limit of %d bytes for YAML; send JSON", maxYAML)
	case len(data) > maxMarks && marks(data) > maxMarks:
		return tooLarge("the body is past the limit of %d of the marks , : ? [ { and - for YAML; send JSON", maxMarks)
	}
	return nil
}

// marks counts the punctuation without which JSON and YAML can start no further value. It parses nothing, so it
// counts what is in strings too, except for the hyphens within a word.
func marks(data []byte) (n int) {
	for _, mark := range []byte(",:?[{") {
		n += bytes.Count(data, []byte{mark})
	}
	for {
		var found bool
		if _, data, found = bytes.Cut(data, []byte("-")); !found {
			return n
		}
		if len(data) == 0 || data[0] <= ' ' || data[0] >= utf8.RuneSelf { // YAML has line breaks beyond ASCII
			n++
		}
	}
}

func tooLarge(format string, limit int) error {
	return problem.New(problem.TooLarge, "too_large", format, limit)
}

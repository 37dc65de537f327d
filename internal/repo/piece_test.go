package repo

import (
	"slices"
	"strings"
	"testing"
)

func TestPiecesHoldEveryRowOnceAndStayFarBelowAMessage(t *testing.T) {
	// The rows share their memory, so 2 GiB cost none.
	large := strings.Repeat("x", 8<<20)
	ids, docs := strings.Split(strings.Repeat("ab", 128), ""), slices.Repeat([]string{large}, 256)
	ids, docs = append(ids, "c"), append(docs, "small")
	var got []string
	var lengths []int
	for piece := range pieces(ids, docs) {
		got, lengths = append(got, piece[0]...), append(lengths, len(piece[1]))
	}
	if want := append(slices.Repeat([]int{2}, 128), 1); !slices.Equal(got, ids) || !slices.Equal(lengths, want) {
		t.Errorf("got the ids %q in pieces of %v", got, lengths)
	}
	if n := len(slices.Collect(pieces(ids))); n != 1 {
		t.Errorf("a small write takes %d statements", n)
	}
}

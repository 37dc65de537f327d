package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/berth/berth/internal/domain/ledger"
)

type broken struct{}

func (*broken) Key() string                  { return "broken" }
func (*broken) MarshalJSON() ([]byte, error) { panic("a bug") }

func TestAStepWhoseEncodingPanickedIsNeverCommitted(t *testing.T) {
	s := &step{changes: []ledger.Change{{New: &broken{}}}}
	for _, caller := range []string{"its author", "the writer"} {
		if err := s.encode(); err == nil || !strings.Contains(err.Error(), "a bug") {
			t.Errorf("%s got %v", caller, err)
		}
	}
}

func TestALargeCommitHasTimeForASlowLink(t *testing.T) {
	const size, bytesPerSecond = 64 << 20, 2 << 20
	if got := timeToCommit([]ledger.Change{{Doc: strings.Repeat("x", size)}}); got < size/bytesPerSecond*time.Second {
		t.Errorf("64 MiB get %v", got)
	}
}

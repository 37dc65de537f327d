package body_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/body"
)

func TestTheCostliestBodyLeavesRoomForOrdinaryOnesOnly(t *testing.T) {
	admit := func(ctx context.Context, items int) error {
		share, err := body.Admit(ctx, bytes.Repeat([]byte("{},"), items))
		t.Cleanup(share.Release)
		return err
	}
	for _, items := range []int{1_000_000, 100_000} {
		if err := admit(t.Context(), items); err != nil {
			t.Fatalf("%d items: %v", items, err)
		}
	}
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	wantProblem(t, "a second of the costliest", admit(brief, 1_000_000), problem.Busy, "busy")
	if err := admit(brief, 1000); err != nil {
		t.Errorf("a small body had to wait: %v", err)
	}
}

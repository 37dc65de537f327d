package body

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/berth/berth/internal/domain/problem"
)

const (
	freeBytes = 64 << 10 // a body up to this size needs no share
	maxWait   = 10 * time.Second
	// bytesPerMark is how much plain text takes the memory of one value.
	bytesPerMark = 32
)

// budget has room for one body of the costliest kind beside ordinary ones. Like memory, it belongs to the process.
var budget = semaphore.NewWeighted(maxMarks * 3 / 2)

// Share is the part of the budget that one body holds, in marks, since its bytes say little of what it will take.
type Share int64

// Admit waits until the budget has room to decode some JSON or YAML. It takes text that has arrived whole,
// so that a slow sender keeps nobody waiting.
func Admit(ctx context.Context, data []byte) (Share, error) {
	if len(data) <= freeBytes {
		return 0, nil
	}
	share := Share(min(marks(data)+len(data)/bytesPerMark, maxMarks))
	waiting, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	if budget.Acquire(waiting, int64(share)) != nil {
		return 0, problem.New(problem.Busy, "busy", "this replica is working on other large bodies; try again")
	}
	return share, nil
}

// Release gives the share back.
func (s Share) Release() {
	if s > 0 {
		budget.Release(int64(s))
	}
}

package durability_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/engine"
	"github.com/berth/berth/internal/testdb"
)

// slowLoads is a store that is slow to load, and notes when too many loads overlap.
type slowLoads struct {
	engine.Store
	loading *atomic.Int32
	crowded *atomic.Bool
}

func (s slowLoads) Load(ctx context.Context, cluster string, add func(ledger.Record)) error {
	defer s.loading.Add(-1)
	if s.loading.Add(1) > engine.MaxLoads {
		s.crowded.Store(true)
	}
	time.Sleep(20 * time.Millisecond)
	return s.Store.Load(ctx, cluster, add)
}

func TestManyClustersLoadAFewAtATime(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		const clusters = 24
		var loading atomic.Int32
		var crowded atomic.Bool
		s := apitest.Start(t, database, apitest.Options{Store: func(store engine.Store) engine.Store { return slowLoads{store, &loading, &crowded} }})
		for i := range clusters {
			s.Post(fmt.Sprint("/v1/nodes?cluster=c", i), oneNode).OK()
		}
		s.Restart()
		for i := range clusters {
			s.Get(fmt.Sprint("/v1/nodes/n1?cluster=c", i)).OK()
		}
		if crowded.Load() {
			t.Errorf("more than %d clusters loaded at once", engine.MaxLoads)
		}
	})
}

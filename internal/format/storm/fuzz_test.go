package storm_test

import (
	"errors"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/storm"
)

func FuzzTopology(f *testing.F) {
	f.Add([]byte(`[{"id":"s","conf":{"supervisor.cpu.capacity":800,"supervisor.slots.ports":[1,2],"supervisor.resources.map":{"gpu.count":2}}}]`),
		[]byte(`{"conf":{"topology.worker.max.heap.size.mb":512},"components":[{"id":"a","parallelism":3,"shared_memory":[{"name":"c","on_heap":10,"off_heap_node":20}]},
		{"id":"b","inputs":["a"],"conf":{"topology.component.resources.map":{"gpu.count":1}}}]}`))
	f.Fuzz(func(t *testing.T, supervisors, topology []byte) {
		tx := ledger.New().Begin(time.Time{}, nil)
		put, err := submit(tx, supervisors, topology)
		if err != nil {
			if _, ok := errors.AsType[*problem.Error](err); !ok {
				t.Errorf("%v is not a problem with the input", err)
			}
			return
		}
		if put.Result.DryRun || !put.Result.Created {
			return
		}
		got, err := storm.Get(tx, "t")
		if err != nil {
			t.Fatal(err)
		}
		want, errWant := json.Marshal(put.Assignment(), json.Deterministic(true))
		stored, err := json.Marshal(got.Assignment(), json.Deterministic(true))
		if err = errors.Join(err, errWant); err != nil || string(stored) != string(want) {
			t.Errorf("the answer was %s, but what is stored gives %s, %v", want, stored, err)
		}
	})
}

func submit(tx *ledger.Tx, supervisors, topology []byte) (*storm.Status, error) {
	var list []storm.Supervisor
	var submission storm.Submission
	if err := errors.Join(body.Decode(supervisors, &list), body.Decode(topology, &submission)); err != nil {
		return nil, err
	}
	roster, err := storm.ReadSupervisors(list)
	if err == nil {
		err = roster.Register(tx)
	}
	if err != nil {
		return nil, err
	}
	read, err := submission.Read()
	if err != nil {
		return nil, err
	}
	return storm.Put(tx, "t", read)
}

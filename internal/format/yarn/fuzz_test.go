package yarn

import (
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// refused reports whether there is an error, which must be one to show to the caller.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if _, ok := errors.AsType[*problem.Error](err); err != nil && !ok {
		t.Errorf("%v is not a problem with the input", err)
	}
	return err != nil
}

// reloads fails the test unless a value comes back from its stored form.
func reloads(t *testing.T, value any) {
	t.Helper()
	loaded := reflect.New(reflect.TypeOf(value).Elem()).Interface()
	stored, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(stored, loaded)
	}
	if err != nil || ledger.Digest(loaded) != ledger.Digest(value) {
		t.Errorf("%s loads as %+v, %v", stored, loaded, err)
	}
}

func FuzzImports(f *testing.F) {
	readers := []func([]byte) (Import, error){
		ReadTypes, ReadProfiles, ReadLabels, ReadQueues, ReadNodes, func(text []byte) (Import, error) { return ReadNodeResources(text, "n1") },
	}
	xml := func(prefix string, pairs ...string) (text string) {
		for pair := range slices.Chunk(pairs, 2) {
			text += "<property><name>" + prefix + pair[0] + "</name><value>" + pair[1] + "</value></property>"
		}
		return "<configuration>" + text + "</configuration>"
	}
	for i, text := range []string{
		xml("yarn.resource-types", "", "a,b", ".a.units", "G", ".a.maximum-allocation", "4", ".memory-mb.minimum-allocation", "512"),
		`{"default":{"memory-mb":"2Gi","vcores":2}}`,
		"spot(exclusive=false),gpu",
		xml("yarn.scheduler.capacity.root.", "queues", "a,b", "a.capacity", "2w", "b.capacity", "[memory=1024,vcores=50%]", "b.maximum-capacity", "80",
			"a.queues", "c", "a.c.capacity", "100", "a.accessible-node-labels", "*", "b.state", "STOPPED"),
		`{"nodes":{"node":[{"id":"h:1","nodeHostName":"h","rack":"/r","state":"RUNNING","nodeLabels":["x"],"totalResource":{"memory":65536,"vCores":16}}]}}`,
		xml("yarn.nodemanager.resource", ".memory-mb", "65536", ".cpu-vcores", "8", "-type.yarn.io/gpu", "2"),
	} {
		f.Add(uint8(i), []byte(text))
	}
	f.Fuzz(func(t *testing.T, reader uint8, text []byte) {
		merge, err := readers[int(reader)%len(readers)](text)
		if refused(t, err) {
			return
		}
		tx := ledger.New().Begin(time.Time{}, nil)
		report, err := merge(tx)
		if refused(t, err) {
			return
		}
		if _, err := json.Marshal(report); err != nil {
			t.Errorf("the report cannot be sent: %v", err)
		}
		for _, change := range tx.Changes() {
			reloads(t, change.New)
		}
	})
}

func FuzzPlacementSpec(f *testing.F) {
	f.Add("zk(3),NOTIN,NODE,zk:hbase(5),CARDINALITY,RACK,all/a,not-self/b,1,3")
	f.Add("a=2,AND(OR(a=x:b=y,z):os!=z)")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("a spec comes out of JSON")
		}
		asks, err := (&Ask{Spec: text}).expand()
		if refused(t, err) {
			return
		}
		for _, ask := range asks {
			if affinity, err := parseConstraint(ask.Constraint, ownTag); !refused(t, err) && !refused(t, constraint.CheckAffinities([]constraint.Affinity{affinity})) {
				reloads(t, &affinity)
			}
		}
	})
}

func FuzzSize(f *testing.F) {
	for _, text := range []string{"memory-mb=4Gi, vcores=2", "[memory=1024,vcores=1]", "1024 mb, 2 vcores", "1024,1"} {
		f.Add(text)
	}
	ts, err := loadTypes(ledger.New())
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		size, err := ts.parseSize(text)
		if refused(t, err) {
			return
		}
		for _, s := range size {
			if s.Amount < 0 {
				t.Errorf("%v is negative", size)
			}
		}
		reloads(t, &size)
	})
}

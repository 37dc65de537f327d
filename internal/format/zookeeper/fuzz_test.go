package zookeeper

import (
	"errors"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// FuzzTree replaces one node of a recorded tree.
func FuzzTree(f *testing.F) {
	text, err := os.ReadFile("../../../../shared/data/zookeeper-dump.json")
	if err != nil {
		f.Skip(err)
	}
	var recorded map[string][]byte
	if err := json.Unmarshal(text, &recorded); err != nil {
		f.Fatal(err)
	}
	for path, data := range recorded {
		f.Add(path, data)
	}
	f.Fuzz(func(t *testing.T, path string, data []byte) {
		if !utf8.ValidString(path) {
			t.Skip("a path comes out of JSON")
		}
		nodes, tx := maps.Clone(recorded), ledger.New().Begin(time.Time{}, func() string { return "id" })
		nodes[path] = data
		tree, err := Read(nodes)
		for i := 0; err == nil && i < len(tree.Services); i++ {
			_, err = tree.Services[i].Apply(tx)
		}
		if err != nil {
			if _, ok := errors.AsType[*problem.Error](err); !ok {
				t.Errorf("%v is not a problem with the input", err)
			}
			return
		}
		for _, change := range tx.Changes() {
			stored, err := json.Marshal(change.New)
			if err == nil {
				err = json.Unmarshal(stored, reflect.New(reflect.TypeOf(change.New).Elem()).Interface())
			}
			if key := change.New.Key(); err != nil || len(key) > 2048 || strings.Contains(key, "\x00") {
				t.Errorf("%T %q cannot be stored and loaded: %v", change.New, key, err)
			}
		}
	})
}

package nodelist

import (
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/ledger"
)

// wantFaultsOrNodes fails the test unless a file is refused with faults, or its nodes reach a server as they were read.
func wantFaultsOrNodes(t *testing.T, list *List, err error) {
	t.Helper()
	var nodes []*Node
	if err == nil {
		nodes, err = list.Check()
	}
	if err != nil {
		if len(Faults(err)) == 0 {
			t.Errorf("%v is not a problem with the input", err)
		}
		return
	}
	if list.Format == YARN {
		return
	}
	sent, err := json.Marshal(list.Nodes)
	if err != nil {
		t.Fatal(err)
	}
	received := newList(Berth)
	if err := json.Unmarshal(sent, &received.Nodes); err != nil {
		t.Fatalf("%s: %v", sent, err)
	}
	if again, err := received.Check(); err != nil || ledger.Digest(again) != ledger.Digest(nodes) {
		t.Errorf("%s gives other nodes, or %v", sent, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("Fleet\nid;CPU;mem (GiB);gpus;ports;model;state\nn1;4,5;1.024,0;2;80-90;T4;down\n"))
	f.Add([]byte(`{"nodes":[{"id":"a","resources":{"cpus":1},"attributes":{"a":[1]},"used":{}}]}`))
	for _, name := range []string{"kubernetes.json", "slaves.json"} {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		list, err := Read(text, Options{})
		wantFaultsOrNodes(t, list, err)
	})
}

func FuzzFlags(f *testing.F) {
	f.Add("cpus:4;mem(db):1024;ports:[80-90, 100-200];bugs:{a,b}", "rack:r1;level:1.5;keys:[1-2];set:{a,b}")
	f.Add(`[{"name":"cpus","type":"SCALAR","scalar":{"value":4}}]`, "")
	f.Fuzz(func(t *testing.T, resources, attributes string) {
		list, err := ReadFlags("n1", resources, attributes, []string{"db"})
		wantFaultsOrNodes(t, list, err)
	})
}

package main

import (
	"testing"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/testdb"
)

// twoZones has a task that can move on a, and one with a volume on b.
func twoZones(t *testing.T) shell {
	_, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put a --cpus 4 --disk 10Gi --zone east")
	sh.do(0, "place --id web --cpus 1")
	sh.do(0, "nodes put b --cpus 8 --disk 10Gi --zone west")
	sh.do(0, "place --id db --cpus 5 --volume data:1Gi")
	return sh
}

func TestWhatIf(t *testing.T) {
	sh := twoZones(t)
	sh.do(0, "what-if fit --cpus 1", "FITS 6 tasks", "a=3,b=3", "insufficient")
	sh.do(0, "what-if fit --cpus 1 --gang 4", "FITS 1 gang, or 4 tasks")
	sh.do(exitNo, "what-if fit --cpus 4", "FITS 0 tasks", "none fits")
	sh.do(0, "what-if drain a", "DRAINABLE yes", "web.0 a moving b")
	sh.do(exitNo, "nodes drain --zone west --dry-run", "DRAINABLE no", "db.0 b tied")
	sh.do(0, "what-if loss a", "web.0 a moving b")
	sh.do(exitNo, "what-if loss", "east yes 1 0 moving=1 west no 1 1 blocked=1", "db.0 b blocked")

	sh.do(exitNo, "place --id big --cpus 4 --count 3")
	sh.do(0, "what-if growth --cpus 8", "2 such nodes would place 3 of 3 waiting tasks")
	sh.do(exitNo, "what-if growth --cpus 2", "REQUEST PENDING WHY big 3")
	sh.do(0, "explain big", "CAUSE no_room", "insufficient", "REMEDY PLACES CHANGE", "reduce")
	sh.do(0, "explain web", "STATE placed")
	sh.do(exitNotFound, "explain none")
}

func TestDrains(t *testing.T) {
	sh := twoZones(t)
	sh.do(0, "nodes cordon b", "b cordoned")
	sh.do(0, "nodes uncordon b", "b ready")
	sh.do(exitRefused, "nodes drain")

	stuck := jsonOf[client.Drain](sh, exitNo, "nodes drain b --wait --timeout 10ms")
	sh.do(0, "drains get "+stuck.ID, "REMAINING 1 of 1", "db.0 b tied")
	sh.do(exitRefused, "nodes uncordon b")
	sh.do(0, "drains cancel --uncordon "+stuck.ID, "STATE cancelled")
	sh.do(exitNo, "drains get --wait "+stuck.ID, "is cancelled")

	sh.do(0, "nodes drain a --id kernel", "web.0 a moving b")
	sh.do(0, "drains list --state draining", "kernel draining")
	lines, exit := sh.background(t.Context(), "nodes drain a --id kernel --wait")
	wantLine(t, lines, "Waiting for the drain kernel")
	sh.do(0, "tasks release web.0")
	if code := exit(); code != 0 {
		t.Errorf("it exits with %d", code)
	}
	sh.do(0, "nodes delete a")
}

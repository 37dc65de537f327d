package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/testdb"
)

func TestPlace(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.do(exitNo, "place --cpus 2 --mem 4Gi --no-wait", "no_nodes", "is dropped")
	sh.do(0, "nodes put a --cpus 4 --mem 16Gi --attribute model=T4:x")
	sh.do(0, "nodes put b --cpus 4 --mem 16Gi --resource seats=2 --partition spare")
	sh.do(0, "place --cpus 4 --dry-run", "nothing changed")
	sh.do(exitNo, "place --cpus 5 --dry-run", "lacks cpus=1", "even on empty nodes", "nothing would be placed")
	sh.do(exitRefused, "place --mem 4g", "resources.mem", "4Gi")
	sh.do(exitNo, "place --cpus 3 --count 2 --gang --no-wait", "gang")
	for range 2 {
		sh.do(0, "place --id web --cpus 1500m --mem 4Gi --count 3 --priority 7 --constraint model:IS:T4:x", "web waiting root.default - 7 2 1", "web.1 placed a cpus=1.5,mem=4Gi", "insufficient")
	}
	sh.do(exitRefused, "place --id web --cpus 1")
	if r := jsonOf[client.Result](sh, exitNo, "place --id big --cpus 4"); r.State != client.RequestStateWaiting || len(r.Reasons) == 0 {
		t.Errorf("got %+v", r)
	}
	sh.do(0, "place --resource seats=1 --partition spare", "placed b seats=1")
	sh.fed("members: [{name: ps, resources: {cpus: 1}}]\nlabel_expression: spare").do(0, "place -f - --id mixed", "1xps(cpus=1)")
	if waiting := jsonOf[client.RequestList](sh, 0, "requests list --state waiting").Requests; len(waiting) != 2 {
		t.Errorf("waiting: %+v", waiting)
	}
	sh.do(0, "tasks release web.0", "Released the task web.0.")
	sh.do(0, "tasks get web.2", "NODE a", "REQUEST web")
	sh.do(0, "requests release web -o json", `"released": "web"`)
	sh.do(0, "requests get big", "big.0 placed a")
	sh.do(exitNo, "place --id web --cpus 1500m --mem 4Gi --count 3 --priority 7 --constraint model:IS:T4:x", "web is released")
}

func TestHoldsAndVolumes(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put a --cpus 4 --disk 10Gi")
	held := jsonOf[client.Result](sh, 0, "place --id db --cpus 1 --volume data:8Gi --ttl 1m")
	if renewed := jsonOf[client.Result](sh, 0, "requests renew db --ttl 2h"); !renewed.ExpiresAt.After(*held.ExpiresAt) {
		t.Errorf("the hold ends at %v", renewed.ExpiresAt)
	}
	if confirmed := jsonOf[client.Result](sh, 0, "requests confirm db"); confirmed.ExpiresAt != nil {
		t.Errorf("it still ends at %v", confirmed.ExpiresAt)
	}
	id := held.Tasks[0].Volumes[0].ID
	sh.do(exitRefused, "volumes delete --yes "+id)
	sh.do(0, "requests release db")
	sh.do(0, "volumes list --state kept", id+" kept a data ROOT 8Gi")
	sh.do(0, "place --id again --cpus 1 --volume id="+id, "data=8Gi")
	sh.do(0, "requests release again")
	sh.do(exitUsage, "volumes delete "+id, "--yes")
	sh.do(0, "volumes get "+id, "STATE kept")
	sh.do(0, "volumes delete -y "+id, "STATE releasing")
	sh.do(0, "volumes wiped "+id)
	sh.do(exitNotFound, "volumes get "+id)
}

func TestPlaceWaits(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put a --cpus 1")
	sh.do(exitNo, "place --id job --cpus 1 --count 2 --wait --timeout 10ms", "job.0 placed", "1 task to place")

	ctx, interrupt := context.WithCancel(t.Context())
	lines, exit := sh.background(ctx, "place --id job --cpus 1 --count 2 --wait")
	wantLine(t, lines, "stays queued")
	if interrupt(); exit() != exitInterrupted {
		t.Error("an interrupt has another exit code")
	}

	lines, exit = sh.background(t.Context(), "place --id job --cpus 1 --count 2 --wait")
	wantLine(t, lines, "stays queued")
	sh.do(0, "nodes put b --cpus 1")
	if code := exit(); code != 0 {
		t.Errorf("it exits with %d", code)
	}
}

func TestALostAnswerBooksOnce(t *testing.T) {
	s, direct := serve(t, testdb.SQLite(t))
	direct.do(0, "nodes put a --cpus 8")
	target, err := url.Parse(s.URL)
	if err != nil {
		t.Fatal(err)
	}
	var losses atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if losses.Add(-1) >= 0 {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	sh := direct
	sh.url = proxy.URL

	losses.Store(2)
	sh.do(0, "place --cpus 1")
	losses.Store(100)
	_, stderr := sh.want(exitUnavailable, "place", "--cpus", "2")
	_, advice, _ := strings.Cut(stderr, `--id "`)
	id, _, _ := strings.Cut(advice, `"`)
	direct.do(0, "place --cpus 2 --id "+id)
	direct.do(0, "nodes list", "3/8")
}

func TestWatch(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	sh.do(0, "nodes put a --cpus 16")
	sh.do(0, "place --id web --cpus 1 --count 10")
	if lines := sh.do(0, "watch --after 0 --count 2", "1 node a created (ready)", "2 task web.0 created on a (placed);", "and 3 more"); strings.Count(lines, "\n") != 2 {
		t.Errorf("two events print\n%s", lines)
	}
	if event := jsonOf[client.Event](sh, 0, "watch --after 0 --count 1 --kind task"); event.Revision != 2 || len(event.Changes) != 10 {
		t.Errorf("got %+v", event)
	}
	sh.do(exitRefused, "watch --after 9", "only at revision 2")

	ctx, interrupt := context.WithCancel(t.Context())
	lines, exit := sh.background(ctx, "watch --after 1 -o json")
	wantLine(t, lines, `{"revision":2,`)
	sh.do(0, "requests release web")
	wantLine(t, lines, `{"revision":3,`)
	s.Stop()
	wantLine(t, lines, "Reconnecting")
	if interrupt(); exit() != exitInterrupted {
		t.Error("an interrupt has another exit code")
	}
}

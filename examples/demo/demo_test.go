//go:build linux

package main

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
	"github.com/berth/berth/internal/testdb/process"
)

func TestMain(m *testing.M) { process.Main(m) }

func TestTheDemoHasSomethingOfEveryKind(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	api, err := client.New(s.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	d := newDemo(api, minNodes, 1)
	if err := d.fill(t.Context()); err != nil {
		t.Fatal(err)
	}
	for id, code := range map[string]string{
		"nightly-build": "queue_maximum", "graph-in-memory": "insufficient", "firmware-check": "cordoned",
		"cold-archive": "no_mount_disk", "b200-trial": "constraint", "frontier-run": "gang",
	} {
		result := apitest.As[client.Result](s.Get("/v1/requests/" + id))
		if !slices.ContainsFunc(result.Reasons, func(r client.Reason) bool { return r.Code == code }) {
			t.Errorf("%s does not wait for %s: %+v", id, code, result.Reasons)
		}
	}
	for range 30 {
		if err := d.churn(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]int{
		"nodes?limit=1000": minNodes, "nodes?state=cordoned": 1, "nodes?state=down": 1, "nodes?partition=gpu": minNodes / 5,
		"volumes?state=kept": 1, "volumes?service=orders-db": 3, "reservations?state=orphan": 1, "requests?limit=1000": len(d.jobs) + 9,
	} {
		list := apitest.As[struct {
			Nodes        []client.Node        `json:"nodes"`
			Volumes      []client.Volume      `json:"volumes"`
			Reservations []client.Reservation `json:"reservations"`
			Requests     []client.Request     `json:"requests"`
		}](s.Get("/v1/" + path))
		if got := len(list.Nodes) + len(list.Volumes) + len(list.Reservations) + len(list.Requests); got != want {
			t.Errorf("%s lists %d, want %d", path, got, want)
		}
	}
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	scratch := t.TempDir()
	env := []string{"TMPDIR=" + scratch, "BERTH_DATABASE=" + scratch + "/real.db"}
	demo := process.Start(t, process.Build(t, "github.com/berth/berth/examples/demo"), env,
		"-berthd", process.Build(t, process.Berthd), "-listen", "127.0.0.1:0", "-nodes", "120")
	url := demo.Await(`Console: +(\S+)/ui/`)[1]
	api, err := client.New(url, "")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := api.GetServiceWithResponse(t.Context(), "orders-db", nil); err != nil {
		t.Fatal(err)
	}
	demo.Send(syscall.SIGINT)
	if code := demo.Wait(); code != 0 {
		t.Errorf("it exits with %d:\n%s", code, demo.Output())
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("it leaves %v: %v", left, err)
	}
}

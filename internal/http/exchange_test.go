package http

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

func TestAPanicIsLoggedWithItsIDAndBreaksTheConnection(t *testing.T) {
	var log bytes.Buffer
	s := &server{metrics: newMetrics(""), Options: Options{Log: WithRequestIDs(slog.New(slog.NewTextHandler(&log, nil)))}}
	w := httptest.NewRecorder()
	defer func() {
		cause, id := recover(), "request_id="+w.Header().Get(requestIDHeader)+"\n"
		if text := log.String(); cause != any(http.ErrAbortHandler) || strings.Count(text, id) != 2 || !strings.Contains(text, "error=broken") || !strings.Contains(text, "status=500") {
			t.Errorf("the panic is %v, and the log:\n%s", cause, text)
		}
	}()
	s.observe(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("broken") })).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
}

// BenchmarkObserve is all that ids, metrics and the log add to a handler that succeeds.
func BenchmarkObserve(b *testing.B) {
	s := &server{metrics: newMetrics(""), Options: Options{Log: WithRequestIDs(slog.New(slog.NewTextHandler(b.Output(), nil)))}}
	meter := s.metrics.route(http.MethodPost, "/v1/requests")
	handler := s.observe(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		exchangeOf(r.Context()).meter = meter
		exchangeOf(r.Context()).status = http.StatusCreated
	}))
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/v1/requests", nil)
	b.ReportAllocs()
	for b.Loop() {
		handler.ServeHTTP(w, r)
	}
}

// BenchmarkMeasure is how long a scrape holds a cluster's lock.
func BenchmarkMeasure(b *testing.B) {
	for _, size := range []struct{ nodes, tasks, volumes int }{{100, 0, 0}, {10_000, 0, 0}, {10_000, 100_000, 0}, {10_000, 0, 100_000}} {
		b.Run(fmt.Sprintf("nodes=%d,tasks=%d,volumes=%d", size.nodes, size.tasks, size.volumes), func(b *testing.B) {
			tx := &ledger.Tx{Ledger: ledger.New()}
			amounts := func(n resource.Amount) resource.Amounts {
				return resource.Amounts{{Name: resource.CPUs, Amount: n * resource.One}, {Name: resource.Disk, Amount: n * resource.One}}
			}
			for i := range size.nodes {
				tx.Load(&node.Node{ID: fmt.Sprint(i), State: node.Ready, Resources: amounts(64)})
			}
			for i := range size.tasks {
				tx.Load(&ledger.Task{ID: fmt.Sprint(i), Request: "r", Queue: "root.default", Node: fmt.Sprint(i % size.nodes), Resources: amounts(1)})
			}
			for i := range size.volumes {
				tx.Load(&ledger.Volume{Disk: ledger.Disk{ID: fmt.Sprint(i), Size: resource.One}, Node: fmt.Sprint(i % size.nodes), State: ledger.Kept})
			}
			for b.Loop() {
				measure(tx)
			}
		})
	}
}

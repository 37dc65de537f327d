package http

import (
	"errors"
	"net/http"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/berth/berth/internal/domain/lease"
)

// metrics is what a replica counts as it goes. What a cluster holds is read at a scrape; see gauges.go.
type metrics struct {
	registry *prometheus.Registry

	calls     *prometheus.CounterVec
	latencies *prometheus.HistogramVec
	other     *routeMeter // for calls that reach no route of the API

	commits                  *prometheus.CounterVec
	committed                prometheus.Counter
	commitTimes, commitSizes prometheus.Histogram

	mu       sync.Mutex
	watchers map[string]int // by cluster; never 0
}

var secondsBuckets = []float64{.00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10}

func newMetrics(version string) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{
		Name: "berth_build_info", Help: "Always 1, with the build in its labels.",
		ConstLabels: prometheus.Labels{"version": version, "go_version": runtime.Version()},
	}).Set(1)
	m := &metrics{
		registry: registry,
		watchers: map[string]int{},
		calls: with.NewCounterVec(prometheus.CounterOpts{
			Name: "berth_http_requests_total", Help: "Calls that have ended, forwarded ones too.",
		}, []string{"method", "route", "status"}),
		latencies: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "berth_http_request_duration_seconds", Help: "The time from a call's headers to the end of its answer.", Buckets: secondsBuckets,
		}, []string{"method", "route"}),
		commits: with.NewCounterVec(prometheus.CounterOpts{
			Name: "berth_commits_total", Help: "Transactions sent to the store, by how they ended.",
		}, []string{"outcome"}),
		commitTimes: with.NewHistogram(prometheus.HistogramOpts{
			Name: "berth_commit_duration_seconds", Help: "The time that the store took over a transaction.", Buckets: secondsBuckets,
		}),
		commitSizes: with.NewHistogram(prometheus.HistogramOpts{
			Name: "berth_commit_batch_size", Help: "The revisions in a committed transaction.", Buckets: prometheus.ExponentialBuckets(1, 2, 13),
		}),
	}
	m.other, m.committed = m.route("other", "other"), m.commits.WithLabelValues("committed")
	// A counter that starts at 0 shows its first rise.
	for _, outcome := range []string{"fenced", "rejected", "unknown"} {
		m.commits.WithLabelValues(outcome)
	}
	return m
}

func (m *metrics) countCommit(revisions int, took time.Duration, err error) {
	m.commitTimes.Observe(took.Seconds())
	switch {
	case err == nil:
		m.committed.Inc()
		m.commitSizes.Observe(float64(revisions))
	case errors.Is(err, lease.ErrFenced):
		m.commits.WithLabelValues("fenced").Inc()
	case errors.Is(err, lease.ErrRejected):
		m.commits.WithLabelValues("rejected").Inc()
	default:
		m.commits.WithLabelValues("unknown").Inc()
	}
}

// routeMeter keeps a route's series once they are found, so that a call looks up no labels and takes no lock.
// A route has no series until it is called.
type routeMeter struct {
	series func() *routeSeries
}

type routeSeries struct {
	latency  prometheus.Observer
	calls    *prometheus.CounterVec
	byStatus [600]atomic.Pointer[prometheus.Counter]
}

func (m *metrics) route(method, path string) *routeMeter {
	return &routeMeter{sync.OnceValue(func() *routeSeries {
		labels := prometheus.Labels{"method": method, "route": path}
		return &routeSeries{latency: m.latencies.With(labels), calls: m.calls.MustCurryWith(labels)}
	})}
}

func (r *routeMeter) count(status int, took time.Duration) {
	series := r.series()
	series.latency.Observe(took.Seconds())
	counter := series.byStatus[status].Load()
	if counter == nil {
		counter = new(series.calls.WithLabelValues(strconv.Itoa(status)))
		series.byStatus[status].Store(counter)
	}
	(*counter).Inc()
}

// watched counts a route's streams among their cluster's watchers while they are open.
func watched(handle func(*call) (reply, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		answer, err := handle(c)
		return reply{stream: func(out http.ResponseWriter) {
			c.server.metrics.addWatchers(c.clusterName(), 1)
			defer c.server.metrics.addWatchers(c.clusterName(), -1)
			answer.stream(out)
		}}, err
	}
}

func (m *metrics) addWatchers(cluster string, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watchers[cluster] += n; m.watchers[cluster] == 0 {
		delete(m.watchers, cluster)
	}
}

func (m *metrics) watching(cluster string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.watchers[cluster]
}

package http

import (
	"context"
	"maps"
	"net/http"
	"net/http/pprof"
	profiles "runtime/pprof"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/engine"
)

// replicaRoutes are about the process that is called. They are never forwarded, and their calls have no cluster.
var replicaRoutes = []route{
	{"GET /healthz", public, noBody, alive},
	{"HEAD /healthz", public, noBody, alive},
	{"GET /metrics", read, noBody, scrape},
	{"GET /debug/pprof/", admin, noBody, listProfiles},
	{"GET /debug/pprof/{profile}?seconds&debug&gc", admin, noBody, getProfile},
}

// maxProfileSeconds limits how long a profile or a trace slows the server.
const maxProfileSeconds = 300

// answerHere runs a route on this replica. Unless it fails, it has answered.
func (s *server) answerHere(w http.ResponseWriter, c *call, route *route) error {
	answer, err := c.handle(route)
	if err == nil {
		s.send(w, c.Request, answer)
	}
	return err
}

// alive asks nothing of the store, since restarting the process would not mend that.
func alive(*call) (reply, error) {
	return reply{status: http.StatusOK, media: "text/plain; charset=utf-8", raw: []byte("ok\n")}, nil
}

func scrape(c *call) (reply, error) {
	clusters, only := c.server.engine.Led(), c.query.Get("cluster")
	maps.DeleteFunc(clusters, func(name string, _ *engine.Cluster) bool {
		return !c.token.Clusters.Allows(name) || only != "" && name != only
	})
	gauges := prometheus.NewRegistry()
	gauges.MustRegister(c.server.metrics.readClusters(c.Context(), clusters))
	sources := prometheus.Gatherers{gauges}
	// The replica's own counts would show how busy the other clusters are.
	if c.token.Clusters == nil {
		sources = append(sources, c.server.metrics.registry)
	}
	return delegate(c, promhttp.HandlerFor(sources, promhttp.HandlerOpts{})), nil
}

var errNarrowToken = problem.New(problem.Forbidden, "other_cluster", "a profile covers every cluster, so it needs a token without a limit to some")

func listProfiles(c *call) (reply, error) {
	if c.token.Clusters != nil {
		return reply{}, errNarrowToken
	}
	return delegate(c, http.HandlerFunc(pprof.Index)), nil
}

// getProfile does not serve pprof's cmdline, which may hold the database's password.
func getProfile(c *call) (reply, error) {
	if c.token.Clusters != nil {
		return reply{}, errNarrowToken
	}
	if _, err := c.number("seconds", 0, 1, maxProfileSeconds); err != nil {
		return reply{}, err
	}
	switch name := c.param("profile"); {
	case name == "profile":
		return delegate(c, http.HandlerFunc(pprof.Profile)), nil
	case name == "trace":
		return delegate(c, http.HandlerFunc(pprof.Trace)), nil
	case profiles.Lookup(name) == nil:
		return reply{}, problem.Missing("profile", name)
	default:
		return delegate(c, pprof.Handler(name)), nil
	}
}

// delegate has a library's handler answer, and ends it at shutdown.
func delegate(c *call, handler http.Handler) reply {
	return reply{stream: func(out http.ResponseWriter) {
		ctx, cancel := context.WithCancel(c.Context())
		defer cancel()
		defer context.AfterFunc(c.server.Stopping, cancel)()
		handler.ServeHTTP(noting{out, exchangeOf(ctx)}, c.WithContext(ctx))
	}}
}

// noting learns the status from a handler that does not note it.
type noting struct {
	http.ResponseWriter
	exchange *exchange
}

func (w noting) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w noting) WriteHeader(status int) {
	w.exchange.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Package http is Berth's REST API. A handler decodes a call, runs one command and describes the outcome.
package http

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/engine"
	"github.com/berth/berth/internal/http/console"
)

// Options configure the API.
type Options struct {
	// Token is the bearer token that allows everything. Without one, only programs on this machine are served.
	Token   string
	OpenAPI []byte
	// Transport carries calls to other replicas.
	Transport http.RoundTripper
	// Stopping is done once the server is shutting down, which ends long polls and event streams.
	Stopping context.Context
	Log      *slog.Logger
	Version  string // of the build, for the metrics
}

type server struct {
	engine  *engine.Engine
	metrics *metrics
	Options
}

// scope is what a token must allow for a route.
type scope int

const (
	public scope = iota
	read
	write
	admin
)

// route is one operation of the API.
type route struct {
	pattern string // method and path, and after a "?" the query parameters beside cluster, joined by "&"
	scope   scope
	limit   int64 // of the body, in bytes
	handle  func(*call) (reply, error)
}

// Limits on bodies.
const (
	noBody    = 1 << 10 // it is ignored, but many clients send {}
	smallBody = 1 << 20
	largeBody = 32 << 20
)

// routes lists every operation that concerns a cluster.
func routes() []route {
	return slices.Concat(
		clusterRoutes,
		nodeRoutes,
		fleetRoutes,
		requestRoutes,
		taskRoutes,
		serviceRoutes,
		podRoutes,
		reservationRoutes,
		taskInfoRoutes,
		stateRoutes,
		zookeeperRoutes,
		yarnRoutes,
		stormRoutes,
		tokenRoutes,
		backupRoutes,
		drainRoutes,
		whatIfRoutes(),
	)
}

// New returns the API's router.
func New(e *engine.Engine, options Options) chi.Router {
	options.Log = WithRequestIDs(options.Log)
	s, router := &server{e, newMetrics(options.Version), options}, chi.NewRouter()
	e.Observe(s.metrics.countCommit)
	router.Use(s.observe, s.guard, s.console)
	for _, r := range routes() {
		s.mount(router, &r, s.dispatch)
	}
	for _, r := range replicaRoutes {
		s.mount(router, &r, s.answerHere)
	}
	router.Get("/openapi.yaml", func(w http.ResponseWriter, r *http.Request) {
		s.send(w, r, reply{status: http.StatusOK, media: "application/yaml", raw: s.OpenAPI})
	})
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, problem.New(problem.NotFound, "no_route", "there is no such route; /openapi.yaml lists them"))
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			if router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
				w.Header().Add("Allow", method)
			}
		}
		s.fail(w, r, problem.New(problem.NotAllowed, "method_not_allowed", "the route takes %s", strings.Join(w.Header().Values("Allow"), ", ")))
	})
	return router
}

// console answers for the console's files, and passes every other call on.
func (s *server) console(next http.Handler) http.Handler {
	find := console.Files(s.OpenAPI)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file := find(r); file != nil {
			file.ServeHTTP(noting{w, exchangeOf(r.Context())}, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// mount serves a route. A call that is allowed and well formed goes to run.
func (s *server) mount(router chi.Router, route *route, run func(http.ResponseWriter, *call, *route) error) {
	method, target, _ := strings.Cut(route.pattern, " ")
	path, query, _ := strings.Cut(target, "?")
	parameters, meter := append(strings.FieldsFunc(query, func(c rune) bool { return c == '&' }), "cluster"), s.metrics.route(method, path)
	router.MethodFunc(method, path, func(w http.ResponseWriter, r *http.Request) {
		c, x := &call{server: s, Request: r, header: w.Header()}, exchangeOf(r.Context())
		err := s.authorize(c, route.scope)
		x.meter, x.token = meter, c.token
		if err == nil {
			err = c.receive(w, parameters, route.limit)
		}
		if err == nil {
			err = run(w, c, route)
		}
		if err != nil {
			s.fail(w, r, err)
		}
	})
}

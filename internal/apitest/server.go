// Package apitest runs Berth inside a test, on a real database, and checks every answer against openapi.yaml.
package apitest

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/engine"
	api "github.com/berth/berth/internal/http"
	"github.com/berth/berth/internal/repo"
	"github.com/berth/berth/internal/testdb"
)

// Main is the TestMain of a package that uses this one.
func Main(m *testing.M) { testdb.Main(m) }

// Options change how a server is started.
type Options struct {
	Token     string // the server's; its client sends it
	Retention time.Duration
	At        time.Time // what its clock shows at the start, unless zero
	// Store wraps the real store, to inject faults.
	Store func(engine.Store) engine.Store
}

// Server is a running Berth, and a client of it.
type Server struct {
	Client
	Database string
	Routes   chi.Routes

	options Options
	ahead   atomic.Int64
	stop    func()
}

// Each runs a test in parallel on each store, with a server of its own.
func Each(t *testing.T, test func(t *testing.T, s *Server)) {
	t.Helper()
	testdb.Each(t, func(t *testing.T, database string) { test(t, Start(t, database, Options{})) })
}

// Start runs a server until the test ends.
func Start(tb testing.TB, database string, options Options) *Server {
	tb.Helper()
	if options.Retention == 0 {
		options.Retention = 24 * time.Hour
	}
	s := &Server{Client: Client{TB: tb, Token: options.Token}, Database: database, options: options}
	if !options.At.IsZero() {
		s.Advance(time.Until(options.At))
	}
	s.Restart()
	tb.Cleanup(s.Stop)
	return s
}

// Restart stops the server if it runs, and starts it again on the same database, with nothing in memory.
func (s *Server) Restart() {
	s.TB.Helper()
	s.Stop()
	store, err := repo.Open(context.Background(), s.Database)
	if err != nil {
		s.TB.Fatal(err)
	}
	var wrapped engine.Store = store
	if s.options.Store != nil {
		wrapped = s.options.Store(store)
	}
	listener := httptest.NewUnstartedServer(nil)
	s.URL = "http://" + listener.Listener.Addr().String()
	log := slog.New(slog.NewTextHandler(s.TB.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	e, err := engine.Start(context.Background(), wrapped, engine.Options{Address: s.URL, Retention: s.options.Retention, Log: log, Now: s.Now})
	if err != nil {
		s.TB.Fatal(err)
	}
	stopping, stop := context.WithCancel(context.Background())
	transport := &http.Transport{}
	router := api.New(e, api.Options{Token: s.options.Token, OpenAPI: berth.OpenAPI, Transport: transport, Stopping: stopping, Log: log})
	listener.Config.Handler, s.Routes = router, router
	listener.Start()
	s.stop = func() {
		stop()
		listener.Close()
		transport.CloseIdleConnections()
		for _, err := range []error{e.Close(context.Background()), store.Close()} {
			if err != nil {
				s.TB.Error(err)
			}
		}
	}
}

// Stop drains the server, if it runs.
func (s *Server) Stop() {
	if stop := s.stop; stop != nil {
		s.stop = nil
		stop()
	}
}

// Now is the time that the server's commands see.
func (s *Server) Now() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }

// Advance moves that time forward. What has fallen due is dealt with before the next call.
func (s *Server) Advance(by time.Duration) { s.ahead.Add(int64(by)) }

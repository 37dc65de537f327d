package http

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/berth/berth/internal/domain/access"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/engine"
)

// guard keeps web pages from driving a server that has no token: directly, or by pointing a name of their own at it.
func (s *server) guard(next http.Handler) http.Handler {
	if s.Token != "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch origin := r.Header.Get("Origin"); {
		case !access.Loopback((&url.URL{Host: r.Host}).Hostname()):
			s.fail(w, r, problem.New(problem.Forbidden, "foreign_host", "without a token, the Host header must be localhost or a loopback address"))
		case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
			s.fail(w, r, problem.New(problem.Forbidden, "foreign_origin", "without a token, pages from another origin are not served"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// The callers that have no stored token.
var (
	owner     = &access.Token{Name: "BERTH_TOKEN", Grant: access.Grant{Scope: access.Admin}}
	anonymous = &access.Token{Grant: access.Grant{Scope: access.Admin}}
)

var scopes = map[scope]access.Scope{read: access.Read, write: access.Write, admin: access.Admin}

// narrowed are the routes that show only the service that their query names, if it names one.
var narrowed = []string{"GET /v1/events", "GET /v1/pods", "GET /v1/reservations", "GET /v1/tasks", "GET /v1/volumes"}

// authorize runs before the body is read, on the replica that is called and again on the leader.
func (s *server) authorize(c *call, needed scope) (err error) {
	if needed == public {
		return nil
	}
	var secret string
	if scheme, rest, _ := strings.Cut(c.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		secret = strings.TrimSpace(rest)
	}
	if c.token, err = s.identify(c.Context(), secret); err != nil || c.token.ID == "" {
		return err
	}
	// receive refuses a query that does not parse or repeats a parameter, so the handler reads the same values.
	query := c.URL.Query()
	switch cluster := cmp.Or(query.Get("cluster"), engine.DefaultCluster); {
	case !c.may(needed):
		return problem.New(problem.Forbidden, "insufficient_scope", "the call needs the scope %s, and the token has %s", scopes[needed], c.token.Scope)
	case !c.token.Clusters.Allows(cluster):
		return problem.New(problem.Forbidden, "other_cluster", "the token is limited to the clusters %q; name one with ?cluster=", c.token.Clusters)
	case c.token.Services != nil && !c.keepsToServices(needed, query):
		return problem.New(problem.Forbidden, "other_service",
			"the token is limited to the services %q: to the routes beneath each, and to lists and events with ?service=", c.token.Services)
	}
	if c.Method == http.MethodGet {
		c.Request = c.WithContext(s.whileValid(c.Context(), secret))
	}
	return nil
}

func (s *server) identify(ctx context.Context, secret string) (*access.Token, error) {
	if s.Token != "" {
		given, right := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(s.Token))
		if subtle.ConstantTimeCompare(given[:], right[:]) == 1 {
			return owner, nil
		}
	} else if !strings.HasPrefix(secret, access.Prefix) {
		// Losing BERTH_TOKEN from the environment must not open a store that someone has set up tokens for.
		if guarded, err := s.engine.Guarded(ctx); err != nil || !guarded {
			return anonymous, err
		}
	}
	return s.engine.Authenticate(ctx, secret)
}

// may reports whether the caller has a scope. What may hold a secret is shown only to those who may write.
func (c *call) may(needed scope) bool { return c.token.Scope.Includes(scopes[needed]) }

// visible returns a task without the text of its status, unless the caller may write. That can quote a command or its environment.
func (c *call) visible(t *ledger.Task) *ledger.Task {
	if t.Run == nil || c.may(write) {
		return t
	}
	task, run := *t, *t.Run
	task.Run, run.Message, run.Status = &run, "", nil
	return &task
}

// keepsToServices reports whether a call can reach only the token's services. A route that is not known to is closed.
func (c *call) keepsToServices(needed scope, query url.Values) bool {
	switch path := chi.RouteContext(c.Context()).RoutePattern(); {
	case path == "/v1/tokens" || path == "/v1/tokens/{id}":
		return true
	case needed == admin:
		return false
	case strings.HasPrefix(path, "/v1/services/{service}"):
		return c.token.Services.Allows(c.service())
	default:
		return slices.Contains(narrowed, c.Method+" "+path) && c.token.Services.Allows(spec.Key(query.Get("service")))
	}
}

// whileValid returns a context that ends once a token can no longer be vouched for, and with it a stream or long poll.
func (s *server) whileValid(ctx context.Context, secret string) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(engine.TokenTrust):
			}
			if _, err := s.engine.Authenticate(ctx, secret); err != nil {
				return
			}
		}
	}()
	return ctx
}

package http

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/engine"
)

const (
	// leaderHeader names the replica that a call is forwarded to. It sends the header back only if it ran
	// the call, so an answer without it, from whatever now has that address, is safe to try again.
	leaderHeader = "Berth-Leader"
	// patience is how long a call waits for a cluster to get a leader.
	patience, pause = 5 * time.Second, 25 * time.Millisecond
)

// dispatch runs a call here or at its cluster's leader, and rides out a change of leader. Unless it fails, it has answered.
func (s *server) dispatch(w http.ResponseWriter, c *call, route *route) error {
	if addressee := c.Header.Get(leaderHeader); addressee != "" {
		if addressee != s.engine.ID() {
			return engine.ErrMoved
		}
		c.header.Set(leaderHeader, addressee)
		err := s.attempt(w, c, route, true, false)
		if errors.Is(err, engine.ErrMoved) {
			c.header.Del(leaderHeader)
		}
		return err
	}
	err := s.attempt(w, c, route, false, true)
	if !errors.Is(err, engine.ErrMoved) || route.scope == public {
		return err
	}
	for deadline := time.Now().Add(patience); errors.Is(err, engine.ErrMoved) && time.Now().Before(deadline); {
		select {
		case <-time.After(pause):
			err = s.attempt(w, c, route, true, true)
		case <-c.Context().Done():
			return err
		}
	}
	return err
}

func (s *server) attempt(w http.ResponseWriter, c *call, route *route, fresh, mayForward bool) (err error) {
	if c.cluster, err = s.engine.Open(c.Context(), c.clusterName(), fresh); err != nil {
		return err
	}
	if leader := c.cluster.Leader(); leader != nil {
		if !mayForward {
			return engine.ErrMoved
		}
		return s.forward(w, c, leader)
	}
	return s.answerHere(w, c, route)
}

func (s *server) forward(w http.ResponseWriter, c *call, leader *engine.Leader) (failure error) {
	target, err := url.Parse(leader.Address)
	if err != nil {
		return err
	}
	if c.TLS != nil && target.Scheme != "https" {
		return problem.New(problem.Unavailable, "leader_without_tls", "the cluster's leader has no TLS, and a call that came over TLS is not forwarded in the clear")
	}
	ctx, cancel := context.WithCancel(c.Context())
	defer cancel()
	// A leader that hands over still answers the calls that it has taken. One that is frozen never will.
	defer context.AfterFunc(leader.Leading, func() { time.AfterFunc(time.Second, cancel) })()
	if c.Method == http.MethodGet {
		defer context.AfterFunc(s.Stopping, func() { time.AfterFunc(time.Second, cancel) })()
	}
	x := exchangeOf(ctx)
	proxy := httputil.ReverseProxy{
		Transport: s.Transport,
		ErrorLog:  slog.NewLogLogger(s.Log.With(requestIDKey, x.id[0]).Handler(), slog.LevelDebug),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Set(leaderHeader, leader.ID)
			r.Out.Header.Set(requestIDHeader, x.id[0])
			// The transport would take an idempotency key as leave to send a write twice.
			for _, name := range []string{"Origin", "Expect", "Idempotency-Key", "X-Idempotency-Key"} {
				r.Out.Header.Del(name)
			}
			r.Out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c.body)), nil }
			if r.Out.Body, r.Out.ContentLength, r.Out.TransferEncoding = nil, int64(len(c.body)), nil; len(c.body) > 0 {
				r.Out.Body, _ = r.Out.GetBody()
			}
		},
		ModifyResponse: func(response *http.Response) error {
			if response.Header.Get(leaderHeader) != leader.ID {
				return engine.ErrMoved
			}
			response.Header.Del(requestIDHeader) // the answer has it already
			x.status = response.StatusCode
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			failure = problem.New(problem.Unavailable, "leader_lost",
				"the cluster's leader did not answer, so the call may or may not have taken effect; repeat it with the same id")
			if cause, ok := errors.AsType[*net.OpError](err); ok && cause.Op == "dial" || errors.Is(err, engine.ErrMoved) ||
				c.Method == http.MethodGet && s.Stopping.Err() == nil {
				failure = engine.ErrMoved
			}
		},
	}
	proxy.ServeHTTP(impatient{w, s.Stopping}, c.WithContext(ctx))
	return failure
}

// Package client is the Go SDK of Berth. It follows openapi.yaml, from which client.gen.go is made.
package client

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config oapi-codegen.yaml ../openapi.yaml

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// New returns a client of the server at a URL. A call that is refused returns a *Problem as its error.
// token may be empty.
func New(server, token string, options ...ClientOption) (*ClientWithResponses, error) {
	return NewClientWithResponses(server, append([]ClientOption{WithToken(token)}, append(options, withProblems)...)...)
}

// ErrPlainHTTP is for a call that was not made, since anyone on the way could have read its token.
var ErrPlainHTTP = errors.New("a token is not sent to another machine without TLS")

// WithToken sends a bearer token with every call, unless it is empty. The server must be on HTTPS or on loopback.
func WithToken(token string) ClientOption {
	return WithRequestEditorFn(func(ctx context.Context, request *http.Request) error {
		if token != "" && request.URL.Scheme == "http" && !loopback(request.URL.Hostname()) {
			return ErrPlainHTTP
		}
		return bearer(token)(ctx, request)
	})
}

// WithPlainToken is WithToken for a network that is trusted without TLS. Give New no token beside it.
func WithPlainToken(token string) ClientOption { return WithRequestEditorFn(bearer(token)) }

func bearer(token string) RequestEditorFn {
	return func(_ context.Context, request *http.Request) error {
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		return nil
	}
}

func loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func (p *Problem) Error() string { return p.Detail }

// Temporary reports whether the same call may succeed later.
func (p *Problem) Temporary() bool {
	return p.Status == http.StatusTooManyRequests || p.Status >= http.StatusBadGateway && p.Status <= http.StatusGatewayTimeout
}

// pool is shared by all clients. Go's own keeps two idle connections, so more callers than that would dial at every call.
var pool = sync.OnceValue(func() http.RoundTripper {
	transport, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	transport = transport.Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 256, 256
	return transport
})

func withProblems(c *Client) error {
	if c.Client == nil {
		c.Client = &http.Client{Transport: pool()}
	}
	// A redirect would carry the token along, and turn a write into a GET that seems to succeed.
	if given, ok := c.Client.(*http.Client); ok && given.CheckRedirect == nil {
		copied := *given
		copied.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		c.Client = &copied
	}
	c.Client = problems{c.Client}
	return nil
}

// problems turns a redirect, or an answer of 400 or more, into an error.
type problems struct{ HttpRequestDoer }

func (p problems) Do(request *http.Request) (*http.Response, error) {
	response, err := p.HttpRequestDoer.Do(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusNotModified {
		return response, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return nil, fmt.Errorf("%w: %s, to %q", ErrNotBerth, response.Status, response.Header.Get("Location"))
	}
	var problem Problem
	if err := json.UnmarshalRead(io.LimitReader(response.Body, 1<<20), &problem); err != nil || problem.Code == "" {
		// Something on the way answered, such as a proxy.
		problem = Problem{Code: "unexpected_answer", Title: http.StatusText(response.StatusCode), Detail: "the server answered " + response.Status}
	}
	problem.Status = response.StatusCode
	return nil, &problem
}

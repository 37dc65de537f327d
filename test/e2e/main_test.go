// Package e2e_test drives a real server through the Go SDK alone.
package e2e_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// berth is a server, and an SDK client that finds it again after a restart.
type berth struct {
	*client.ClientWithResponses
	server *apitest.Server
	host   atomic.Value
}

func each(t *testing.T, test func(t *testing.T, b *berth)) {
	testdb.Each(t, func(t *testing.T, database string) {
		b := &berth{server: apitest.Start(t, database, apitest.Options{Token: "owner"})}
		b.find()
		b.ClientWithResponses = must(client.New(b.server.URL, b.server.Token, client.WithHTTPClient(b)))(t)
		test(t, b)
		want(t, "the differences between memory and SQL", must(b.CheckClusterWithResponse(t.Context(), nil))(t).JSON200.Found, 0)
	})
}

func (b *berth) find() { b.host.Store(strings.TrimPrefix(b.server.URL, "http://")) }

// restart holds calls back meanwhile, since another process may take the port that was given up.
func (b *berth) restart() {
	b.host.Store("")
	b.server.Restart()
	b.find()
}

func (b *berth) Do(request *http.Request) (*http.Response, error) {
	if request.URL.Host = b.host.Load().(string); request.URL.Host == "" {
		return nil, &client.Problem{Status: http.StatusServiceUnavailable}
	}
	return http.DefaultClient.Do(request)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func want[T any](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// refusal returns the code with which a call was refused.
func refusal[T any](_ T, err error) string {
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		return problem.Code
	}
	return "no refusal"
}

// size reads pairs such as "cpus=2 mem=4Gi".
func size(pairs string) client.Quantities {
	quantities := client.Quantities{}
	for pair := range strings.FieldsSeq(pairs) {
		name, amount, _ := strings.Cut(pair, "=")
		quantities[name] = client.QuantityOf(amount)
	}
	return quantities
}

func (b *berth) submit(t *testing.T, request client.RequestSpec) *client.Result {
	t.Helper()
	reply := must(b.SubmitRequestWithResponse(t.Context(), nil, request))(t)
	if reply.JSON201 != nil {
		return reply.JSON201
	}
	return reply.JSON200
}

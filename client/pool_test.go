package client_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/berth/berth/client"
)

func TestManyCallersKeepTheirConnections(t *testing.T) {
	const callers, rounds = 16, 10
	var dialled atomic.Int32
	var arrived sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		w.WriteHeader(http.StatusNoContent)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			dialled.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	api, err := client.New(server.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	for range rounds {
		var calls sync.WaitGroup
		arrived.Add(callers)
		for range callers {
			calls.Go(func() {
				if _, err := api.ReleaseRequestWithResponse(t.Context(), "web", nil); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	if n := dialled.Load(); n > 2*callers {
		t.Errorf("%d callers made %d connections", callers, n)
	}
}

package client_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/berth/berth/client"
)

// eavesdropper takes the place of the network.
type eavesdropper struct{ heard string }

func (e *eavesdropper) Do(request *http.Request) (*http.Response, error) {
	e.heard = request.Header.Get("Authorization")
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestATokenStaysOffPlainHTTPToAnotherMachine(t *testing.T) {
	for _, test := range []struct {
		url    string
		option func(string) client.ClientOption
		sent   bool
	}{
		{"http://berth.invalid", client.WithToken, false},
		{"HTTP://localhost.invalid", client.WithToken, false},
		{"https://berth.invalid", client.WithToken, true},
		{"http://LocalHost:1", client.WithToken, true},
		{"http://[::1]:1", client.WithToken, true},
		{"http://berth.invalid", client.WithPlainToken, true},
	} {
		network := &eavesdropper{}
		api, err := client.New(test.url, "", test.option("secret"), client.WithHTTPClient(network))
		if err != nil {
			t.Fatal(err)
		}
		_, err = api.ListNodesWithResponse(t.Context(), nil)
		if (network.heard == "Bearer secret") != test.sent || errors.Is(err, client.ErrPlainHTTP) == test.sent || client.Temporary(err) {
			t.Errorf("%s: the network heard %q, and the call got %v", test.url, network.heard, err)
		}
	}
}

func TestARedirectIsAnErrorAndIsNotFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server got a %s with %q", r.Method, r.Header.Get("Authorization"))
	}))
	defer elsewhere.Close()
	for _, status := range []int{301, 302, 303, 307, 308} {
		proxy := httptest.NewServer(http.RedirectHandler(elsewhere.URL, status))
		for _, options := range [][]client.ClientOption{nil, {client.WithHTTPClient(proxy.Client())}} {
			api, err := client.New(proxy.URL, "secret", options...)
			if err == nil {
				_, err = api.DeleteNodeWithResponse(t.Context(), "n1", nil)
			}
			if !errors.Is(err, client.ErrNotBerth) {
				t.Errorf("%d: got %v", status, err)
			}
		}
		proxy.Close()
	}
}

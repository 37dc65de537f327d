package console_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

// fetch follows no redirect, and sends no token.
func fetch(t *testing.T, method, address, etag string) (int, http.Header, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("If-None-Match", etag)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, response.Header, string(content)
}

func TestFilesNeedNoTokenAndCarryThePolicy(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: ownerToken})
	for name, media := range map[string]string{
		"": "text/html", "main.js": "text/javascript", "style/base.css": "text/css", "icon.svg": "image/svg+xml", "openapi.json": "application/json",
	} {
		status, header, _ := fetch(t, http.MethodGet, s.URL+"/ui/"+name, "")
		got, _, _ := strings.Cut(header.Get("Content-Type"), ";")
		equal(t, "/ui/"+name, []any{status, got, header.Get("X-Content-Type-Options")}, []any{200, media, "nosniff"})
		policy := header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("/ui/%s has the policy %q", name, policy)
		}
		status, _, _ = fetch(t, http.MethodGet, s.URL+"/ui/"+name, header.Get("ETag"))
		equal(t, "/ui/"+name+" asked again", status, http.StatusNotModified)
	}
	status, _, _ := fetch(t, http.MethodGet, s.URL+"/v1/fleet", "")
	equal(t, "the data without a token", status, http.StatusUnauthorized)
}

func TestOtherAddressesLeadToTheConsoleOrToAProblem(t *testing.T) {
	s := start(t)
	for from, to := range map[string]string{"/": "/ui/", "/ui": "/ui/", "/ui/api": "/ui/#/api"} {
		status, header, _ := fetch(t, http.MethodGet, s.URL+from, "")
		equal(t, from, []any{status, header.Get("Location")}, []any{http.StatusFound, to})
	}
	for _, call := range []string{"GET /ui/nothing.js", "GET /ui/views", "GET /ui/views/", "GET /ui/../console.go", "POST /ui/", "POST /"} {
		method, path, _ := strings.Cut(call, " ")
		status, _, content := fetch(t, method, s.URL+path, "")
		equal(t, call, []any{status, strings.Contains(content, "no_route")}, []any{http.StatusNotFound, true})
	}
}

type labels struct {
	Names []string `json:"names"`
	Index []int    `json:"index"`
}

type usage struct {
	Name     string    `json:"name"`
	Capacity []float64 `json:"capacity"`
	Used     []float64 `json:"used"`
}

type fleetPage struct {
	IDs        []string `json:"ids"`
	Hostnames  []string `json:"hostnames"`
	States     labels   `json:"states"`
	Zones      labels   `json:"zones"`
	Racks      labels   `json:"racks"`
	Partitions labels   `json:"partitions"`
	Resources  []usage  `json:"resources"`
	Overdrawn  []int    `json:"overdrawn"`
	Waiting    int      `json:"waiting"`
	Next       string   `json:"next"`
}

func TestFleetComesInColumnsAndPages(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		equal(t, "an empty fleet", apitest.As[fleetPage](s.Get("/v1/fleet")).IDs, []string{})
		populate(s)
		s.Post("/v1/requests", `{"id": "huge", "label_expression": "batch", "resources": {"cpus": 8}, "count": 2}`).OK()
		s.Put("/v1/nodes/c1", `{"zone": "c", "partition": "batch", "resources": {"mem": "32Gi"}}`).OK()
		equal(t, "the first page", apitest.As[fleetPage](s.Get("/v1/fleet?limit=3")), fleetPage{
			IDs: []string{"a1", "a2", "b1"}, Hostnames: []string{"a1.example", "", ""},
			States: labels{[]string{"ready", "cordoned"}, []int{0, 0, 1}}, Zones: labels{[]string{"a", "b"}, []int{0, 0, 1}},
			Racks: labels{[]string{"/r1", "/r2", ""}, []int{0, 1, 2}}, Partitions: labels{[]string{""}, []int{0, 0, 0}},
			Resources: []usage{
				{"cpus", []float64{8, 8, 16}, []float64{4, 0, 0}},
				{"gpus", []float64{2, 0, 0}, []float64{0.5, 0, 0}},
				{"mem", []float64{32768, 32768, 65536}, []float64{8192, 0, 0}},
				{"scratch", []float64{50, 0, 0}, []float64{0, 0, 0}},
			},
			Overdrawn: []int{}, Waiting: 2, Next: "b1",
		})
		last := apitest.As[fleetPage](s.Get("/v1/fleet?limit=2&after=b1"))
		equal(t, "the last page", []any{last.IDs, last.Overdrawn, last.Next}, []any{[]string{"b2", "c1"}, []int{1}, ""})
		equal(t, "use past capacity", last.Resources[0], usage{"cpus", []float64{16, 0}, []float64{0, 8}})
		s.Get("/v1/fleet?limit=10001").Refused(422, "limit", "out_of_range")
	})
}

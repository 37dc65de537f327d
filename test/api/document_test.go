package api_test

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-chi/chi/v5"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func document(t *testing.T) *openapi3.T {
	t.Helper()
	d, err := apitest.Document()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

type operation struct {
	*openapi3.Operation
	method, path string
	query        []string // sorted
}

// operations returns the document's operations by method and path.
func operations(t *testing.T) map[string]operation {
	t.Helper()
	all := map[string]operation{}
	for path, item := range document(t).Paths.Map() {
		for method, described := range item.Operations() {
			o := operation{Operation: described, method: method, path: path}
			for _, parameter := range slices.Concat(item.Parameters, described.Parameters) {
				if parameter.Value.In == openapi3.ParameterInQuery {
					o.query = append(o.query, parameter.Value.Name)
				}
			}
			slices.Sort(o.query)
			all[method+" "+path] = o
		}
	}
	return all
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// at returns the operation's path with one value for each parameter.
func (o operation) at(value string) string {
	return pathParameter.ReplaceAllLiteralString(o.path, value)
}

func TestDocumentAndItsExamplesAreValid(t *testing.T) {
	if err := document(t).Validate(t.Context(), openapi3.EnableExamplesValidation()); err != nil {
		t.Fatal(err)
	}
}

func TestEveryOperationIsDescribedInFull(t *testing.T) {
	exemplified := func(content openapi3.Content) bool {
		media := content["application/json"]
		return media == nil || media.Example != nil || len(media.Examples) > 0 || media.Schema.Value.Example != nil
	}
	for name, o := range operations(t) {
		if o.OperationID == "" || o.Summary == "" || len(o.Tags) != 1 || document(t).Tags.Get(o.Tags[0]) == nil {
			t.Errorf("%s needs an operationId, a summary and one declared tag", name)
		}
		if o.Responses.Default() == nil {
			t.Errorf("%s describes no problem", name)
		}
		if o.RequestBody != nil && !exemplified(o.RequestBody.Value.Content) {
			t.Errorf("%s has no example of its body", name)
		}
		for status, response := range o.Responses.Map() {
			if !exemplified(response.Value.Content) {
				t.Errorf("%s has no example of its answer %s", name, status)
			}
		}
	}
}

func TestRoutesAndDocumentAgree(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	undone := operations(t)
	quoted := regexp.MustCompile(`"(\w+)"`)
	err := chi.Walk(s.Routes, func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if path == "/debug/pprof/" {
			return nil // it is /debug/pprof/{profile} with an empty name
		}
		name := method + " " + path
		o, described := undone[name]
		delete(undone, name)
		if !described {
			t.Errorf("%s is served but not described", name)
			return nil
		}
		if !strings.HasPrefix(path, "/v1/") {
			return nil
		}
		// The refusal of an unknown parameter lists the known ones.
		var taken []string
		refusal := s.Do(method, o.at("x")+"?unheard_of=1", nil).Refused(422, "unheard_of", "unknown_parameter")
		for _, match := range quoted.FindAllStringSubmatch(refusal.Detail, -1) {
			taken = append(taken, match[1])
		}
		slices.Sort(taken)
		equal(t, "the described parameters of "+name, o.query, taken)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "described but not served", slices.Sorted(maps.Keys(undone)), nil)
}

func TestDocumentIsServed(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	if !bytes.Equal(s.Get("/openapi.yaml").OK().Body, berth.OpenAPI) {
		t.Error("/openapi.yaml is not the document")
	}
	s.Get("/v1/nodez").Refused(404, "", "no_route")
	answer := s.Put("/v1/nodes", "{}")
	answer.Refused(405, "", "method_not_allowed")
	equal(t, "Allow", answer.Header.Values("Allow"), []string{"GET", "POST"})
}

func TestExamplesAreAccepted(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		all := operations(t)
		send := func(name, id string) *apitest.Response {
			o := all[name]
			return s.Do(o.method, o.at(id), o.RequestBody.Value.Content["application/json"].Example).OK()
		}
		send("PUT /v1/config", "")
		send("POST /v1/nodes", "")
		r := apitest.As[result](send("POST /v1/requests", ""))
		equal(t, "placed and pending", []int{len(r.Tasks), r.Pending}, []int{1, 1})
		equal(t, "pending once amended", apitest.As[result](send("PATCH /v1/requests/{id}", r.ID)).Pending, 2)
		for _, item := range apitest.As[batch](send("POST /v1/requests/batch", "")).Results {
			equal(t, "state of "+item.ID, item.State, "placed")
		}
		submit(s, `{"id":"hold","resources":{"cpus":1},"ttl_seconds":600}`)
		send("POST /v1/requests/{id}/renew", "hold")
		equal(t, "state", apitest.As[node](send("PUT /v1/nodes/{id}", "n2")).State, "cordoned")
	})
}

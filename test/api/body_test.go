package api_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

// spread is an object with n items, in lists of 200,000 at most. No route knows its fields.
func spread(n int, item string) string {
	var fields []string
	for ; n > 0; n -= 200_000 {
		fields = append(fields, fmt.Sprintf(`"x%d":[%s%s]`, n, item, strings.Repeat(","+item, min(n, 200_000)-1)))
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func TestValuesAreCountedOverAllLists(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	const containers = 16 // the object and its lists are values too
	s.Post("/v1/nodes", spread(3_000_000-containers, "0")).Refused(422, "", "invalid")
	s.Post("/v1/nodes", spread(3_000_001-containers, "0")).Refused(413, "", "too_large")
	s.Post("/v1/nodes", spread(1_000_000, "{}")).Refused(422, "", "invalid")
	s.Post("/v1/services/a/offers", spread(1_000_001, "null")).Refused(413, "", "too_large")
	s.Post("/v1/yarn/import/nodes", spread(1_000_001, "{}")).Refused(413, "", "too_large")
}

func TestCommasInStringsAreNotValues(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	s.Post("/v1/nodes", `{"nodes":[`+items(800, `{"id":"n#","resources":{"cpus":1},"drain":"`+strings.Repeat(",", 4000)+`"}`)+`]}`).OK()
}

func TestDenseYAMLIsRefusedUnparsed(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	post := func(text string) *apitest.Response {
		return s.Do("POST", "/v1/nodes", text, "Content-Type", "application/yaml")
	}
	for _, item := range []string{"1,", "a:\n", "?\n", "[", "{", "- ", "-\r", "-\u2028"} {
		// What starts with @ does not parse, and would be 400.
		post("@"+strings.Repeat(item, 1_000_001)).Refused(413, "", "too_large")
	}
	post("@"+strings.Repeat("1,", 1_000_000)).Refused(400, "", "unreadable")
	post("@"+strings.Repeat("a-", 2_000_000)).Refused(400, "", "unreadable")
}

func TestLargeBodiesTakeTurns(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	// No two of these fit in the budget, so one that kept its share would leave the rest 429.
	commas := strings.Repeat(",", 900_000)
	cases := []struct {
		call, media, body string
		status            int
	}{
		{"POST /v1/nodes", "application/json", `{"nodes":[{"id":"a","resources":{"cpus":1},"drain":"` + commas + `"}]}`, 200},
		{"POST /v1/nodes", "application/json", `{"nodes":"` + commas + `"}`, 422},
		{"POST /v1/nodes", "application/yaml", `nodes: [{id: b, resources: {cpus: 1}, drain: "` + commas + `"}]`, 200},
		{"POST /v1/nodes", "application/yaml", "@" + commas, 400},
		{"PUT /v1/services/a", "text/plain", "@" + commas, 422},
	}
	for range 2 {
		var calls sync.WaitGroup
		for _, c := range cases {
			calls.Go(func() {
				method, path, _ := strings.Cut(c.call, " ")
				if got := s.Do(method, path, c.body, "Content-Type", c.media); got.Status != c.status {
					t.Errorf("%s %.20s: status %d, want %d: %.200s", c.call, c.body, got.Status, c.status, got.Body)
				}
			})
		}
		calls.Wait()
	}
}

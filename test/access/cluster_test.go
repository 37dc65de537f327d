package access_test

import (
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

func TestATokenListsOnlyItsClusters(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		for _, name := range []string{"west", "east", "north"} {
			s.Post("/v1/nodes?cluster="+name, oneNode).OK()
		}
		s.Get("/v1/nodes?cluster=only-read").OK()
		limited := mint(&s.Client, `"scope":"read","clusters":["east","unborn","west"]`)
		for _, c := range []struct {
			caller      *apitest.Client
			query, want string
		}{
			{&s.Client, "", `[{"name":"default"},{"name":"east"},{"name":"north"},{"name":"west"}]}`},
			{&s.Client, "after=default&limit=2", `[{"name":"east"},{"name":"north"}],"next":"north"}`},
			{limited.Client, "cluster=east&limit=1", `[{"name":"east"}],"next":"east"}`},
			{limited.Client, "cluster=east&limit=1&after=east", `[{"name":"west"}]}`},
		} {
			if got := strings.TrimSpace(string(c.caller.Get("/v1/clusters?" + c.query).OK().Body)); got != `{"clusters":`+c.want {
				t.Errorf("?%s gives %s", c.query, got)
			}
		}
	})
}

func TestTryingChangesNeedsTheScopeOfMakingThem(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		reader, writer := mint(&s.Client, `"scope":"read"`), mint(&s.Client, `"scope":"write"`)
		const path, requests = "/v1/what-if/apply", `{"steps":[{"requests":[{"resources":{"cpus":1}}]}]}`
		reader.Post(path, requests).Refused(403, "", "insufficient_scope")
		writer.Post(path, requests).OK()
		for _, step := range []string{oneNode, `{"config":{}}`} {
			writer.Post(path, `{"steps":[`+step+`]}`).Refused(403, "", "insufficient_scope")
			s.Post(path, `{"steps":[`+step+`]}`).OK()
		}
	})
}

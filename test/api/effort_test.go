package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

// Each request has a pattern of its own that counts as costly, and that no node matches.
func TestABatchOfHopelessSearchesIsCutShort(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, items(200, `{"id":"n#","resources":{"cpus":1}}`))
		const n = 1600
		ask := `{"id":"r#","resources":{"cpus":1},"constraints":[["model","LIKE","#(x*){250}"]]}`
		results := apitest.As[batch](s.Post("/v1/requests/batch", `{"requests":[`+items(n, ask)+`]}`)).Results
		var kinds []string
		for _, r := range results {
			if kinds = append(kinds, r.Error.Code); r.Error.Code == "" {
				kinds[len(kinds)-1] = r.Reasons[0].Code
			}
		}
		terse := slices.Index(kinds, "unexplained")
		equal(t, "the answers, in turn", slices.Compact(kinds), []string{"constraint", "unexplained", "not_decided"})
		equal(t, "the reasons when asked for", getRequest(s, results[terse].ID).Reasons, []reason{{"constraint", "", 200}})
		s.Get(fmt.Sprint("/v1/requests/r", n-1)).Want(404)
		refused(s, strings.ReplaceAll(ask, "#", fmt.Sprint(n-1)), "never_fits", reason{"constraint", "", 200})
	})
}

// Each task of costly must step over the nodes of those before it, since its affinity could have let it onto them.
const costly = `{"id":"r","count":%d,"resources":{"cpus":1},"tags":["t"],
	"affinity":[{"any":[{"tag":"t","max":0},{"tag":"t","min":2}]},{"constraint":["model","UNLIKE","(x*){250}"]}]}`

func TestACostlyWaiterIsPlacedOverSeveralCommits(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		submit(s, fmt.Sprintf(costly, 1000))
		before := revision(s)
		addNodes(s, items(1000, `{"id":"n#","resources":{"cpus":2}}`))
		equal(t, "tasks", len(apitest.As[result](s.Get("/v1/requests/r?wait=2m")).Tasks), 1000)
		equal(t, "whether it took more than one commit", revision(s) > before+1, true)
	})
}

func TestARequestThatTakesTooMuchSearchingIsRefused(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, items(1000, `{"id":"n#","resources":{"cpus":2}}`))
		unchanged(s, func() { s.Post("/v1/requests", fmt.Sprintf(costly, 1000)).Refused(422, "count", "too_costly") })
		equal(t, "tasks of a smaller one under the same id", len(submit(s, fmt.Sprintf(costly, 1)).Tasks), 1)
		unchanged(s, func() { s.Do("PATCH", "/v1/requests/r", `{"count":1000}`).Refused(422, "count", "too_costly") })
		s.Do("PATCH", "/v1/requests/r", `{"count":500}`).OK()
		equal(t, "tasks after a smaller amendment", len(getRequest(s, "r").Tasks), 500)
	})
}

func TestARefusalFollowsANodeThatIsDescribedAnew(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		const ask = `{"wait":false,"resources":{"cpus":2},"ports":[{"name":"http"}],"constraints":[["model","IS","T4"]]}`
		addNodes(s, items(3, `{"id":"n#","resources":{"cpus":1}}`))
		refused(s, ask, "never_fits", reason{"constraint", "", 3})
		addNodes(s, `{"id":"n1","attributes":{"model":"T4"},"resources":{"cpus":2}}`)
		refused(s, ask, "never_fits", reason{"constraint", "", 2}, reason{"no_free_port", "ports", 1})
		s.Delete("/v1/nodes/n0").OK()
		refused(s, ask, "never_fits", reason{"no_free_port", "ports", 1}, reason{"constraint", "", 1})
	})
}

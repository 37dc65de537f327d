package api_test

import (
	"bytes"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

func TestDownAndUpChangeOnlyTheState(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		call := func(verb, state string) {
			t.Helper()
			equal(t, "the state after "+verb, apitest.As[node](s.Post("/v1/nodes/n1/"+verb, nil)).State, state)
		}
		s.Post("/v1/nodes/n1/down", nil).Refused(404, "", "not_found")
		addNodes(s, `{"id":"n1","zone":"a","resources":{"cpus":4},"ports":"80-90"}`)
		place(s, `{"id":"old","resources":{"cpus":1}}`)
		before := s.Get("/v1/nodes/n1").Body
		unchanged(s, func() { call("up", "ready") })
		call("down", "down")
		unchanged(s, func() { call("down", "down") })
		s.Restart()
		equal(t, "a request meanwhile", submit(s, `{"id":"new","resources":{"cpus":1}}`).State, "waiting")
		equal(t, "the waiting", listed(s, "/v1/requests?state=waiting"), "new")
		call("up", "ready")
		equal(t, "the request afterwards", getRequest(s, "new").State, "placed")
		equal(t, "the waiting afterwards", listed(s, "/v1/requests?state=waiting"), "")
		s.Delete("/v1/requests/new").OK()
		equal(t, "the node", string(s.Get("/v1/nodes/n1").Body), string(before))

		call("cordon", "cordoned")
		call("down", "down")
		call("up", "cordoned")
	})
}

func TestARefusalNamesTheProfileToList(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, `{"id":"n1","resources":{"cpus":4},"mounts":[{"root":"/a","size":"500Gi","profile":"nvme"},{"root":"/b","size":"1Gi"}]}`)
		for volume, named := range map[string]bool{`"size":"100Gi"`: true, `"size":"100Gi","profiles":["hdd"]`: true, `"size":"1Ti"`: false} {
			answer := s.Post("/v1/requests", `{"dry_run":true,"resources":{"cpus":1},"volumes":[{"path":"d","type":"MOUNT",`+volume+`}]}`)
			equal(t, "the reasons for "+volume, apitest.As[result](answer).Reasons, []reason{{"no_mount_disk", "mounts", 1}})
			equal(t, "whether nvme is named for "+volume, bytes.Contains(answer.Body, []byte("nvme")), named)
		}
	})
}

package request_test

import (
	"testing"

	"github.com/berth/berth/internal/domain/request"
)

func TestATickBarsAWaiterUntilOtherTasksLetItIn(t *testing.T) {
	for name, tt := range map[string]struct {
		terms string
		help  func(*cluster)
	}{
		"its own task leaves a zone": {`"count":4,"constraints":[["@zone","UNIQUE"]]`, func(c *cluster) { c.releaseTask("w.0") }},
		"a zone is added": {`"count":4,"constraints":[["@zone","UNIQUE"]]`, func(c *cluster) {
			c.addNodesFrom(3, 1, func(int) string { return `"zone":"new","resources":{"cpus":8}` })
		}},
		"a tag appears": {`"affinity":[{"tag":"db","min":1}]`, func(c *cluster) { c.submit(`{"tags":["db"],"resources":{"cpus":1}}`) }},
		"a tag goes":    {`"affinity":[{"tag":"web","max":0}]`, func(c *cluster) { c.releaseTask("web.0") }},
		// The waiter may not use the node that moves, but may then use the zone that it left.
		"a tag's node moves": {`"affinity":[{"tag":"solo","scope":"zone","max":0}],"constraints":[["@hostname","LIKE","other"]]`, func(c *cluster) {
			c.addNodesFrom(0, 1, func(int) string { return `"zone":"z1","resources":{"cpus":8}` })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := pacedCluster(t, "{}", 3, `"cpus":8`)
			c.addNodesFrom(9, 1, func(int) string { return `"hostname":"other","zone":"z0","resources":{"cpus":8}` })
			c.submit(`{"id":"web","count":4,"tags":["web"],"resources":{"cpus":1},"constraints":[["@hostname","UNIQUE"]]}`)
			c.submit(`{"tags":["solo"],"resources":{"cpus":1},"node":"n0"}`)
			c.submit(`{"id":"w","resources":{"cpus":1},%s}`, tt.terms)
			c.visit(`"cpus":1`)
			if c.do(request.Retry); !c.Queues.Waiter("w").Barred() {
				t.Fatal("the waiter is still tried at each release")
			}
			if tt.help(c); c.Requests.Get("w").Pending > 0 {
				t.Error("the waiter was not roused")
			}
		})
	}
}

package api_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestLimitsHoldExactly(t *testing.T) {
	list := func(outline, item string) func(int) string {
		return func(n int) string { return strings.Replace(outline, "_ITEMS", items(n, item), 1) }
	}
	number := func(outline string) func(int) string { return func(n int) string { return fmt.Sprintf(outline, n) } }
	text := func(outline string) func(int) string {
		return func(n int) string { return fmt.Sprintf(outline, strings.Repeat("x", n)) }
	}
	const (
		putNode, postRequest, putConfig = "PUT /v1/nodes/n", "POST /v1/requests", "PUT /v1/config"
		sized                           = `{"resources":{"cpus":1},`
	)
	longTags := make([]string, 32) // 8 KiB a task
	for i := range longTags {
		longTags[i] = fmt.Sprintf(`"%0192d"`, i)
	}
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		for i, c := range []struct {
			call        string
			most        int
			body        func(int) string
			field, code string
		}{
			{putNode, 255, text(sized + `"hostname":"%s"}`), "hostname", "too_long"},
			{putNode, 256, list(sized+`"attributes":{_ITEMS}}`, `"a#":1`), "attributes", "too_many"},
			{putNode, 4094, text(sized + `"attributes":{"a":"%s"}}`), "attributes.a", "too_long"},
			{putNode, 256, list(sized+`"mounts":[_ITEMS]}`, `{"root":"/#","size":1}`), "mounts", "too_many"},
			{putNode, 1024, list(sized+`"ports":"_ITEMS"}`, `#1`), "ports", "too_many"},
			{putNode, 1024, number(`{"resources":{"gpus":%d}}`), "resources.gpus", "invalid_amount"},
			{putNode, 60, list(`{"resources":{_ITEMS}}`, `"r#":1`), "resources", "too_many"},
			{postRequest, 255, text(sized + `"id":"%s"}`), "id", "too_long"},
			{postRequest, 10_000, number(sized + `"count":%d}`), "count", "out_of_range"},
			{postRequest, 2_592_000, number(sized + `"ttl_seconds":%d}`), "ttl_seconds", "out_of_range"},
			{postRequest, 64, list(sized+`"ports":[_ITEMS]}`, `{"name":"p#"}`), "ports", "too_many"},
			{postRequest, 32, list(sized+`"volumes":[_ITEMS]}`, `{"path":"d#","size":1}`), "volumes", "too_many"},
			{postRequest, 64, list(sized+`"volumes":[{"path":"d","size":1,"type":"MOUNT","profiles":[_ITEMS]}]}`, `"p#"`), "volumes[0].profiles", "too_many"},
			{postRequest, 32, list(sized+`"shared":[_ITEMS]}`, `{"name":"s#","resources":{"mem":1}}`), "shared", "too_many"},
			{postRequest, 32, list(sized+`"constraints":[_ITEMS]}`, `["a#","UNIQUE"]`), "constraints", "too_many"},
			{postRequest, 4096, text(sized + `"constraints":[["a","IS","%s"]]}`), "constraints[0]", "invalid_constraint"},
			{postRequest, 256, number(sized + `"constraints":[["a","LIKE","(x?){%d}"]]}`), "constraints", "invalid_constraint"},
			{postRequest, 131, text(sized + `"constraints":[["a","LIKE","(%s){1000}"]]}`), "constraints", "invalid_constraint"},
			{postRequest, 4, list(sized+`"affinity":[_ITEMS]}`, `{"constraint":["a#","LIKE","(x?){64}"]}`), "affinity", "invalid_constraint"},
			{postRequest, 8192, number(sized + `"count":%d,"tags":[` + strings.Join(longTags, ",") + `]}`), "count", "too_many"},
			{postRequest, 32, list(sized+`"tags":[_ITEMS]}`, `"t#"`), "tags", "too_many"},
			{postRequest, 64, list(sized+`"affinity":[_ITEMS]}`, `{"tag":"t#","max":0}`), "affinity[64]", "too_many"},
			{postRequest, 1000, list(sized+`"locality":{"hosts":[_ITEMS]}}`, `"h#"`), "locality.hosts", "too_many"},
			{postRequest, 1000, list(`{"members":[_ITEMS]}`, `{"name":"m#","resources":{"cpus":1}}`), "members", "too_many"},
			{"POST /v1/requests/batch", 10, list(`{"requests":[_ITEMS]}`, sized+`"count":10000}`), "requests", "too_many"},
			{putConfig, 1000, list(`{"profiles":{_ITEMS}}`, `"p#":{"cpus":1}`), "profiles", "too_many"},
			{putConfig, 256, list(`{"partitions":[_ITEMS]}`, `{"name":"p#"}`), "partitions", "too_many"},
			{putConfig, 256, list(`{"queues":[_ITEMS]}`, `{"name":"q#","quotas":{"p#":{}}}`), "queues", "too_many"},
			{postRequest, 64, list(sized+`"constraints":[["a","LIKE","_ITEMS"]]}`, `\\pL`), "constraints", "invalid_constraint"},
			{postRequest, 64, list(sized+`"affinity":[{"constraint":["a","LIKE","_ITEMS"]}]}`, `[a-я]`), "affinity", "invalid_constraint"},
			{putConfig, 2000, list(`{"queues":[_ITEMS]}`, `{"name":"q#"}`), "queues", "too_many"},
		} {
			method, path, _ := strings.Cut(fmt.Sprint(c.call, "?cluster=", i), " ")
			s.Do(method, path, c.body(c.most+1)).Refused(422, c.field, c.code)
			s.Do(method, path, c.body(c.most)).OK()
		}
	})
}

func TestOversizedCallsAreRefused(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	padded := func(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }
	const dry = `{"dry_run":true,"resources":{"cpus":1}}`
	unchanged(s, func() {
		s.Post("/v1/requests", padded(dry, 1<<20)).OK()
		s.Post("/v1/requests", padded(dry, 1<<20+1)).Refused(413, "", "too_large")
		s.Post("/v1/nodes", padded(`{"nodes":[]}`, 32<<20+1)).Refused(413, "", "too_large")
		s.Do("POST", "/v1/nodes", padded("nodes: []", 4<<20+1), "Content-Type", "application/yaml").Refused(413, "", "too_large")
		s.Post("/v1/nodes", `{"nodes":[0`+strings.Repeat(",0", 2_000_001)+`]}`).Refused(413, "", "too_large")
		s.Post("/v1/services/a/offers", `{"offers":[{"resources":[`+items(200_001, `{}`)+`]}]}`).Refused(413, "offers[0].resources", "too_large")
		s.Post("/v1/yarn/import/nodes", `{"nodes":{"node":[`+items(200_001, `{}`)+`]}}`).Refused(413, "nodes.node", "too_large")
		s.Post("/v1/nodes", `{"nodes":`+strings.Repeat("[", 10_000)+strings.Repeat("]", 10_000)+`}`).Refused(400, "", "unreadable")
		s.Post("/v1/nodes", `{"nodes":[`+items(100_001, `{}`)+`]}`).Refused(422, "nodes", "too_many")
		s.Post("/v1/requests/batch", `{"requests":[`+items(10_001, `{}`)+`]}`).Refused(422, "requests", "too_many")
		s.Do("POST", "/v1/requests", "affinity: "+strings.Repeat("[", 1000), "Content-Type", "application/yaml").Refused(400, "", "unreadable")
		equal(t, "faults", len(s.Post("/v1/nodes", `{"nodes":[`+items(1000, `{}`)+`]}`).Refused(422, "", "invalid").Faults), 100)
	})
}

func TestRefusalReachesACallerThatSendsBeforeItReads(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/requests", bytes.NewReader(make([]byte, 16<<20)))
	if err != nil {
		t.Fatal(err)
	}
	connection, err := net.Dial("tcp", request.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	if err := request.Write(connection); err != nil {
		t.Fatal(err)
	}
	answer, err := http.ReadResponse(bufio.NewReader(connection), request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	equal(t, "status", answer.StatusCode, 413)
}

func TestListsStopAtAThousand(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, `{"id":"n1","resources":{"cpus":1001}}`)
		s.Post("/v1/requests/batch", `{"requests":[`+items(1001, `{"resources":{"cpus":1}}`)+`]}`).OK()
		_, lengths := paged(s, "/v1/tasks?node=n1")
		equal(t, "pages", lengths, []int{1000, 1})
	})
}

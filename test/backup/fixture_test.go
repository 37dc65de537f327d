package backup_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/domain/audit"
)

func TestMain(m *testing.M) { apitest.Main(m) }

const spec = `name: %s
pods:
  db:
    count: 2
    placement: hostname:UNIQUE
    tasks:
      server:
        goal: RUNNING
        cmd: "./db --password 'é\"\n'"
        cpus: 1
        memory: 256
        ports: {client: {port: 0}, peer: {port: 0}}
        volume: {path: data, type: ROOT, size: 100}
`

const offers = `{"id":"first","offers":[{"id":{"value":"o1"},"framework_id":{"value":"f1"},"agent_id":{"value":"a1"},"hostname":"a1","resources":[
	{"name":"cpus","type":"SCALAR","scalar":{"value":4}},{"name":"mem","type":"SCALAR","scalar":{"value":8192}},
	{"name":"disk","type":"SCALAR","scalar":{"value":20000}},{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":31000,"end":31009}]}}]}]}`

// fill gives the default cluster records of every kind, in many states.
func fill(s *apitest.Server) {
	s.TB.Helper()
	s.Put("/v1/config", `{"resource_types":[{"name":"scratch"}],"profiles":{"small":{"cpus":1}},"queues":[{"name":"root.ml","maximum":{"gpus":8}},{"name":"root.web"}]}`).OK()
	for _, id := range []string{"n1", "né.2"} {
		s.Post("/v1/nodes", `{"nodes":[{"id":"`+id+`","zone":"a","attributes":{"model":"T4"},"ports":"31000-31099",
			"resources":{"cpus":16,"mem":"64Gi","disk":"1Ti","gpus":2,"scratch":5},"mounts":[{"root":"/mnt/a","size":"500Gi"}]}]}`).OK()
	}
	for _, request := range []string{
		`"id":"train","count":2,"resources":{"cpus":1,"gpus":0.5,"scratch":1},"ports":[{"name":"a"},{"name":"b"},{"name":"c"}],"tags":["t"],"constraints":[["model","LIKE","T.*"]]`,
		`"id":"disks","resources":{"cpus":1},"volumes":[{"path":"a","type":"MOUNT","size":"1Gi"},{"path":"b","type":"ROOT","size":"1Gi"}]`,
		`"id":"gone","resources":{"cpus":1},"volumes":[{"path":"kept","type":"ROOT","size":"1Gi"}]`,
		`"id":"gang","gang":true,"members":[{"name":"a","count":2,"resources":{"cpus":1},"shared":[{"name":"cache","resources":{"mem":64}}]},{"name":"b","profile":"small"}]`,
		`"id":"enough-to-learn-from","count":16,"resources":{"cpus":0.1}`,
		`"id":"hold","resources":{"cpus":1},"ttl_seconds":3600`,
		`"id":"waiting","count":2,"resources":{"gpus":2}`,
	} {
		s.Post("/v1/requests", `{"queue":"root.ml",`+request+`}`).OK()
	}
	s.Delete("/v1/requests/gone").OK()
	for name, body := range map[string]any{"local": nil, "mesos": offers} {
		s.Put("/v1/services/"+name, fmt.Sprintf(spec, name)).OK()
		if placed := s.Post("/v1/services/"+name+"/pods/db-0/place", body).OK().Body; !bytes.Contains(placed, []byte(`"placed":true`)) {
			s.TB.Fatalf("%s", placed)
		}
	}
	s.Put("/v1/services/mesos/properties/blob", []byte{0, 0xff, '\n'}).OK()
	s.Put("/v1/services/mesos/overrides/db-1-server", `{"goal":"PAUSED"}`).OK()
	s.Put("/v1/services/mesos/lock", `{"holder":"one","ttl_seconds":3600}`).OK()
	s.Put("/v1/services/mesos/task-infos/plain", `{"name":"plain","task_id":{"value":"plain__1"},"command":{"value":"true"},
		"resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":1}}]}`).OK()
	s.Put("/v1/nodes/old", `{"resources":{"cpus":1}}`).OK()
	s.Post("/v1/requests", `{"id":"moved","resources":{"cpus":0.1},"locality":{"hosts":["old"]}}`).OK()
	s.Post("/v1/drains", `{"id":"retire","nodes":["old"]}`).OK()
}

// export returns the lines of an export, and those of them that are records.
func export(s *apitest.Server, cluster string) (file string, records []string) {
	s.TB.Helper()
	file = string(s.Get("/v1/export?cluster=" + cluster).OK().Body)
	lines := strings.Split(strings.TrimSpace(file), "\n")
	return file, lines[1 : len(lines)-1]
}

// seal makes an export of records, with a right checksum whatever they hold.
func seal(records []string) string {
	text := strings.Join(slices.Concat([]string{`{"format":"berth-export","version":1,"revision":7}`}, records), "\n") + "\n"
	return fmt.Sprintf("%s{\"records\":%d,\"sha256\":\"%x\"}\n", text, len(records), sha256.Sum256([]byte(text)))
}

func check(s *apitest.Server, cluster string) audit.Report {
	s.TB.Helper()
	report := apitest.As[struct {
		Consistent bool `json:"consistent"`
		audit.Report
	}](s.Get("/v1/check?cluster=" + cluster))
	if report.Consistent != (len(report.Differences) == 0) {
		s.TB.Errorf("the report contradicts itself: %+v", report)
	}
	return report.Report
}

func sound(s *apitest.Server, cluster string) {
	s.TB.Helper()
	if report := check(s, cluster); report.Found > 0 {
		s.TB.Errorf("the check finds %+v", report)
	}
}

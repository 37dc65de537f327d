// Package mutation_test sends every route calls that are odd in one place.
package mutation_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

var (
	share = flag.Float64("share", 0.05, "the part of all mutants to send, up to 1")
	seed  = flag.Uint64("seed", 1, "chooses them")
)

func TestMain(m *testing.M) { apitest.Main(m) }

func (c call) send(s *apitest.Server, cluster string) *apitest.Response {
	s.TB.Helper()
	path, query, _ := strings.Cut(parameter.ReplaceAllString(c.path, "$1"), "?")
	return s.Do(c.method, path+"?cluster="+cluster+strings.TrimSuffix("&"+query, "&"), c.body)
}

func (c call) String() string {
	return fmt.Sprintf("%s %.200s %.2500s", c.method, c.path, strings.NewReplacer(noise(3000), "<3000 letters>", noise(255), "<255 letters>").Replace(c.body))
}

// records returns a cluster's export without its first and last lines, which have the time.
func records(s *apitest.Server, cluster string) string {
	s.TB.Helper()
	_, rest, _ := strings.Cut(strings.TrimSpace(string(s.Get("/v1/export?cluster="+cluster).OK().Body)), "\n")
	return rest[:strings.LastIndex(rest, "\n")+1]
}

// A refusal changes nothing, and whatever is accepted can be listed, restored and loaded.
func TestOddCallsAreRefusedOrKept(t *testing.T) {
	random, calls := rand.New(rand.NewPCG(*seed, 0)), slices.Clone(fuller)
	for _, c := range append(examples(t), fuller...) {
		calls = append(calls, slices.DeleteFunc(c.mutants(), func(call) bool { return random.Float64() >= *share })...)
	}
	// Each call that is kept uses up a cluster, and a restart loads them all.
	for part := range slices.Chunk(calls, 1000) {
		t.Run("part", func(t *testing.T) {
			testdb.Each(t, func(t *testing.T, database string) { sendAll(t, apitest.Start(t, database, apitest.Options{}), part) })
		})
	}
}

func sendAll(t *testing.T, s *apitest.Server, calls []call) {
	t.Helper()
	for _, c := range start {
		c.send(s, "start").OK()
	}
	export, changed := s.Get("/v1/export?cluster=start").OK().Body, map[string]call{}
	var cluster, before string
	for _, c := range calls {
		if cluster == "" {
			cluster = fmt.Sprint("c", len(changed))
			s.Post("/v1/import?cluster="+cluster, export).OK()
			before = records(s, cluster)
		}
		answer := c.send(s, cluster)
		if answer.Status >= 500 || answer.Status >= 300 && slices.Contains(fuller, c) {
			t.Errorf("%v: status %d: %s", c, answer.Status, answer.Body)
		}
		if records(s, cluster) != before {
			if answer.Status >= 400 {
				t.Errorf("%v: status %d, yet the cluster has changed", c, answer.Status)
			}
			changed[cluster], cluster = c, ""
		}
	}
	s.Restart()
	for cluster, c := range changed {
		if fault := unsound(s, cluster); fault != "" {
			t.Errorf("after %v: %.500s", c, fault)
		}
	}
	t.Logf("%d of %d calls changed a cluster", len(changed), len(calls))
}

func unsound(s *apitest.Server, cluster string) string {
	s.TB.Helper()
	query := "?cluster=" + cluster
	if report := string(s.Get("/v1/check" + query).Body); !strings.Contains(report, `"consistent":true`) {
		return report
	}
	for _, list := range []string{"nodes", "requests", "tasks", "queues", "services", "pods", "reservations"} {
		if answer := s.Get("/v1/" + list + query); answer.Status != 200 {
			return list + ": " + string(answer.Body)
		}
	}
	if answer := s.Post("/v1/import?dry_run&cluster=empty", s.Get("/v1/export"+query).Body); answer.Status != 200 {
		return "its export is refused: " + string(answer.Body)
	}
	return ""
}

package operations_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestProbesNeedNoToken(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: ownerToken})
	stranger := apitest.Client{TB: t, URL: s.URL}
	for path, want := range map[string]string{"/healthz": "ok\n", "/readyz": "ready\n"} {
		stranger.Do(http.MethodHead, path, nil).Want(200)
		if body := string(stranger.Get(path).Want(200).Body); body != want {
			t.Errorf("%s says %q", path, body)
		}
		if allowed := strings.Join(stranger.Post(path, nil).Want(405).Header.Values("Allow"), " "); allowed != "GET HEAD" {
			t.Errorf("%s allows %s", path, allowed)
		}
	}
}

func TestASaneRequestIDIsKeptAndAnyOtherReplaced(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	for _, path := range []string{"/v1/nodes", "/v1/nodes/none", "/nowhere", "/metrics"} {
		for _, id := range []string{"7", "0b9f4c1e-6d0a-4c39-9d5e-2f1f8a7c3b11", "Root=1-ab/c+d_e.f:g@h", strings.Repeat("a", 128)} {
			if got := s.Do(http.MethodGet, path, nil, "x-request-id", id).Header.Get("X-Request-Id"); got != id {
				t.Errorf("%s: %q came back as %q", path, id, got)
			}
		}
	}
	made, seen := regexp.MustCompile(`^[0-9a-f]{16}$`), map[string]bool{}
	for _, id := range []string{"", "", "two words", `"quoted"`, "<b>", "é", "a\tb", strings.Repeat("a", 129)} {
		got := s.Do(http.MethodGet, "/v1/nodes", nil, "X-Request-Id", id).OK().Header.Get("X-Request-Id")
		if !made.MatchString(got) || seen[got] {
			t.Errorf("%q came back as %q", id, got)
		}
		seen[got] = true
	}
}

func TestProfilesNeedAnAdminOfEverything(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: ownerToken})
	admin := mint(s, `"scope":"admin"`)
	for _, path := range []string{"/debug/pprof/heap", "/debug/pprof/profile?seconds=1", "/debug/pprof/trace?seconds=1"} {
		(&apitest.Client{TB: t, URL: s.URL}).Get(path).Want(401)
		mint(s, `"scope":"write"`).Get(path).Refused(403, "", "insufficient_scope")
		mint(s, `"scope":"admin","clusters":["default"]`).Get(path).Refused(403, "", "other_cluster")
		mint(s, `"scope":"admin","services":["db"]`).Get(path).Refused(403, "", "other_service")
		if len(admin.Get(path).OK().Body) == 0 {
			t.Errorf("%s is empty", path)
		}
	}
	if body := admin.Get("/debug/pprof/goroutine?debug=1").OK().Body; !bytes.Contains(body, []byte("internal/engine")) {
		t.Errorf("the goroutines are %.300s", body)
	}
	// The list is a page for browsers, and no operation of the document.
	for c, want := range map[*apitest.Client]int{admin: 200, {}: 401, mint(s, `"scope":"write"`): 403, mint(s, `"scope":"admin","clusters":["default"]`): 403} {
		request := httptest.NewRequest(http.MethodGet, "/debug/pprof/", nil)
		request.Header.Set("Authorization", "Bearer "+c.Token)
		page := httptest.NewRecorder()
		if s.Routes.(http.Handler).ServeHTTP(page, request); page.Code != want || strings.Contains(page.Body.String(), "goroutine") != (want == 200) {
			t.Errorf("the list has status %d, want %d: %.200s", page.Code, want, page.Body)
		}
	}
	admin.Get("/debug/pprof/cmdline").Want(404)
	admin.Get("/debug/pprof/profile?seconds=301").Refused(422, "seconds", "out_of_range")
	admin.Get("/debug/pprof/heap?seconds=1&debug=1").Want(400)
	await(t, admin, "berth_http_requests_total{method=GET,route=/debug/pprof/{profile},status=400}", 1)
}

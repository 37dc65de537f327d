//go:build linux

package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

const oneNode = `{"nodes":[{"id":"n1","resources":{"cpus":100000},"ports":"1-65535"}]}`

type task struct {
	ID        string             `json:"id"`
	Request   string             `json:"request"`
	Node      string             `json:"node"`
	Resources map[string]float64 `json:"resources"`
	Devices   []int              `json:"devices"`
	Ports     map[string]int     `json:"ports"`
}

type taskList struct {
	Tasks []task `json:"tasks"`
	Next  string `json:"next"`
}

func listTasks(c *apitest.Client) (tasks []task) {
	for after := ""; ; {
		page := apitest.As[taskList](c.Get("/v1/tasks?after=" + url.QueryEscape(after)))
		if tasks, after = append(tasks, page.Tasks...), page.Next; after == "" {
			return tasks
		}
	}
}

func TestGreetingHasCallsThatWorkAndNoSecret(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		const token = "a-token-that-is-not-printed"
		p := berthd(t, []string{"BERTH_TOKEN=" + token, "BERTH_DATABASE=" + database})
		c := &apitest.Client{TB: t, URL: p.URL(), Token: token}
		p.Await(`/v1/requests .*\n`)
		for _, curl := range regexp.MustCompile(`curl -H "Authorization: Bearer \$BERTH_TOKEN" `+c.URL+`(\S+) -d '(.*)'`).FindAllStringSubmatch(p.Output(), -1) {
			c.Post(curl[1], curl[2]).OK()
		}
		if tasks := listTasks(c); len(tasks) != 1 {
			t.Errorf("the greeting's calls placed %v", tasks)
		}
		(&apitest.Client{TB: t, URL: c.URL}).Get("/v1/tasks").Want(http.StatusUnauthorized)
		where, secrets := database, []string{token}
		if parsed, err := url.Parse(database); err == nil && parsed.User != nil {
			where, secrets = parsed.Hostname(), append(secrets, parsed.User.String()+"@")
		}
		p.Await(`Its data is in .*` + regexp.QuoteMeta(where))
		for _, secret := range secrets {
			if strings.Contains(p.Output(), secret) {
				t.Errorf("the output holds %q", secret)
			}
		}
	})
}

func TestDefaultFileIsPrivate(t *testing.T) {
	p := berthd(t, nil)
	p.URL()
	if info, err := os.Stat(filepath.Join(p.Dir, "data", "berth.db")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

// begin gets a POST as far as its handler, and returns a function that sends the body and reads the status.
func begin(t *testing.T, c *apitest.Client, path, body string) func() int {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	answers := bufio.NewReader(conn)
	exchange := func(text string) int {
		fmt.Fprint(conn, text)
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		return answer.StatusCode
	}
	head := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", path, len(body))
	if status := exchange(head); status != http.StatusContinue {
		t.Fatalf("status %d", status)
	}
	return func() int { return exchange(body) }
}

func TestSIGTERMDrainsCallsInHand(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		p, c := serve(t, database)
		c.Post("/v1/nodes", oneNode).OK()
		finish := begin(t, c, "/v1/requests", `{"id":"late","resources":{"cpus":1}}`)
		stream, err := http.Get(c.URL + "/v1/events")
		if err != nil {
			t.Fatal(err)
		}
		defer stream.Body.Close()
		p.Send(syscall.SIGTERM)
		if _, err := io.ReadAll(stream.Body); err != nil {
			t.Errorf("the stream was cut rather than ended: %v", err)
		}
		if status := finish(); status != http.StatusCreated {
			t.Errorf("the call in hand got %d", status)
		}
		if code := p.Wait(); code != 0 || strings.Contains(p.Output(), "cut off") {
			t.Errorf("exit code %d", code)
		}
		_, c = serve(t, database)
		c.Get("/v1/tasks/late.0").OK()
	})
}

func TestSIGTERMHandsOverBeforeItDrains(t *testing.T) {
	database := testdb.Postgres(t)
	p, leader := serve(t, database)
	leader.Post("/v1/nodes", oneNode).OK()
	_, follower := serve(t, database)
	finish := begin(t, leader, "/v1/requests", `{"id":"late","resources":{"cpus":1}}`)
	p.Send(syscall.SIGTERM)
	testdb.Eventually(t, "the follower to lead", func() bool {
		answer := follower.Get("/v1/nodes/n1")
		return answer.Status == http.StatusOK && answer.Header.Get("Berth-Leader") == ""
	})
	if status := finish(); status != http.StatusCreated {
		t.Errorf("the call in hand got %d", status)
	}
	follower.Get("/v1/tasks/late.0").OK()
	if code := p.Wait(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func TestKillUnderLoadLosesNothingAcknowledged(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		p, c := serve(t, database)
		c.Post("/v1/nodes", oneNode).OK()
		var acknowledged sync.Map
		var count atomic.Int32
		var clients sync.WaitGroup
		for client := range 16 {
			clients.Go(func() {
				for i := range 1000 {
					id := fmt.Sprint(client, "-", i)
					answer, err := http.Post(c.URL+"/v1/requests", "", strings.NewReader(`{"id":"`+id+`","resources":{"cpus":1},"ports":[{"name":"p"}]}`))
					if err != nil {
						return
					}
					_, _ = io.Copy(io.Discard, answer.Body)
					if answer.Body.Close(); answer.StatusCode == http.StatusCreated {
						acknowledged.Store(id, true)
						count.Add(1)
					}
				}
			})
		}
		testdb.Eventually(t, "500 placements", func() bool { return count.Load() >= 500 })
		p.Kill()
		clients.Wait()
		_, c = serve(t, database)
		testdb.Eventually(t, "readiness", func() bool { return c.Get("/readyz").Status == http.StatusOK })
		for _, task := range listTasks(c) {
			acknowledged.Delete(task.Request)
		}
		for id := range acknowledged.Range {
			t.Errorf("%s was acknowledged and is lost", id)
		}
	})
}

func TestHealthcheck(t *testing.T) {
	_, c := serve(t, testdb.SQLite(t))
	if p := berthd(t, nil, "--healthcheck", "--listen", strings.TrimPrefix(c.URL, "http://")); p.Wait() != 0 {
		t.Error("a ready server failed the check")
	}
	unready := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer unready.Close()
	refused(t, berthd(t, nil, "--healthcheck", "--listen", unready.Listener.Addr().String()), "not ready: 503")
}

func TestTLSServesAndForwards(t *testing.T) {
	// The standard library's test certificate is good for 127.0.0.1, and its client trusts it.
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "pair.pem")
	pair := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, pair, 0o600); err != nil {
		t.Fatal(err)
	}
	env := []string{"BERTH_TLS_CERT=" + file, "BERTH_TLS_KEY=" + file, "SSL_CERT_FILE=" + file}
	get := func(t *testing.T, url string, want int) http.Header {
		answer, err := donor.Client().Get(url + "/v1/nodes")
		if err != nil {
			t.Fatal(err)
		}
		if answer.Body.Close(); answer.StatusCode != want {
			t.Errorf("%s: status %d, want %d", url, answer.StatusCode, want)
		}
		return answer.Header
	}
	t.Run("alone", func(t *testing.T) {
		address := strings.TrimPrefix(berthd(t, env).URL(), "https://")
		get(t, "https://"+address, http.StatusOK)
		get(t, "http://"+address, http.StatusBadRequest)
		if berthd(t, env, "--healthcheck", "--listen", address).Wait() != 0 {
			t.Error("the health check failed")
		}
	})
	t.Run("no forwarding in the clear", func(t *testing.T) {
		database := testdb.Postgres(t)
		get(t, berthd(t, nil, "--database", database).URL(), http.StatusOK)
		get(t, berthd(t, env, "--database", database).URL(), http.StatusServiceUnavailable)
	})
	t.Run("replicas", func(t *testing.T) {
		database := testdb.Postgres(t)
		get(t, berthd(t, env, "--database", database).URL(), http.StatusOK)
		if get(t, berthd(t, env, "--database", database).URL(), http.StatusOK).Get("Berth-Leader") == "" {
			t.Error("the second replica did not forward")
		}
	})
}

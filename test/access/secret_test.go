package access_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/engine"
	api "github.com/berth/berth/internal/http"
	"github.com/berth/berth/internal/repo"
	"github.com/berth/berth/internal/testdb"
)

// logged runs a test against a server, and returns its log at every level. The test may close the store.
func logged(t *testing.T, database string, test func(*apitest.Client, *repo.Store)) string {
	t.Helper()
	var text bytes.Buffer
	log := slog.New(slog.NewTextHandler(&text, &slog.HandlerOptions{Level: slog.LevelDebug}))
	store, err := repo.Open(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	log.Info("opened", "where", store.Where)
	e, err := engine.Start(t.Context(), store, engine.Options{Log: log, Retention: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	stopping, stop := context.WithCancel(t.Context())
	server := httptest.NewServer(api.New(e, api.Options{Token: closed.Token, Stopping: stopping, Log: log}))
	func() {
		defer func() {
			stop()
			server.Close()
			log.Info("closed", "error", e.Close(t.Context()))
		}()
		test(&apitest.Client{TB: t, URL: server.URL, Token: closed.Token}, store)
	}()
	return text.String()
}

// refusedSpecs break a spec at its secrets, and next to them.
func refusedSpecs() (specs []string) {
	good := specOf("db")
	for _, cmd := range []string{
		"[%s]", "{%s: a}", `"%s`, "a: %s", "*%s", "!%s!a b", "&%s [*%[1]s]", "@%s", `"\q%s"`, "'%s' a", "%s\x00", "%s\xff",
	} {
		value := fmt.Sprintf(cmd, secret)
		specs = append(specs, strings.Replace(good, "./db --password "+secret, value, 1), strings.Replace(good, "{PASSWORD: "+secret+"}", "\n          PASSWORD: "+value, 1))
	}
	for _, env := range []string{"%s", "[PASSWORD=%s]", "{A: %s, A: %[1]s}", "{A: {b: %s}}", `{"": %s}`} {
		specs = append(specs, strings.Replace(good, "{PASSWORD: "+secret+"}", fmt.Sprintf(env, secret), 1))
	}
	for _, change := range [][2]string{{"cpus: 1", "cpus: -1"}, {"cmd:", "command:"}, {"        env", "\tenv"}, {"name: db", "name: other"}, {"size: 100", "size: 200"}} {
		specs = append(specs, strings.Replace(good, change[0], change[1], 1))
	}
	return append(specs, secret, `{"name":"db","pods":{"db":{"tasks":{"server":{"cmd":"`+secret, `{"name":"db","pods":{"db":{"tasks":{"server":{"cmd":`+secret+`}}}}}`)
}

func TestSecretsStayOutOfLogsEventsAndErrors(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		var token string
		log := logged(t, database, func(c *apitest.Client, store *repo.Store) {
			c.Post("/v1/nodes", oneNode).OK()
			writer := mint(c, `"scope":"write"`)
			token = writer.Token
			install(writer.Client, "db")
			for _, spec := range refusedSpecs() {
				if r := writer.Put("/v1/services/db", spec); r.Status/100 != 4 || bytes.Contains(r.Body, []byte(secret)) {
					t.Errorf("status %d for the spec\n%s\n%s", r.Status, spec, r.Body)
				}
			}
			writer.Put("/v1/services/db", strings.ReplaceAll(specOf("db"), secret, secret+"-new")).OK()
			c.Post("/v1/requests", oneRequest).OK()
			lines := bufio.NewScanner(watch(c, "after=0"))
			for !strings.Contains(lines.Text(), `"job"`) {
				if !lines.Scan() || strings.Contains(lines.Text(), secret) {
					t.Fatalf("the stream has %q, %v", lines.Text(), lines.Err())
				}
			}
			if err := store.Close(); err != nil {
				t.Fatal(err)
			}
			if body := c.Put("/v1/services/late", specOf("late")).Want(503).Body; bytes.Contains(body, []byte(secret)) {
				t.Errorf("a failed commit answers %s", body)
			}
		})
		if !strings.Contains(log, "created a token") || !strings.Contains(log, "level=WARN") {
			t.Errorf("the log lacks the new token or the failed commit:\n%s", log)
		}
		for _, hidden := range []string{secret, token, closed.Token} {
			if strings.Contains(log, hidden) {
				t.Errorf("the log has %q:\n%s", hidden, log)
			}
		}
	})
}

func TestTheDatabasePasswordStaysOutOfErrors(t *testing.T) {
	notPostgres := httptest.NewServer(http.NotFoundHandler())
	defer notPostgres.Close()
	address := notPostgres.Listener.Addr().String()
	for _, form := range []string{
		"postgres://berth:%s@%s/berth?connect_timeout=1", "postgres://%[2]s/berth?connect_timeout=1&password=%[1]s", "postgres://berth:%s@%s/berth?sslmode=maybe",
		"postgres://berth:%s%%zz@%s/berth", "postgres://berth:%s@%s:port/berth", "mysql://berth:%s@%s/berth", "password=%s host=%s",
	} {
		store, err := repo.Open(t.Context(), fmt.Sprintf(form, secret, address))
		if err == nil {
			store.Close()
		}
		if err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: %v", form, err)
		}
	}
}

func TestTheDatabasePasswordStaysOutOfLogs(t *testing.T) {
	database, err := url.Parse(testdb.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	password, needed := database.User.Password()
	if !needed {
		password, database.User = secret, url.UserPassword(database.User.Username(), secret)
	}
	var answers []byte
	log := logged(t, database.String(), func(c *apitest.Client, store *repo.Store) {
		c.Post("/v1/nodes", oneNode).OK()
		if err := store.Close(); err != nil {
			t.Fatal(err)
		}
		answers = slices.Concat(c.Post("/v1/requests", oneRequest).Want(503).Body, c.Get("/v1/tokens").Want(503).Body)
	})
	// A test server's password may be a common word, which the name of its user or database would be taken for.
	if all := log + string(answers); strings.Contains(all, ":"+password+"@") || strings.Contains(all, "password="+password) || strings.Contains(all, secret) {
		t.Errorf("the password shows in:\n%s", all)
	}
}

package repo

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Nothing here connects.
func TestAnotherMachineIsVerifiedUnlessTheURLSaysOtherwise(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	t.Setenv("PGSERVICE", "")
	verified := func(url string) bool {
		settings, _, err := configure(url)
		if err != nil {
			t.Fatalf("%s: %v", url, err)
		}
		c := settings.ConnConfig
		if c.Database != "berth" || c.Password != "a?b" {
			t.Errorf("%s: the database is %q, and the password %q", url, c.Database, c.Password)
		}
		for _, host := range append(c.Fallbacks, &pgconn.FallbackConfig{Host: c.Host, TLSConfig: c.TLSConfig}) {
			if host.TLSConfig == nil || host.TLSConfig.InsecureSkipVerify || host.TLSConfig.ServerName != host.Host {
				return false
			}
		}
		return true
	}
	for rest, want := range map[string]bool{
		"db.invalid/berth":                   true,
		"db.invalid/berth?":                  true,
		"db.invalid/berth?connect_timeout=1": true,
		"localhost,db.invalid/berth":         true,
		"/berth?host=db.invalid":             true,
		"db.invalid/berth?sslmode=disable":   false,
		"db.invalid/berth?sslmode=prefer":    false,
		"localhost/berth":                    false,
		"127.0.0.1,[::1]/berth":              false,
		"/berth?host=/run/postgresql":        false,
	} {
		if got := verified("postgres://berth:a?b@" + rest); got != want {
			t.Errorf("%s: verified is %v, want %v", rest, got, want)
		}
	}
	if t.Setenv("PGSSLMODE", "disable"); verified("postgres://berth:a?b@db.invalid/berth") {
		t.Error("PGSSLMODE had no say")
	}
}

package main

import (
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestATokenGoesInTheClearOnlyWhenAsked(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: "owner"})
	// This is the test's own server, under an address that is not loopback.
	sh := shell{t: t, url: strings.Replace(s.URL, "127.0.0.1", "0.0.0.0", 1), token: s.Token}
	sh.do(exitUsage, "nodes list", "BERTH_PLAIN_HTTP=1")
	sh.plainHTTP = "1"
	sh.do(0, "nodes list")
}

package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/berth/berth/internal/domain/access"
)

// errURL does not quote the URL, as the parser's message would.
var errURL = errors.New("the database URL does not parse; check its options, and percent-encode special characters in the password")

// namesTLS finds the options by which a URL, or the service file that it names, has its own say on TLS.
var namesTLS = regexp.MustCompile(`[?&](sslmode|ssl|service)=`)

// beforeOptions reads a URL as libpq does, for which a password may have a bare question mark.
var beforeOptions = regexp.MustCompile(`^\w+://([^@/]*@)?[^?]*`)

// configure reads a URL, with Berth's defaults for what it leaves out. strict says that TLS was one of those.
func configure(url string) (settings *pgxpool.Config, strict bool, err error) {
	settings, err = pgxpool.ParseConfig(url)
	// A password with a bare @ or / spills into the host or the database's name.
	if err != nil || strings.Contains(settings.ConnConfig.Host+settings.ConnConfig.Database, "@") {
		return nil, false, errURL
	}
	connection := settings.ConnConfig
	hosts := append([]*pgconn.FallbackConfig{{Host: connection.Host, Port: connection.Port}}, connection.Fallbacks...)
	// The driver's default takes any certificate, or no TLS at all, and specs hold secrets.
	if !namesTLS.MatchString(url) && os.Getenv("PGSSLMODE")+os.Getenv("PGSERVICE") == "" && slices.ContainsFunc(hosts, remote) {
		base := beforeOptions.FindString(url)
		settings, _, err = configure(base + strings.TrimSuffix("?sslmode=verify-full&"+strings.TrimPrefix(url[len(base):], "?"), "&"))
		return settings, true, err
	}
	if connection.ConnectTimeout == 0 {
		connection.ConnectTimeout = 5 * time.Second
		// A host that is silent must leave a renewal the time to try the next.
		if slices.ContainsFunc(hosts, func(h *pgconn.FallbackConfig) bool { return h.Host != connection.Host || h.Port != connection.Port }) {
			connection.ConnectTimeout = time.Second
		}
	}
	// Of several hosts only the primary will do, also after a failover.
	if connection.ValidateConnect == nil {
		connection.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	settings.AfterConnect = sizeArrays
	return settings, false, nil
}

func remote(h *pgconn.FallbackConfig) bool {
	network, _ := pgconn.NetworkAddress(h.Host, h.Port)
	return network == "tcp" && !access.Loopback(h.Host)
}

// probe checks that the database can hold any text, and turns prepared statements off behind a pooler,
// where the next transaction may run in another backend. A pooler gives itself away by a made-up process id.
func probe(ctx context.Context, settings *pgx.ConnConfig) (synced bool, _ error) {
	conn, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var backend uint32
	var encoding string
	const query = `SELECT pg_backend_pid(), current_setting('server_encoding'), current_setting('fsync')::boolean`
	if err := conn.QueryRow(ctx, query, pgx.QueryExecModeSimpleProtocol).Scan(&backend, &encoding, &synced); err != nil {
		return false, err
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return false, fmt.Errorf("the database's encoding is %s; it must be UTF8", encoding)
	}
	if backend != conn.PgConn().PID() {
		settings.DefaultQueryExecMode = pgx.QueryExecModeExec
	}
	return synced, nil
}

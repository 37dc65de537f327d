package repo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/berth/berth/internal/domain/lease"
)

// Term is how long a server that has gone silent keeps its clusters.
const Term = 2 * time.Second

type postgres struct {
	pool    *pgxpool.Pool
	control *sql.DB
	deletes map[*table]string
	inserts map[*table]string
}

func openPostgres(ctx context.Context, url string) (*Store, error) {
	settings, strict, err := configure(url)
	if err != nil {
		return nil, err
	}
	connection := settings.ConnConfig
	synced, err := probe(ctx, connection)
	if err != nil && strict {
		err = fmt.Errorf("%w (for another machine sslmode is verify-full, unless the URL gives one)", err)
	}
	if err != nil {
		return nil, err
	}
	p := &postgres{control: database(connection, 3), deletes: map[*table]string{}, inserts: map[*table]string{}}
	if p.pool, err = pgxpool.NewWithConfig(ctx, settings); err != nil {
		return nil, err
	}
	for _, t := range append([]*table{claims}, tables...) {
		p.prepare(t)
	}
	s := &Store{
		Where:   fmt.Sprintf("the Postgres database %s at %s", connection.Database, net.JoinHostPort(connection.Host, strconv.Itoa(int(connection.Port)))),
		dialect: p, renewals: database(connection, 1), surveys: p.control, control: p.control, reads: database(connection, 4), term: Term,
		Unsynced: !synced,
		now:      "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)",
	}
	s.writes = s.reads
	if err := s.migrateAlone(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func database(settings *pgx.ConnConfig, connections int) *sql.DB {
	db := stdlib.OpenDB(*settings)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// migrateAlone keeps other replicas out with a lock that lasts for a transaction, which a pooler can carry.
func (s *Store) migrateAlone(ctx context.Context) error {
	tx, err := s.control.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('berth migrations ' || current_schema()))`); err == nil {
		err = s.migrate(ctx, goose.DialectPostgres, "postgres")
	}
	return errors.Join(err, tx.Rollback())
}

func (p *postgres) prepare(t *table) {
	values := []string{"$1", "unnest($2::text[])"}
	for i, column := range t.columns {
		value := fmt.Sprintf("unnest($%d::text[])", i+3)
		if column == "doc" {
			value += "::json"
		}
		values = append(values, value)
	}
	p.deletes[t] = "DELETE FROM " + t.name + " WHERE cluster = $1 AND id = ANY($2::text[])"
	p.inserts[t] = "INSERT INTO " + t.name + " (cluster, id, " + strings.Join(t.columns, ", ") + ") SELECT " + strings.Join(values, ", ")
}

// commit sends every statement in one round trip. Postgres runs them as one transaction.
func (p *postgres) commit(ctx context.Context, c *commit) error {
	var batch pgx.Batch
	batch.Queue(`SELECT advance($1, $2, $3, $4)`, c.Cluster, c.Epoch, c.Revision, c.next)
	for _, w := range c.writes {
		for ids := range pieces(w.deleted) {
			batch.Queue(p.deletes[w.table], c.Cluster, ids[0])
		}
		for columns := range pieces(w.inserted...) {
			args := []any{c.Cluster}
			for _, column := range columns {
				args = append(args, column)
			}
			batch.Queue(p.inserts[w.table], args...)
		}
	}
	for _, row := range c.events {
		batch.Queue(insertEvents, c.Cluster, row.revision, row.at, row.doc)
	}
	err := p.pool.SendBatch(ctx, &batch).Close()
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch class := refusal.Code[:2]; {
		case refusal.Code == "BR001":
			return lease.ErrFenced
		case class == "22" || class == "23" || class == "54": // bad data, a constraint, a size limit
			return fmt.Errorf("%w: %w", lease.ErrRejected, err)
		}
	}
	// Whatever broke this connection has most likely broken the idle ones too.
	p.pool.Reset()
	return err
}

// evict finds the transaction by the id that it left in the row when it updated it.
func (p *postgres) evict(ctx context.Context, cluster, server string) error {
	_, err := p.control.ExecContext(ctx, `SELECT pg_terminate_backend(a.pid) FROM clusters c JOIN pg_stat_activity a ON a.backend_xid = c.xmax
		WHERE c.name = $1 AND NOT EXISTS (SELECT 1 FROM servers s WHERE s.id = c.server AND s.id <> $2) AND a.query NOT LIKE 'INSERT INTO clusters%'`, cluster, server)
	return err
}

func (p *postgres) close() error {
	p.pool.Close()
	return nil
}

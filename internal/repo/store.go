// Package repo keeps clusters in Postgres or SQLite. Only the schema, the clock and the bulk write differ between them.
package repo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/pressly/goose/v3"
	"golang.org/x/sync/errgroup"

	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/migrations"
)

// Store is an open database.
type Store struct {
	// Where says where the data is, without any password.
	Where string
	// Unsynced says that the database runs with fsync off, which no client can override.
	Unsynced bool

	dialect dialect
	// Renewals have a connection of their own, so that no load delays them, and surveys wait for no commit.
	renewals, surveys *sql.DB
	// control is for changes of leader. Commits go through the dialect.
	control, reads, writes *sql.DB
	now                    string // an expression for the database's clock, in milliseconds
	term                   time.Duration
	schema                 int64 // the newest version that this release knows
}

type dialect interface {
	commit(ctx context.Context, c *commit) error
	// evict ends any transaction that holds a cluster's row, unless another server that is alive leads it.
	evict(ctx context.Context, cluster, server string) error
	close() error
}

// commit is one transaction.
type commit struct {
	lease.Lease
	next   int64 // the revision that it ends at
	writes []write
	events []eventRow
}

// notAPath finds a connection string that is misspelt or in another form. Taken for a file, it would start an empty fleet.
var notAPath = regexp.MustCompile(`^[^/]{2,}:|://|=`)

// Open connects to a postgres:// URL, or opens a SQLite file, and brings the schema up to date.
func Open(ctx context.Context, database string) (*Store, error) {
	scheme, _, isURL := strings.Cut(database, "://")
	switch {
	case isURL && (scheme == "postgres" || scheme == "postgresql"):
		return openPostgres(ctx, database)
	case notAPath.MatchString(database):
		return nil, errors.New("the database must be a postgres:// URL, or the path of a SQLite file without '=' in it or ':' in its first part")
	}
	return openSQLite(ctx, database)
}

// Close releases the database.
func (s *Store) Close() error {
	return errors.Join(s.reads.Close(), s.writes.Close(), s.control.Close(), s.renewals.Close(), s.dialect.close())
}

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect, folder string) error {
	files, err := fs.Sub(migrations.Files, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.writes, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	sources := provider.ListSources()
	s.schema = sources[len(sources)-1].Version
	return s.checkSchema(ctx, s.writes)
}

func (s *Store) checkSchema(ctx context.Context, db *sql.DB) error {
	var current int64
	err := db.QueryRowContext(ctx, `SELECT max(version_id) FROM `+goose.DefaultTablename).Scan(&current)
	if err == nil && current > s.schema {
		err = fmt.Errorf("%w: it is at version %d, and this release knows only %d; run a newer one", lease.ErrOutdated, current, s.schema)
	}
	return err
}

// Commit writes a batch in one transaction, on condition of its lease.
func (s *Store) Commit(ctx context.Context, held lease.Lease, changes []ledger.Change, events []event.Event) error {
	return s.dialect.commit(ctx, &commit{Lease: held, next: held.Revision + int64(len(events)), writes: writes(changes), events: eventRows(events)})
}

// Load reads a cluster's records. One goroutine reads and decodes while the caller's adds.
func (s *Store) Load(ctx context.Context, cluster string, add func(ledger.Record)) error {
	// A newer replica may have migrated since this one started, and stored what this one would not see.
	if err := s.checkSchema(ctx, s.reads); err != nil {
		return err
	}
	// The caller takes a long silence for a dead connection, so large records are not held back.
	const chunk, chunkBytes = 512, 1 << 20
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks := make(chan []ledger.Record, 8)
	var group errgroup.Group
	group.Go(func() error {
		defer close(chunks)
		var records []ledger.Record
		var held int
		send := func() {
			select {
			case chunks <- records:
			case <-ctx.Done():
			}
			records, held = make([]ledger.Record, 0, chunk), 0
		}
		err := s.scan(ctx, s.reads, cluster, func(record ledger.Record, size int) {
			if records, held = append(records, record), held+size; len(records) == chunk || held >= chunkBytes {
				send()
			}
		})
		send()
		return errors.Join(err, ctx.Err())
	})
	for records := range chunks {
		for _, record := range records {
			add(record)
		}
	}
	return group.Wait()
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (s *Store) scan(ctx context.Context, db querier, cluster string, add func(record ledger.Record, size int)) error {
	for _, t := range tables {
		err := each(ctx, db, func(rows *sql.Rows) error {
			var doc sql.RawBytes
			if err := rows.Scan(&doc); err != nil {
				return err
			}
			record := t.fresh()
			if err := json.Unmarshal(doc, record); err != nil {
				return err
			}
			add(record, len(doc))
			return nil
		}, "SELECT CAST(doc AS text) FROM "+t.name+" WHERE cluster = $1", cluster)
		if err != nil {
			return fmt.Errorf("read %s: %w", t.name, err)
		}
	}
	return nil
}

// each runs a query and passes each row to read.
func each(ctx context.Context, db querier, read func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := read(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

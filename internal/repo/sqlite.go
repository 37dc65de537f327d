package repo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/berth/berth/internal/domain/lease"
)

// ErrInUse means that another process has the SQLite file open.
var ErrInUse = errors.New("another server is using this file; replicas need Postgres")

type sqlite struct {
	db   *sql.DB // the one connection that writes
	lock *flock.Flock
}

func openSQLite(ctx context.Context, path string) (*Store, error) {
	path, err := create(path)
	if err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s: %w", path, ErrInUse)
	}
	// fullfsync is what reaches the disk on macOS.
	source := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String() +
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)"
	db, errWrites := sql.Open("sqlite", source+"&_txlock=immediate&_pragma=cache_size(-32768)&_pragma=wal_autocheckpoint(4000)")
	reads, errReads := sql.Open("sqlite", source+"&_pragma=query_only(ON)")
	if err := errors.Join(errWrites, errReads); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	db.SetMaxOpenConns(1)
	reads.SetMaxOpenConns(4)
	s := &Store{Where: path, dialect: &sqlite{db, lock}, renewals: db, surveys: reads, control: db, writes: db, reads: reads, now: "0"}
	if err = s.migrate(ctx, goose.DialectSQLite3, "sqlite"); err == nil {
		// The lock shows that whoever registered before is gone.
		_, err = db.ExecContext(ctx, `DELETE FROM servers`)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

// create makes the file, for its owner alone since specs hold secrets, and returns the one name that all links to it share.
func create(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// An existing file is not opened: closing it would drop SQLite's own locks on it in this process.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	// A blank that something else made, such as touch, has that program's mode. The log and its index copy the file's.
	if blank, err := os.Stat(path); err == nil && blank.Mode().IsRegular() && blank.Size() == 0 {
		_ = os.Chmod(path, 0o600) // it fails on another user's file, whose mode is theirs to choose
	}
	return filepath.EvalSymlinks(path)
}

func (s *sqlite) commit(ctx context.Context, c *commit) (err error) {
	// A deadline is for a lost connection, which a file does not have, and the driver would watch it with a goroutine per row.
	ctx = context.WithoutCancel(ctx)
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err = s.write(ctx, tx, c); err == nil {
		return tx.Commit()
	}
	if refusal, ok := errors.AsType[*driver.Error](err); ok && (refusal.Code()&0xff == codes.SQLITE_CONSTRAINT || refusal.Code() == codes.SQLITE_TOOBIG) {
		err = fmt.Errorf("%w: %w", lease.ErrRejected, err)
	}
	return errors.Join(err, tx.Rollback())
}

func (s *sqlite) write(ctx context.Context, tx *sql.Tx, c *commit) error {
	err := fenced(tx.ExecContext(ctx, `UPDATE clusters SET revision = $4 WHERE name = $1 AND epoch = $2 AND revision = $3`, c.Cluster, c.Epoch, c.Revision, c.next))
	for _, w := range c.writes {
		if err == nil && w.deleted != nil {
			err = repeat(ctx, tx, "DELETE FROM "+w.name+" WHERE cluster = ? AND id = ?", c.Cluster, [][]string{w.deleted})
		}
		if err == nil && w.inserted != nil {
			query := "INSERT INTO " + w.name + " (cluster, id, " + strings.Join(w.columns, ", ") + ") VALUES (?" + strings.Repeat(", ?", len(w.inserted)) + ")"
			err = repeat(ctx, tx, query, c.Cluster, w.inserted)
		}
	}
	for _, row := range c.events {
		if err == nil {
			_, err = tx.ExecContext(ctx, insertEvents, c.Cluster, row.revision, row.at, row.doc)
		}
	}
	return err
}

// repeat runs a statement once for each row of columns.
func repeat(ctx context.Context, tx *sql.Tx, query, cluster string, columns [][]string) error {
	statement, err := tx.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer statement.Close()
	args := make([]any, 1+len(columns))
	args[0] = cluster
	for row := range columns[0] {
		for i, column := range columns {
			args[1+i] = column[row]
		}
		if _, err := statement.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (*sqlite) evict(context.Context, string, string) error { return nil }

func (s *sqlite) close() error { return s.lock.Close() }

package repo

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/event"
)

// maxEventBytes is about how much of the history one call of Events holds in memory.
const maxEventBytes = 1 << 20

// Events returns the next of the events that are kept after a revision.
func (s *Store) Events(ctx context.Context, cluster string, after int64) (events []event.Event, err error) {
	errEnough, size := errors.New("enough"), 0
	err = each(ctx, s.reads, func(rows *sql.Rows) error {
		var doc sql.RawBytes
		var committed []event.Event
		if err := rows.Scan(&doc); err != nil {
			return err
		}
		if err := json.Unmarshal(doc, &committed); err != nil {
			return err
		}
		events = append(events, committed...)
		if size += len(doc); size > maxEventBytes {
			return errEnough
		}
		return nil
	}, `SELECT doc FROM events WHERE cluster = $1 AND revision > $2 ORDER BY revision LIMIT 64`, cluster, after)
	if errors.Is(err, errEnough) {
		err = nil
	}
	return slices.DeleteFunc(events, func(e event.Event) bool { return e.Revision <= after }), err
}

// Prune drops events from the old end only, so that what is left has no gap even if the clock has jumped.
func (s *Store) Prune(ctx context.Context, cluster string, revision int64, before time.Time) error {
	var oldest, kept int64
	err := s.reads.QueryRowContext(ctx, `SELECT
		coalesce((SELECT min(revision) FROM events WHERE cluster = $1), 0),
		coalesce((SELECT revision FROM events WHERE cluster = $1 AND revision > $2 AND committed >= $3 ORDER BY revision LIMIT 1),
			(SELECT max(revision) + 1 FROM events WHERE cluster = $1 AND (revision <= $2 OR committed < $3)), 0)`,
		cluster, revision, before.UnixMilli()).Scan(&oldest, &kept)
	// Small deletes leave gaps for commits, which on SQLite share the one writer.
	const stride = 10_000
	for ; err == nil && oldest < kept; oldest += stride {
		_, err = s.writes.ExecContext(ctx, `DELETE FROM events WHERE cluster = $1 AND revision >= $2 AND revision < $3`, cluster, oldest, min(oldest+stride, kept))
	}
	return err
}

const insertEvents = `INSERT INTO events (cluster, revision, committed, doc) VALUES ($1, $2, $3, $4)`

// eventRow is the events up to a revision, as a JSON list.
type eventRow struct {
	revision int64
	at       int64 // of the last event, in milliseconds
	doc      string
}

// eventRows makes one row of a commit's events, unless they are very large.
func eventRows(events []event.Event) (rows []eventRow) {
	docs := make([]string, len(events))
	for i := range events {
		docs[i] = events[i].JSON()
	}
	for piece := range pieces(docs) {
		last := &events[len(piece[0])-1]
		rows = append(rows, eventRow{last.Revision, last.Time.UnixMilli(), "[" + strings.Join(piece[0], ",") + "]"})
		events = events[len(piece[0]):]
	}
	return rows
}

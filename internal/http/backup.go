package http

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/audit"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/restore"
	"github.com/berth/berth/internal/format/backup"
	"github.com/berth/berth/internal/format/body"
)

var backupRoutes = []route{
	{"GET /v1/export", admin, noBody, existing(exportCluster)},
	{"POST /v1/import?dry_run", admin, exportBody, importCluster},
	{"GET /v1/check", admin, noBody, existing(checkCluster)},
}

// exportBody also keeps each table's insert within what Postgres takes in one message.
const exportBody = 1 << 30

// existing keeps a misspelled cluster from passing for one that is backed up, or sound.
func existing(handle func(*call) (reply, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		if !c.cluster.Exists() {
			return reply{}, problem.Missing("cluster", c.clusterName())
		}
		return handle(c)
	}
}

func exportCluster(c *call) (reply, error) {
	snapshot, err := c.cluster.Snapshot(c.Context())
	return reply{stream: func(out http.ResponseWriter) {
		c.header.Set("Content-Type", "application/octet-stream")
		c.header.Set("Cache-Control", "no-store")
		origin := backup.Origin{Cluster: c.clusterName(), Revision: snapshot.Revision, Time: c.server.engine.Now().UTC()}
		if err := backup.Write(revocable{c.Context(), impatient{out, c.server.Stopping}}, origin, snapshot.All()); err != nil {
			c.server.Log.WarnContext(c.Context(), "an export was cut short", "cluster", origin.Cluster, "error", err)
			// Breaking the connection tells even a reader that does not look for the end line.
			panic(http.ErrAbortHandler)
		}
	}}, err
}

// revocable stops writing when a context ends.
type revocable struct {
	ctx context.Context
	http.ResponseWriter
}

func (w revocable) Write(text []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(text)
}

func importCluster(c *call) (reply, error) {
	answer := struct {
		Revision int64          `json:"revision"`
		Records  map[string]int `json:"records"`
		DryRun   bool           `json:"dry_run,omitzero"`
	}{Records: map[string]int{}}
	var err error
	if answer.DryRun, err = c.flag("dry_run"); err != nil {
		return reply{}, err
	}
	if err := c.cluster.Vacant(c.Context()); err != nil {
		return reply{}, err
	}
	origin, tables, err := readExport(c.body, c.server.engine.Kinds())
	if err != nil {
		return reply{}, err
	}
	for _, table := range tables {
		if len(table.Records) > 0 {
			answer.Records[table.Name] = len(table.Records)
		}
	}
	answer.Revision, err = c.cluster.Import(c.Context(), origin.Revision, tables, answer.DryRun)
	return ok(&answer), err
}

func readExport(text []byte, kinds []ledger.Kind) (backup.Origin, []restore.Table, error) {
	tables := views(kinds, func(kind ledger.Kind) restore.Table { return restore.Table{Name: kind.Name} })
	origin, err := backup.Read(bytes.NewReader(text), func(table string, doc jsontext.Value) error {
		i := slices.IndexFunc(kinds, func(kind ledger.Kind) bool { return kind.Name == table })
		switch {
		case i < 0:
			return problem.At(problem.Invalid, "table", "unknown_table", "%.64q is not a table of this release", table)
		case doc.Kind() != '{':
			return problem.At(problem.Invalid, "record", "wrong_type", "must be an object")
		}
		record := kinds[i].New()
		tables[i].Records = append(tables[i].Records, record)
		// A field that this release does not know would be lost without a word.
		return problem.Beneath("record", body.Decode(doc, record, body.Strict))
	})
	return origin, tables, err
}

func checkCluster(c *call) (reply, error) {
	report, err := c.cluster.Check(c.Context())
	if err != nil {
		return reply{}, err
	}
	return ok(struct {
		Consistent bool `json:"consistent"`
		*audit.Report
	}{report.Found == 0, report}), nil
}

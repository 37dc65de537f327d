package durability_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/repo"
	"github.com/berth/berth/internal/testdb"
)

func TestEveryPromiseIsSyncedWhateverTheDatabaseIsSetTo(t *testing.T) {
	for setting, want := range map[string]string{"off": "on", "local": "on", "remote_apply": "remote_apply"} {
		database := testdb.Postgres(t)
		apitest.Start(t, database, apitest.Options{}).Stop()
		script := `CREATE TABLE seen (write text, setting text);
			CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				INSERT INTO seen VALUES (TG_OP || ' ' || TG_TABLE_NAME, current_setting('synchronous_commit')); RETURN NULL;
			END $$;`
		for _, table := range []string{"servers", "clusters", "tokens", "nodes"} {
			script += "CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON " + table + " FOR EACH ROW EXECUTE FUNCTION note();"
		}
		testdb.Exec(t, database, script)
		s := apitest.Start(t, database+"&synchronous_commit="+setting, apitest.Options{Token: "owner"})
		s.Post("/v1/nodes?cluster=new", oneNode).OK()
		issued := apitest.As[struct {
			Token struct {
				ID string `json:"id"`
			} `json:"token"`
		}](s.Post("/v1/tokens", `{"name":"a","scope":"read"}`))
		s.Delete("/v1/tokens/" + issued.Token.ID).OK()
		s.Stop()
		var writes, others string
		if err := connect(t, database).QueryRow(`SELECT string_agg(DISTINCT write, ','), coalesce(string_agg(write, ',') FILTER (WHERE setting <> $1), '') FROM seen`, want).
			Scan(&writes, &others); err != nil || others != "" || strings.Count(writes, ",") < 6 {
			t.Errorf("with %s, of the writes %s these are not %s: %s (%v)", setting, writes, want, others, err)
		}
	}
}

func TestACommitOfSeveralStatementsForEachTableIsWholeOrNothing(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		store, err := repo.Open(t.Context(), database)
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		held, err := store.Acquire(t.Context(), "c", "server")
		if err != nil {
			t.Fatal(err)
		}
		large := strings.Repeat("x", 9<<20)
		var changes []ledger.Change
		var events []event.Event
		for i := range 3 {
			changes = append(changes, ledger.Change{New: &ledger.Service{ID: fmt.Sprint(i)}, Doc: fmt.Sprintf(`{"id":"%d","target":"%s"}`, i, large)})
			events = append(events, event.Event{Revision: int64(1 + i), Changes: []event.Change{{ID: large}}})
		}
		db := connect(t, database)
		if err := store.Commit(t.Context(), held, append(changes, changes[0]), events); !errors.Is(err, lease.ErrRejected) || number(t, db, `SELECT count(*) FROM services`) != 0 {
			t.Fatalf("a commit whose last row is a duplicate: %v", err)
		}
		if err := store.Commit(t.Context(), held, changes, events); err != nil {
			t.Fatal(err)
		}
		if rows, revisions := number(t, db, `SELECT count(*) FROM services`), number(t, db, `SELECT sum(revision) FROM events`); rows != 3 || revisions != 2+3 {
			t.Errorf("%d services, and rows of events whose revisions add up to %d", rows, revisions)
		}
		if kept, err := store.Events(t.Context(), "c", 1); err != nil || len(kept) == 0 || kept[0].Revision != 2 {
			t.Errorf("got %d events, %v", len(kept), err)
		}
	})
}

func TestAReplicaThatANewerOneHasMigratedPastLeadsNothing(t *testing.T) {
	t.Parallel()
	newer, old := replicas(t)
	db := connect(t, old.Database)
	testdb.Exec(t, old.Database, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	newer.Stop()
	testdb.Eventually(t, "the old replica's leaving", func() bool { return number(t, db, `SELECT count(*) FROM servers`) == 0 })
	// Without the mark, this release stands in for the newer one.
	testdb.Exec(t, old.Database, `DELETE FROM goose_db_version WHERE version_id = 9999`)
	newer.Restart()
	if !forwarded(old.Get("/v1/nodes/n1")) {
		t.Error("the old replica leads")
	}
}

func TestEveryFileOfSQLiteIsPrivate(t *testing.T) {
	for _, blank := range []bool{false, true} {
		path := testdb.SQLite(t)
		if blank {
			if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		apitest.Start(t, path, apitest.Options{}).Post("/v1/nodes", oneNode).OK()
		files, err := filepath.Glob(path + "*")
		if err != nil || len(files) != 4 {
			t.Fatalf("the files are %v, %v", files, err)
		}
		for _, file := range files {
			if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("%s: %v, %v", file, info.Mode(), err)
			}
		}
	}
}

func TestAMisspeltKeyDestroysNoVolume(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	const spec = "name: db\npods:\n  db:\n    count: 1\n    tasks: {server: {goal: RUNNING, cmd: ./db, cpus: 1}}\n"
	const volume = ": {path: data, type: ROOT, size: 100}\n"
	s.Put("/v1/services/db", spec+"    volume"+volume).OK()
	s.Put("/v1/services/db", spec+"    volme"+volume).Refused(http.StatusUnprocessableEntity, "pods.db.volme", "unknown_field")
	if kept := s.Put("/v1/services/db", spec+"    colour: red\n    volume"+volume).OK(); !bytes.Contains(kept.Body, []byte("pods.db.colour")) {
		t.Errorf("got %s", kept.Body)
	}
	s.Put("/v1/services/db", spec).OK()
}

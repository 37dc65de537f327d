package request_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
)

// cluster runs commands on a ledger as the engine does.
type cluster struct {
	*ledger.Ledger
	tb  testing.TB
	now time.Time
	ids int
}

func newCluster(tb testing.TB) *cluster {
	return &cluster{Ledger: ledger.New(), tb: tb, now: time.Unix(1e9, 0).UTC()}
}

func (c *cluster) begin() *ledger.Tx {
	return c.Begin(c.now, func() string {
		c.ids++
		return "id" + strconv.Itoa(c.ids)
	})
}

func (c *cluster) write(command func(*ledger.Tx) error) error {
	tx := c.begin()
	if err := command(tx); err != nil {
		tx.Undo(0)
		return err
	}
	request.Wake(tx)
	return nil
}

func (c *cluster) must(command func(*ledger.Tx) error) {
	if err := c.write(command); err != nil {
		c.tb.Helper()
		c.tb.Fatal(err)
	}
}

func (c *cluster) do(command func(*ledger.Tx)) {
	c.must(func(tx *ledger.Tx) error {
		command(tx)
		return nil
	})
}

func decode[T any](tb testing.TB, format string, args ...any) (value T) {
	if err := json.Unmarshal(fmt.Appendf(nil, format, args...), &value); err != nil {
		tb.Fatalf("%s: %v", fmt.Sprintf(format, args...), err)
	}
	return value
}

func (c *cluster) configure(document string) error {
	return c.write(func(tx *ledger.Tx) error {
		return inventory.PutConfig(tx, decode[config.Document](c.tb, "%s", document))
	})
}

// addNodes adds n0 and so on. describe gives the fields of each but its id.
func (c *cluster) addNodes(n int, describe func(i int) string) { c.addNodesFrom(0, n, describe) }

func (c *cluster) addNodesFrom(first, n int, describe func(i int) string) {
	nodes := make([]inventory.NodeDocument, n)
	for i := range nodes {
		nodes[i] = decode[inventory.NodeDocument](c.tb, `{"id":"n%d",%s}`, first+i, describe(first+i))
	}
	c.must(func(tx *ledger.Tx) error { return inventory.PutNodes(tx, nodes) })
}

func (c *cluster) submit(format string, args ...any) (result request.Result) {
	ask := decode[request.Ask](c.tb, format, args...)
	c.must(func(tx *ledger.Tx) (err error) {
		result, err = request.Submit(tx, &ask)
		return err
	})
	return result
}

func (c *cluster) releaseTask(id string) {
	c.must(func(tx *ledger.Tx) error { return request.ReleaseTask(tx, id) })
}

func (c *cluster) advance(by time.Duration) {
	c.now = c.now.Add(by)
	c.do(func(tx *ledger.Tx) {
		for due := tx.Due(tx.Now); due != nil; due = tx.Due(tx.Now) {
			request.Lapse(tx, due.(*ledger.Request))
		}
	})
}

// records lists what a store would hold, in the order in which it is loaded.
func (c *cluster) records() []ledger.Record {
	return slices.Concat([]ledger.Record{c.Config}, rows(&c.Nodes), rows(&c.Requests), rows(&c.Tasks), rows(&c.Volumes))
}

func rows[R ledger.Record](table *ledger.Table[R]) (records []ledger.Record) {
	for row := range table.After("") {
		records = append(records, row)
	}
	return records
}

func reload[T any, R interface {
	*T
	ledger.Record
}](c *cluster, l *ledger.Ledger, records ...R) {
	for _, record := range records {
		text, err := json.Marshal(record)
		if err != nil {
			c.tb.Fatal(err)
		}
		l.Load(decode[R](c.tb, "%s", text))
	}
}

// restart goes on with nothing but the stored form of the records.
func (c *cluster) restart() {
	l := ledger.New()
	reload(c, l, c.Config)
	reload(c, l, slices.Collect(c.Nodes.After(""))...)
	reload(c, l, slices.Collect(c.Requests.After(""))...)
	reload(c, l, slices.Collect(c.Tasks.After(""))...)
	reload(c, l, slices.Collect(c.Volumes.After(""))...)
	c.Ledger = l
	c.do(request.WakeAll)
}

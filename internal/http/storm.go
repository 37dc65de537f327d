package http

import (
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/storm"
)

var stormRoutes = []route{
	{"PUT /v1/storm/topologies/{id}", write, smallBody, putTopology},
	{"GET /v1/storm/topologies/{id}", read, noBody, getTopology},
	{"DELETE /v1/storm/topologies/{id}", write, noBody, deleteTopology},
	{"POST /v1/storm/supervisors", admin, largeBody, putSupervisors},
	{"POST /v1/storm/resources/normalize", read, smallBody, calculate((*storm.Normalization).Normalize)},
	{"POST /v1/storm/resources/add", read, smallBody, calculate((*storm.Change).Add)},
	{"POST /v1/storm/resources/remove", read, smallBody, calculate((*storm.Change).Remove)},
	{"POST /v1/storm/resources/could-hold", read, smallBody, calculate((*storm.Trial).CouldHold)},
}

// calculate serves an answer that depends on the body alone.
func calculate[In, Out any](f func(*In) (Out, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		var in In
		if err := c.decode(&in); err != nil {
			return reply{}, err
		}
		out, err := f(&in)
		return ok(&out), err
	}
}

// topology runs a command on one topology, and answers with the topology as it then stands.
func (c *call) topology(readOnly bool, command func(*ledger.Tx) (*storm.Status, error)) (reply, error) {
	var status *storm.Status
	err := c.run(readOnly, func(tx *ledger.Tx) (err error) {
		status, err = command(tx)
		return err
	})
	if err != nil {
		return reply{}, err
	}
	return stored(status.Result.Created, struct {
		*storm.Assignment
		refusalView
	}{status.Assignment(), viewRefusal(status.Result.Refusal)}), nil
}

func putTopology(c *call) (reply, error) {
	var submission storm.Submission
	if err := c.decode(&submission); err != nil {
		return reply{}, err
	}
	topology, err := submission.Read()
	if err != nil {
		return reply{}, err
	}
	return c.topology(submission.DryRun, func(tx *ledger.Tx) (*storm.Status, error) { return storm.Put(tx, c.param("id"), topology) })
}

func getTopology(c *call) (reply, error) {
	return c.topology(true, func(tx *ledger.Tx) (*storm.Status, error) { return storm.Get(tx, c.param("id")) })
}

func deleteTopology(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return storm.Delete(tx, c.param("id")) })
}

func putSupervisors(c *call) (reply, error) {
	var b struct {
		Supervisors []storm.Supervisor `json:"supervisors" validate:"required,max=10000"`
	}
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	roster, err := storm.ReadSupervisors(b.Supervisors)
	if err == nil {
		err = c.write(roster.Register)
	}
	return ok(roster), problem.Beneath("supervisors", err)
}

package http

import (
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/yarn"
)

var yarnRoutes = []route{
	{"POST /v1/yarn/applications", write, smallBody, submitYarnApplication},
	{"GET /v1/yarn/applications/{id}", read, noBody, getYarnApplication},
	{"DELETE /v1/yarn/applications/{id}", write, noBody, deleteYarnApplication},
	{"POST /v1/yarn/applications/{id}/allocate", write, yarnCallBody, allocateYarn},
	{"POST /v1/yarn/import/resource-types?dry_run", admin, smallBody, importYarn(yarn.ReadTypes)},
	{"POST /v1/yarn/import/resource-profiles?dry_run", admin, smallBody, importYarn(yarn.ReadProfiles)},
	{"POST /v1/yarn/import/node-labels?dry_run", admin, smallBody, importYarn(yarn.ReadLabels)},
	{"POST /v1/yarn/import/capacity-scheduler?dry_run", admin, yarnCallBody, importYarn(yarn.ReadQueues)},
	{"POST /v1/yarn/import/nodes?dry_run", admin, largeBody, importYarn(yarn.ReadNodes)},
	{"POST /v1/yarn/import/node-resources?dry_run&node", admin, smallBody, importYarnNodeResources},
}

// yarnCallBody has room for the most asks of one call, or the most queues of one file.
const yarnCallBody = 8 << 20

func submitYarnApplication(c *call) (reply, error) {
	var submission yarn.Submission
	if err := c.decode(&submission); err != nil {
		return reply{}, err
	}
	var created bool
	var application *yarn.Application
	err := c.write(func(tx *ledger.Tx) (err error) {
		if created, err = yarn.Submit(tx, &submission); err == nil {
			application, err = yarn.Get(tx, submission.ID)
		}
		return err
	})
	return stored(created, application), err
}

func getYarnApplication(c *call) (reply, error) {
	var application *yarn.Application
	err := c.read(func(tx *ledger.Tx) (err error) {
		application, err = yarn.Get(tx, c.param("id"))
		return err
	})
	return ok(application), err
}

func deleteYarnApplication(c *call) (reply, error) {
	return noContent, c.write(func(tx *ledger.Tx) error { return yarn.Delete(tx, c.param("id")) })
}

func allocateYarn(c *call) (reply, error) {
	var b yarn.Call
	if err := c.decode(&b); err != nil {
		return reply{}, err
	}
	var answer *yarn.Answer
	err := c.write(func(tx *ledger.Tx) (err error) {
		answer, err = yarn.Allocate(tx, c.param("id"), &b)
		return err
	})
	return ok(answer), err
}

// importYarn serves a file, which is parsed before the cluster is locked.
func importYarn(parse func([]byte) (yarn.Import, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		dryRun, err := c.flag("dry_run")
		if err != nil {
			return reply{}, err
		}
		text, err := c.text()
		if err != nil {
			return reply{}, err
		}
		merge, err := parse(text)
		if err != nil {
			return reply{}, err
		}
		var report *yarn.Report
		err = c.run(dryRun, func(tx *ledger.Tx) (err error) {
			if report, err = merge(tx); err == nil {
				report.DryRun = dryRun
			}
			return err
		})
		return ok(report), err
	}
}

func importYarnNodeResources(c *call) (reply, error) {
	id := c.query.Get("node")
	if err := problem.CheckID(id); err != nil {
		return reply{}, problem.Beneath("node", err)
	}
	return importYarn(func(text []byte) (yarn.Import, error) { return yarn.ReadNodeResources(text, id) })(c)
}

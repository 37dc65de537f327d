//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/berth/berth/client"
)

type demo struct {
	api    *client.ClientWithResponses
	nodes  int
	random *rand.Rand
	jobs   []job // those that may end
	serial int
}

// job remembers its kind, so that a like one replaces it and the load stays level.
type job struct {
	id   string
	kind *kind
}

func newDemo(api *client.ClientWithResponses, nodes int, seed uint64) *demo {
	return &demo{api: api, nodes: nodes, random: rand.New(rand.NewPCG(seed, 0))}
}

// kind is a family of jobs. Each has from 1 to most tasks.
type kind struct {
	names      string
	per100     int // jobs for every 100 nodes
	most       int
	queue      string
	resources  client.Quantities
	constraint client.Constraint
	gang, port bool
}

var kinds = []kind{
	{names: "pretrain", per100: 1, most: 3, queue: "ml.research", resources: size(64, 768, 8), constraint: []string{"model", "IS", "H100"}, gang: true},
	{names: "finetune ablation", per100: 5, most: 3, queue: "ml.research", resources: size(16, 128, 2), constraint: []string{"model", "LIKE", "A100|H100"}, gang: true},
	{names: "ranker embedder speech", per100: 6, most: 5, queue: "ml.serving", resources: size(8, 32, 1), constraint: []string{"model", "LIKE", "T4|L4"}, port: true},
	{names: "notebook", per100: 16, most: 1, queue: "ml.research", resources: size(2, 16, 0.25)},
	{names: "ocr translate", per100: 4, most: 4, queue: "ml.serving", resources: size(4, 16, 0.5), port: true},
	{names: "cache index", per100: 4, most: 4, queue: "data", resources: size(8, 96, 0), constraint: []string{"@hostname", "UNIQUE"}, port: true},
	{names: "checkout search gateway accounts", per100: 20, most: 12, queue: "web", resources: size(4, 12, 0), constraint: []string{"@zone", "SPREAD"}, port: true},
	{names: "mailer thumbnails", per100: 16, most: 8, queue: "web", resources: size(1, 2, 0)},
	{names: "etl report backfill", per100: 18, most: 10, queue: "batch", resources: size(8, 32, 0)},
}

func (d *demo) fill(ctx context.Context) error {
	for _, step := range []func(context.Context) error{d.register, d.deployDatabase, d.keepVolume, d.findOrphan, d.breakNodes, d.startJobs, d.queueWaiters} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) register(ctx context.Context) error {
	if _, err := d.api.PutConfigWithBodyWithResponse(ctx, nil, "application/yaml", strings.NewReader(config)); err != nil {
		return err
	}
	nodes := make([]client.NodeSpec, d.nodes)
	for i := range nodes {
		nodes[i] = nodeAt(i)
	}
	_, err := d.api.PutNodesWithResponse(ctx, nil, client.NodeBatch{Nodes: nodes})
	return err
}

func (d *demo) startJobs(ctx context.Context) error {
	var requests []client.RequestSpec
	for i := range kinds {
		for range kinds[i].per100 * d.nodes / 100 {
			requests = append(requests, d.newJob(&kinds[i]))
		}
	}
	return d.submit(ctx, requests...)
}

func (d *demo) newJob(k *kind) client.RequestSpec {
	d.serial++
	names := strings.Fields(k.names)
	id := fmt.Sprintf("%s-%d", names[d.random.IntN(len(names))], d.serial)
	d.jobs = append(d.jobs, job{id, k})
	r := client.RequestSpec{ID: &id, Queue: &k.queue, Count: new(1 + d.random.IntN(k.most)), Resources: &k.resources, Gang: &k.gang}
	if k.constraint != nil {
		r.Constraints = &[]client.Constraint{k.constraint}
	}
	if k.port {
		r.Ports = &[]client.PortSpec{{Name: "http"}}
	}
	// The plain web jobs spread out, so that the fleet is not only full nodes and idle ones.
	if k.queue == "web" && k.constraint == nil {
		r.Policy = new(client.Policy("spread"))
	}
	return r
}

// The first two nodes go out of service.
const cordoned, down = 0, 1

// breakNodes leaves some work on both.
func (d *demo) breakNodes(ctx context.Context) error {
	nodes := []client.NodeSpec{nodeAt(cordoned), nodeAt(down)}
	for _, n := range nodes {
		if err := d.submit(ctx, client.RequestSpec{ID: new("sessions-" + *n.Zone), Queue: new("web"), Count: new(3), Resources: new(size(4, 12, 0)), Node: n.ID}); err != nil {
			return err
		}
	}
	nodes[0].State, nodes[1].State = new(client.NodeState("cordoned")), new(client.NodeState("down"))
	_, err := d.api.PutNodesWithResponse(ctx, nil, client.NodeBatch{Nodes: nodes})
	return err
}

// queueWaiters submits requests that each wait for another reason.
func (d *demo) queueWaiters(ctx context.Context) error {
	h100s := 0
	for i := range d.nodes {
		if (*nodeAt(i).Attributes)["model"] == "H100" {
			h100s++
		}
	}
	return d.submit(ctx,
		client.RequestSpec{ID: new("nightly-build"), Queue: new("ci"), Count: new(20), Resources: new(size(8, 16, 0))},
		client.RequestSpec{ID: new("graph-in-memory"), Queue: new("data"), Resources: new(size(32, 768, 0))},
		client.RequestSpec{ID: new("firmware-check"), Queue: new("batch"), Resources: new(size(1, 1, 0)), Node: nodeAt(cordoned).ID},
		client.RequestSpec{ID: new("cold-archive"), Queue: new("data"), Resources: new(size(2, 8, 0)), Volumes: mount("16Ti", "hdd")},
		client.RequestSpec{
			ID: new("b200-trial"), Queue: new("ml.research"), Resources: new(size(16, 128, 1)),
			Constraints: &[]client.Constraint{{"model", "IS", "B200"}},
		},
		client.RequestSpec{
			ID: new("frontier-run"), Queue: new("ml.research"), Gang: new(true), Count: &h100s, Priority: new(int32(-1)), Resources: new(size(64, 768, 8)),
			Constraints: &[]client.Constraint{{"model", "IS", "H100"}},
		})
}

// churn ends one job and submits another of its kind.
func (d *demo) churn(ctx context.Context) error {
	i := d.random.IntN(len(d.jobs))
	ended := d.jobs[i]
	d.jobs = slices.Delete(d.jobs, i, i+1)
	next := d.newJob(ended.kind)
	if _, err := d.api.ReleaseRequestWithResponse(ctx, ended.id, nil); err != nil {
		return err
	}
	return d.submit(ctx, next)
}

func (d *demo) submit(ctx context.Context, requests ...client.RequestSpec) error {
	for batch := range slices.Chunk(requests, 500) {
		reply, err := d.api.SubmitBatchWithResponse(ctx, nil, client.RequestBatch{Requests: batch})
		if err != nil {
			return err
		}
		for i, result := range reply.JSON200.Results {
			if result.Error != nil {
				return fmt.Errorf("%s: %w", *batch[i].ID, result.Error)
			}
		}
	}
	return nil
}

package e2e_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/berth/berth/client"
)

func TestLifeOfANode(t *testing.T) {
	each(t, func(t *testing.T, b *berth) {
		ctx := t.Context()
		const id = "rack 1?n#1%" // the SDK must escape it
		spec := client.NodeSpec{Resources: size("cpus=8 mem=32Gi gpus=2"), Ports: new("9000-9001"), Attributes: &client.Attributes{"model": "T4"}}
		want(t, "the memory", must(b.PutNodeWithResponse(ctx, id, nil, spec))(t).JSON201.Resources["mem"], 32768)
		task := b.submit(t, client.RequestSpec{
			ID: new("train"), Resources: new(size("cpus=6 gpus=250m")), Ports: &[]client.PortSpec{{Name: "http"}},
			Constraints: &[]client.Constraint{{"model", "IS", "T4"}},
		}).Tasks[0]
		want(t, "the seat", fmt.Sprint(task.Node, task.Devices, task.Ports), id+"[0] map[http:9000]")

		node := must(b.GetNodeWithResponse(ctx, id, nil))(t).JSON200
		want(t, "the free devices", *node.FreeDevices, []float64{0.75, 1})
		b.restart()
		want(t, "the node after a restart", must(b.GetNodeWithResponse(ctx, id, nil))(t).JSON200, node)
		want(t, "deleting it", refusal(b.DeleteNodeWithResponse(ctx, id, nil)), "node_in_use")

		spec.Resources, spec.State = size("cpus=4 gpus=2"), new(client.NodeStateDown)
		want(t, "the deficit", *must(b.PutNodeWithResponse(ctx, id, nil, spec))(t).JSON200.Deficit.Resources, client.Amounts{"cpus": 2})
		want(t, "the loss", must(b.WriteOffNodeWithResponse(ctx, id, nil))(t).JSON200.Tasks, []string{"train.0"})
		want(t, "reading it", refusal(b.GetNodeWithResponse(ctx, id, nil)), "not_found")
	})
}

func TestLifeOfARequest(t *testing.T) {
	each(t, func(t *testing.T, b *berth) {
		ctx := t.Context()
		must(b.PutConfigWithResponse(ctx, nil, client.Config{
			Profiles: &map[string]client.Quantities{"small": size("cpus=2")},
			Queues:   &[]client.QueueConfig{{Name: "root.web", Maximum: new(size("cpus=4"))}},
		}))(t)
		must(b.PutNodeWithResponse(ctx, "n1", nil, client.NodeSpec{Resources: size("cpus=8")}))(t)
		request := client.RequestSpec{ID: new("web"), Profile: new("small"), Queue: new("root.web"), Count: new(3)}
		first := b.submit(t, request)
		want(t, "the result", fmt.Sprint(first.Placed, first.Pending, " ", first.Reasons[0].Code), "2 1 queue_maximum")

		b.restart()
		want(t, "a retry", b.submit(t, request), first)
		request.Count = new(4)
		want(t, "another body", refusal(b.SubmitRequestWithResponse(ctx, nil, request)), "id_in_use")
		must(b.ReleaseTaskWithResponse(ctx, "web.0", nil))(t)
		want(t, "the state", must(b.GetRequestWithResponse(ctx, "web", &client.GetRequestParams{Wait: new("30s")}))(t).JSON200.State, client.RequestStatePlaced)
		must(b.ReleaseRequestWithResponse(ctx, "web", nil))(t)

		for _, id := range []string{"kept", "lapsed"} {
			b.submit(t, client.RequestSpec{ID: &id, Profile: new("small"), TTLSeconds: new(int32(600))})
		}
		must(b.ConfirmHoldWithResponse(ctx, "kept", nil))(t)
		b.server.Advance(11 * time.Minute)
		tasks := must(client.All[client.Task](ctx, b.ListTasks, nil))(t)
		want(t, "the tasks left", fmt.Sprint(len(tasks), " ", tasks[0].ID), "1 kept.0")
	})
}

func TestLifeOfAVolume(t *testing.T) {
	each(t, func(t *testing.T, b *berth) {
		ctx := t.Context()
		must(b.PutNodeWithResponse(ctx, "n1", nil, client.NodeSpec{Resources: size("cpus=8"), Mounts: &[]client.MountSpec{{Root: "/a", Size: client.QuantityOf("1Ti")}}}))(t)
		ask := func(id string, volume client.VolumeSpec) *client.Result {
			return b.submit(t, client.RequestSpec{ID: &id, Resources: new(size("cpus=1")), Volumes: &[]client.VolumeSpec{volume}})
		}
		disk := client.VolumeSpec{Path: new("data"), Type: new("MOUNT"), Size: new(client.QuantityOf("100Gi"))}
		volume := ask("db", disk).Tasks[0].Volumes[0]
		want(t, "deleting it in use", refusal(b.DeleteVolumeWithResponse(ctx, volume.ID, nil)), "volume_in_use")
		must(b.ReleaseRequestWithResponse(ctx, "db", nil))(t)

		b.restart()
		want(t, "the volume taken up", ask("db-again", client.VolumeSpec{ID: &volume.ID}).Tasks[0].Volumes[0], volume)
		must(b.ReleaseRequestWithResponse(ctx, "db-again", nil))(t)
		must(b.DeleteVolumeWithResponse(ctx, volume.ID, nil))(t)
		want(t, "the next tenant before the wipe", ask("next", disk).Reasons[0].Code, "no_mount_disk")
		must(b.VolumeWipedWithResponse(ctx, volume.ID, nil))(t)
		want(t, "and after it", must(b.GetRequestWithResponse(ctx, "next", &client.GetRequestParams{Wait: new("30s")}))(t).JSON200.Placed, 1)
	})
}

func TestABatchAndItsPages(t *testing.T) {
	each(t, func(t *testing.T, b *berth) {
		ctx := t.Context()
		must(b.PutNodeWithResponse(ctx, "n1", nil, client.NodeSpec{Resources: size("cpus=100")}))(t)
		results := must(b.SubmitBatchWithResponse(ctx, nil, client.RequestBatch{Requests: []client.RequestSpec{
			{ID: new("a&b"), Count: new(25), Resources: new(size("cpus=1"))}, {ID: new("bad"), Resources: new(size("cpus=-1"))}, {Resources: new(size("cpus=1"))},
		}}))(t).JSON200.Results
		want(t, "the refusal", results[1].Error.Status, http.StatusUnprocessableEntity)

		var sizes []int
		seen := map[string]bool{}
		for page, err := range client.Pages[client.Task](ctx, b.ListTasks, &client.ListTasksParams{Request: new("a&b"), Limit: new(10)}) {
			sizes = append(sizes, len(must(page, err)(t).Items))
			for _, task := range page.Items {
				seen[task.ID] = true
			}
		}
		want(t, "the pages", sizes, []int{10, 10, 5})
		want(t, "the different tasks", len(seen), 25)
	})
}

func TestEventsOutlastARestart(t *testing.T) {
	each(t, func(t *testing.T, b *berth) {
		put := func(n int) {
			must(b.PutNodeWithResponse(t.Context(), fmt.Sprint("n", n), nil, client.NodeSpec{Resources: size("cpus=1")}))(t)
		}
		put(1)
		var seen []string
		losses := 0
		for event, err := range b.Events(t.Context(), client.WatchEventsParams{After: new(int64(0)), Kind: new("node")}, func(error) { losses++ }) {
			seen = append(seen, fmt.Sprint(must(event, err)(t).Revision, " ", event.Changes[0].ID))
			if len(seen) == 1 {
				b.restart()
				put(2)
				must(b.PutConfigWithResponse(t.Context(), nil, client.Config{Policy: new(client.PolicySpread)}))(t)
				put(3)
			}
			if len(seen) == 3 {
				break
			}
		}
		want(t, "the events", seen, []string{"1 n1", "2 n2", "4 n3"})
		want(t, "the losses", losses, 1)
	})
}

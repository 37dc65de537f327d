package e2e_test

import (
	"strings"
	"testing"

	"github.com/berth/berth/client"
)

const spec = `
name: /data/store
pods:
  node:
    count: 1
    tasks:
      server: {goal: RUNNING, cmd: ./store, cpus: 1, memory: 1Gi, volume: {path: data, type: ROOT, size: 1Gi}}
`

type message = map[string]any

func offer(id string, resources ...any) client.MesosMessages {
	for name, amount := range map[string]float64{"cpus": 4, "mem": 4096, "disk": 4096} {
		resources = append(resources, message{"name": name, "type": "SCALAR", "scalar": message{"value": amount}})
	}
	return client.MesosMessages{{
		"id": message{"value": id}, "framework_id": message{"value": "f"}, "agent_id": message{"value": "agent"}, "hostname": "h", "resources": resources,
	}}
}

// kinds names each run of operations of one type.
func kinds(operations client.MesosMessages) (names []string) {
	for i, operation := range operations {
		if i == 0 || operation["type"] != operations[i-1]["type"] {
			names = append(names, operation["type"].(string))
		}
	}
	return names
}

func TestAPodOnOffers(t *testing.T) {
	each(t, func(t *testing.T, b *berth) {
		ctx := t.Context()
		service := must(b.PutServiceWithBodyWithResponse(ctx, "/data/store", nil, "application/yaml", strings.NewReader(spec)))(t).JSON201.ID
		place := func(offers client.MesosMessages) *client.Placement {
			return must(b.PlacePodWithResponse(ctx, service, "node-0", nil, client.PodAsk{Offers: &offers}))(t).JSON200
		}
		report := func(task, state string) {
			status := client.MesosMessage{"task_id": message{"value": task}, "state": state}
			want(t, state, must(b.ReportStatusWithResponse(ctx, service, nil, status))(t).JSON200.Outcome, client.StatusReceiptOutcomeRecorded)
		}
		want(t, "no offers", place(client.MesosMessages{}).Reasons[0].Code, "no_offers")
		first := place(offer("o1"))
		want(t, "the first launch", kinds(first.Operations), []string{"RESERVE", "CREATE", "LAUNCH_GROUP"})
		report(first.Tasks[0].ID, "TASK_RUNNING")

		b.restart()
		want(t, "a retry", place(offer("o1")).Operations, first.Operations)
		var held []any
		for _, reservation := range must(client.All[client.Reservation](ctx, b.ListReservations, nil))(t) {
			want(t, "a reservation's state", reservation.State, client.ReservationStateConfirmed)
			held = append(held, reservation.Resource)
		}
		report(first.Tasks[0].ID, "TASK_FAILED")
		second := place(offer("o2", held...))
		want(t, "the relaunch", kinds(second.Operations), []string{"LAUNCH_GROUP"})
		want(t, "its volumes", second.Tasks[0].Volumes, first.Tasks[0].Volumes)

		want(t, "the tasks to kill", len(must(b.DeletePodWithResponse(ctx, service, "node-0", nil))(t).JSON200.Kill), 1)
		report(second.Tasks[0].ID, "TASK_KILLED")
		cleanup := must(b.CleanupServiceWithResponse(ctx, service, nil, client.CleanupAsk{Offers: offer("o3", held...)}))(t).JSON200
		want(t, "the cleanup", kinds(cleanup.Results[0].Operations), []string{"DESTROY", "UNRESERVE"})
		must(b.CleanupServiceWithResponse(ctx, service, nil, client.CleanupAsk{Offers: offer("o4")}))(t)
		want(t, "the reservations left", len(must(client.All[client.Reservation](ctx, b.ListReservations, nil))(t)), 0)
	})
}

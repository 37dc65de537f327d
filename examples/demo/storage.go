//go:build unix

package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/berth/berth/client"
)

const database = `
name: orders-db
pods:
  replica:
    count: 3
    placement: 'hostname:UNIQUE, @zone:GROUP_BY:3'
    tasks:
      server:
        goal: RUNNING
        cmd: ./db --data data --port $PORT
        cpus: 8
        memory: 32Gi
        ports: {client: {port: 0, env-key: PORT, advertise: true}}
        volume: {path: data, type: MOUNT, size: 1Ti, profiles: [nvme]}
`

func (d *demo) deployDatabase(ctx context.Context) error {
	if _, err := d.api.PutServiceWithBodyWithResponse(ctx, "orders-db", nil, "application/yaml", strings.NewReader(database)); err != nil {
		return err
	}
	for i := range 3 {
		pod := fmt.Sprint("replica-", i)
		reply, err := d.api.PlacePodWithResponse(ctx, "orders-db", pod, nil, client.PodAsk{})
		if err != nil {
			return err
		}
		if !reply.JSON200.Placed {
			return fmt.Errorf("%s was not placed: %s", pod, reply.Body)
		}
		status := client.MesosMessage{"task_id": client.MesosMessage{"value": reply.JSON200.Tasks[0].ID}, "state": "TASK_RUNNING"}
		if _, err := d.api.ReportStatusWithResponse(ctx, "orders-db", nil, status); err != nil {
			return err
		}
	}
	return nil
}

func mount(size, profile string) *[]client.VolumeSpec {
	return &[]client.VolumeSpec{{Path: new("data"), Type: new("MOUNT"), Size: new(client.QuantityOf(size)), Profiles: &[]string{profile}}}
}

// keepVolume starts two requests with disks, and releases one, whose volume stays.
func (d *demo) keepVolume(ctx context.Context) error {
	err := d.submit(ctx,
		client.RequestSpec{ID: new("log-store"), Queue: new("data"), Count: new(4), Resources: new(size(4, 16, 0)), Volumes: mount("4Ti", "hdd")},
		client.RequestSpec{ID: new("last-migration"), Queue: new("data"), Resources: new(size(4, 16, 0)), Volumes: mount("1Ti", "nvme")})
	if err != nil {
		return err
	}
	_, err = d.api.ReleaseRequestWithResponse(ctx, "last-migration", nil)
	return err
}

const broker = `
name: legacy-queue
pods:
  broker:
    count: 1
    tasks:
      server: {goal: RUNNING, cmd: ./broker, cpus: 2, memory: 4Gi}
`

// offer has room for the broker, and a volume under its role that no pod holds.
const offer = `{"offers": [{
  "id": {"value": "offer-1"}, "framework_id": {"value": "legacy"}, "agent_id": {"value": "agent-7"}, "hostname": "mesos-7.example",
  "resources": [
    {"name": "cpus", "type": "SCALAR", "scalar": {"value": 8}},
    {"name": "mem", "type": "SCALAR", "scalar": {"value": 32768}},
    {"name": "disk", "type": "SCALAR", "scalar": {"value": 102400}},
    {"name": "disk", "type": "SCALAR", "scalar": {"value": 51200},
     "disk": {"persistence": {"id": "broker-log"}, "volume": {"container_path": "log", "mode": "RW"}},
     "reservations": [{"type": "DYNAMIC", "role": "legacy-queue-role", "principal": "legacy-queue-principal",
                       "labels": {"labels": [{"key": "resource_id", "value": "left-by-broker-1"}]}}]}]}]}`

// findOrphan runs one offer cycle of a service on Mesos.
func (d *demo) findOrphan(ctx context.Context) error {
	if _, err := d.api.PutServiceWithBodyWithResponse(ctx, "legacy-queue", nil, "application/yaml", strings.NewReader(broker)); err != nil {
		return err
	}
	_, err := d.api.RunOfferCycleWithBodyWithResponse(ctx, "legacy-queue", nil, "application/json", strings.NewReader(offer))
	return err
}

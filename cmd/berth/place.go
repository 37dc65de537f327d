package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

// requestFlags returns the request that its flags describe.
func requestFlags(cmd *cobra.Command) *client.RequestSpec {
	r := &client.RequestSpec{Resources: new(resourceFlags(cmd))}
	optional(cmd, &r.Profile, "profile", "the `name` of a size in the config, which the amounts override")
	optional(cmd, &r.Queue, "queue", "the `queue`, such as root.ml")
	optional(cmd, &r.LabelExpression, "partition", "the `partition` (default the queue's)")
	optional(cmd, &r.Node, "node", "the only `node` to place on")
	optional(cmd, &r.Policy, "policy", "the `policy`: pack or spread (default the config's)")
	refuseEmpty(cmd, "queue", "node")
	r.Priority = cmd.Flags().Int32("priority", 0, "larger goes first")
	repeated(cmd, &r.Ports, "port", "a port, as `NAME[=NUMBER]`; without a number, any free one", parsePort)
	repeated(cmd, &r.Volumes, "volume", "a volume, as `PATH:SIZE[:TYPE[:PROFILE]]`, or id=ID to take up a kept one", parseVolume)
	repeated(cmd, &r.Constraints, "constraint", "a constraint, as `FIELD:OPERATOR[:ARGUMENT]`", func(text string) (client.Constraint, error) {
		return strings.SplitN(text, ":", 3), nil
	})
	return r
}

func parsePort(text string) (port client.PortSpec, _ error) {
	name, digits, fixed := strings.Cut(text, "=")
	number, err := strconv.Atoi(digits)
	// A bare number would pass for a name, and get some other port.
	if _, numeric := strconv.Atoi(name); fixed && err != nil || !fixed && numeric == nil {
		return port, usageError("it must be NAME or NAME=NUMBER, such as http=8080")
	}
	return client.PortSpec{Name: name, Port: &number}, nil
}

func parseVolume(text string) (volume client.VolumeSpec, _ error) {
	if id, kept := strings.CutPrefix(text, "id="); kept {
		return client.VolumeSpec{ID: &id}, nil
	}
	parts := strings.Split(text, ":")
	if len(parts) < 2 {
		return volume, usageError("it must be PATH:SIZE, such as data:10Gi or data:100Gi:MOUNT")
	}
	if volume.Path, volume.Size = &parts[0], new(client.QuantityOf(parts[1])); len(parts) > 2 {
		volume.Type = new(strings.ToUpper(parts[2]))
	}
	if len(parts) > 3 {
		volume.Profiles = new(parts[3:])
	}
	return volume, nil
}

func (a *app) placeCommand() *cobra.Command {
	cmd := verb("place", "Place tasks on registered nodes", nil)
	cmd.Long = `Place tasks on registered nodes. What does not fit is queued, unless --no-wait is given.

If nothing is placed, or --wait ends with tasks still waiting, it prints the reasons and exits with 3.`
	cmd.Example = `  berth place --cpus 2 --mem 4Gi
  berth place --id train --gpus 1 --count 8 --gang --constraint 'model:LIKE:A100.*' --wait
  berth place --cpus 4 --count 3 --volume data:100Gi:MOUNT --port db --constraint @zone:UNIQUE --dry-run`
	spec := requestFlags(cmd)
	spec.Count = cmd.Flags().Int("count", 1, "how many tasks")
	spec.Gang = cmd.Flags().Bool("gang", false, "place all of the tasks or none")
	ttlFlag(cmd, &spec.TTLSeconds, "make a hold, which ends after this `duration` unless it is renewed or confirmed")
	described, dryRun := describedBy(cmd, "request", spec), dryRunFlag(cmd)
	id := cmd.Flags().String("id", "", "the request's `id`; the same command with the same id books nothing more (default a random one)")
	refuseEmpty(cmd, "id")
	noWait := cmd.Flags().Bool("no-wait", false, "drop what does not fit now")
	wait := waitFlags(cmd, "every task is placed")
	cmd.MarkFlagsMutuallyExclusive("wait", "no-wait")
	cmd.MarkFlagsMutuallyExclusive("wait", "dry-run")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return described(func(request object) error {
			if cmd.Flags().Changed("id") {
				request["id"] = encode(*id)
			} else if request["id"] == nil || request["id"].Kind() == 'n' || string(request["id"]) == `""` {
				request["id"] = encode(uuid.NewString())
			}
			if *dryRun {
				request["dry_run"] = encode(true)
			}
			if *noWait {
				request["wait"] = encode(false)
			}
			return a.place(cmd, request, wait)
		})
	}
	return cmd
}

// waiting is how a command waits for the server.
type waiting struct {
	wanted  bool
	timeout time.Duration
}

func waitFlags(cmd *cobra.Command, until string) *waiting {
	w := &waiting{}
	cmd.Flags().BoolVar(&w.wanted, "wait", false, "do not return until "+until)
	cmd.Flags().DurationVar(&w.timeout, "timeout", 0, "the longest that --wait waits (default no limit)")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("timeout") && (!w.wanted || w.timeout <= 0) {
			return usageError("--timeout must be above 0, and needs --wait")
		}
		return nil
	}
	return w
}

// until calls step, with the most that it may wait, until it is done or the time is up.
func (w *waiting) until(done func() bool, step func(most time.Duration) error) error {
	const longPoll = 30 * time.Second
	for deadline := time.Now().Add(w.timeout); w.wanted && !done(); {
		most := longPoll
		if w.timeout != 0 {
			most = min(most, time.Until(deadline))
		}
		if most <= 0 {
			break
		}
		if err := step(most); err != nil {
			return err
		}
	}
	return nil
}

// book makes a call that has an id, and is repeated while the server is away. If the outcome stays unknown it says how to learn it.
func book[T any](cmd *cobra.Command, id jsontext.Value, c call) (answer[T], error) {
	got, err := persist[T](cmd.Context(), c)
	if client.Temporary(err) && id != nil && !given(cmd, "dry-run") {
		note(cmd, "It may have been booked. To try again without booking twice, add --id %s.", id)
	}
	return got, err
}

func (a *app) place(cmd *cobra.Command, request object, wait *waiting) error {
	got, err := book[client.Result](cmd, request["id"], func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.SubmitRequestWithBody(ctx, nil, jsonType, bytes.NewReader(encode(request)))
	})
	if err != nil {
		return err
	}
	id, dryRun := got.value.ID, value(got.value.DryRun)
	if wait.wanted && got.value.Pending > 0 && !dryRun {
		note(cmd, "Waiting to place %s of the request %s, which stays queued if this command ends.", count(got.value.Pending, "task"), id)
	}
	err = wait.until(func() bool { return got.value.Pending == 0 || dryRun }, func(most time.Duration) (err error) {
		got, err = persist[client.Result](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.GetRequest(ctx, id, &client.GetRequestParams{Wait: new(most.String())})
		})
		return err
	})
	if err != nil {
		return err
	}
	noteDryRun(cmd, dryRun)
	return cmp.Or(a.print(cmd, got.text, resultRows(got.value)...), unplaced(got.value, wait.wanted))
}

// unplaced returns the no of a result that has no task, or lacks one that was waited for.
func unplaced(r client.Result, waited bool) error {
	switch {
	case len(r.Tasks) > 0 && (!waited || r.Pending == 0):
		return nil
	case value(r.DryRun):
		return noError("nothing would be placed")
	case r.Pending > 0:
		return noError(fmt.Sprintf("the request %s is queued, with %s to place", r.ID, count(r.Pending, "task")))
	case r.State == client.RequestStateDropped:
		return noError(fmt.Sprintf("the request %s is dropped, and has no tasks", r.ID))
	}
	return noError(fmt.Sprintf("the request %s is %s, and has no tasks; a new request needs another id", r.ID, r.State))
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) requestsCommand() *cobra.Command {
	var renewal client.Renewal
	renew := verb("renew REQUEST", "Start a hold's time again", show(a, func(ctx context.Context, args []string) (*http.Response, error) {
		return a.api.RenewHold(ctx, args[0], nil, renewal)
	}, resultRows))
	ttlFlag(renew, &renewal.TTLSeconds, "how long the hold lasts from now, as a `duration` (default as long as before)")
	return noun("requests", "Inspect and release requests; berth place makes them",
		listCommand(a, "list", "List live requests", listOf(a.api.ListRequests), requestColumns(), "state=waiting, placed, finished or expired", "queue"),
		verb("get REQUEST", "Show a request with its tasks, and why the rest wait", show(a, byID(a.api.GetRequest), resultRows)),
		verb("release REQUEST", "Release all of a request; its volumes are kept", a.done(byID(a.api.ReleaseRequest), "Released", "request")),
		a.amendCommand(), renew,
		verb("confirm REQUEST", "Make a hold last", show(a, byID(a.api.ConfirmHold), resultRows)))
}

func (a *app) amendCommand() *cobra.Command {
	var change client.Amendment
	cmd := verb("amend REQUEST", "Change what a request still waits for; it keeps its age", nil)
	cmd.Example = "  berth requests amend train --count 4\n  berth requests amend train --pending 0"
	resources := resourceFlags(cmd)
	count := cmd.Flags().Int("count", 0, "how many tasks in all, counting those that were placed")
	pending := cmd.Flags().Int("pending", 0, "how many more tasks; 0 ends the wait")
	priority := cmd.Flags().Int32("priority", 0, "larger goes first")
	cmd.MarkFlagsOneRequired("count", "pending", "priority", "cpus", "mem", "disk", "gpus", "resource")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		change.Count, change.Pending, change.Priority = ifGiven(cmd, "count", count), ifGiven(cmd, "pending", pending), ifGiven(cmd, "priority", priority)
		if len(resources) > 0 {
			// The API replaces a size whole, but a flag for one amount must not clear the others.
			now, err := fetch[struct {
				Resources client.Quantities `json:"resources"`
			}](cmd.Context(), byID(a.api.GetRequest), args...)
			if err != nil {
				return err
			}
			change.Resources = &client.Quantities{}
			maps.Copy(*change.Resources, now.value.Resources)
			maps.Copy(*change.Resources, resources)
		}
		return show(a, func(ctx context.Context, args []string) (*http.Response, error) {
			return a.api.AmendRequest(ctx, args[0], nil, change)
		}, resultRows)(cmd, args)
	}
	return cmd
}

// ifGiven returns a flag's value, or nil if the command line lacks the flag.
func ifGiven[T any](cmd *cobra.Command, name string, value *T) *T {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return value
}

func ttlFlag(cmd *cobra.Command, seconds **int32, usage string) {
	cmd.Flags().Var(parsed(func(text string) error {
		ttl, err := time.ParseDuration(text)
		if err != nil || ttl <= 0 || ttl%time.Second != 0 || ttl/time.Second > math.MaxInt32 {
			return usageError("it must be a duration in whole seconds, such as 90s or 2h")
		}
		*seconds = new(int32(ttl / time.Second))
		return nil
	}), "ttl", usage)
}

func requestColumns() columns[client.Request] {
	return columns[client.Request]{"ID STATE QUEUE PARTITION PRIORITY PLACED PENDING EXPIRES RESOURCES", func(r client.Request) []string {
		members := each(value(r.Members), func(m client.Member) string { return fmt.Sprintf("%dx%s(%s)", m.Count, m.Name, amounts(m.Resources)) })
		return []string{
			r.ID, string(r.State), r.Queue, value(r.Partition), strconv.Itoa(int(value(r.Priority))), strconv.Itoa(r.Placed), strconv.Itoa(r.Pending),
			moment(r.ExpiresAt), cmp.Or(strings.Join(members, "+"), amounts(r.Resources)),
		}
	}}
}

func resultRows(r client.Result) [][]string {
	request := client.Request{
		ID: r.ID, State: r.State, Queue: r.Queue, Partition: r.Partition, Priority: r.Priority, Placed: r.Placed, Pending: r.Pending,
		ExpiresAt: r.ExpiresAt, Members: r.Members, Resources: r.Resources,
	}
	victims := columns[client.Task]{"VICTIM NODE DEADLINE", func(t client.Task) []string {
		return []string{t.ID, t.Node, moment(new(value(t.Victim).Deadline))}
	}}
	return slices.Concat(requestColumns().table(request), taskColumns().section(r.Tasks),
		refusalRows(r.Reasons, r.Verdict, r.Nearest), victims.section(value(r.Victims)))
}

// refusalRows says why work was not placed.
func refusalRows(reasons []client.Reason, verdict *client.Verdict, nearest *client.Nearest) [][]string {
	rows := columns[client.Reason]{"REASON NODES MESSAGE", func(r client.Reason) []string {
		return []string{r.Code, strconv.Itoa(r.Nodes), r.Message}
	}}.section(reasons)
	if nearest != nil {
		lacks := cmp.Or(when(len(nearest.Shortfall) > 0, "which lacks "+amounts(nearest.Shortfall)), "which is ruled out: "+commas(nearest.Codes))
		rows = append(rows, say("The nearest node is %s, %s.", nearest.Node, lacks)...)
	}
	if value(verdict) == client.VerdictNeverFits {
		rows = append(rows, say("It would not fit even on empty nodes.")...)
	}
	return rows
}

func (a *app) tasksCommand() *cobra.Command {
	list := listCommand(a, "list", "List live tasks", listOf(a.api.ListTasks), taskColumns(), "node", "request", "service")
	list.Flags().Bool("victims", false, "only those that should be stopped to make room")
	list.Flags().Bool("ended", false, "also a service's tasks that have ended")
	return noun("tasks", "Inspect and release tasks", list,
		verb("get TASK", "Show a task", show(a, byID(a.api.GetTask), describeTask)),
		verb("release TASK", "Release one task, which is not placed again", a.done(byID(a.api.ReleaseTask), "Released", "task")))
}

func taskColumns() columns[client.Task] {
	return columns[client.Task]{"TASK STATE NODE RESOURCES GPUS PORTS VOLUMES", func(t client.Task) []string {
		volumes := each(t.Volumes, func(v client.TaskVolume) string { return v.Path + "=" + mebibytes(v.Size) })
		// These ask something of the task's owner.
		marks := when(t.Victim != nil, ",victim") + when(t.ReplacedBy != nil, ",replaced") + when(value(t.Unwanted), ",unwanted")
		return []string{t.ID, t.State + marks, t.Node, amounts(t.Resources), commas(t.Devices), pairs(t.Ports, verbatim), commas(volumes)}
	}}
}

func describeTask(t client.Task) [][]string {
	victim := value(t.Victim)
	volumes := columns[client.TaskVolume]{"VOLUME PATH TYPE SIZE ROOT", func(v client.TaskVolume) []string {
		return []string{v.ID, v.Path, v.Type, mebibytes(v.Size), value(v.Root)}
	}}
	return slices.Concat(taskColumns().fields(t),
		fields("NAME", value(t.Name), "REQUEST", value(t.Request), "QUEUE", value(t.Queue), "PARTITION", value(t.Partition),
			"SERVICE", value(t.Service), "POD", value(t.Pod), "TAGS", commas(value(t.Tags)), "MESSAGE", value(t.Message),
			"REPLACES", value(t.Replaces), "REPLACED-BY", value(t.ReplacedBy), "VICTIM", when(t.Victim != nil, "for "+victim.For+" by "+moment(&victim.Deadline))),
		volumes.section(t.Volumes))
}

func (a *app) volumesCommand() *cobra.Command {
	return noun("volumes", "Inspect and delete volumes",
		listCommand(a, "list", "List volumes", listOf(a.api.ListVolumes), volumeColumns(), "node", "request", "service", "state=attached, kept, releasing, intended, confirmed or orphan"),
		verb("get VOLUME", "Show a volume", show(a, byID(a.api.GetVolume), volumeColumns().fields)),
		a.destructive("gives up the data of the volume %s",
			verb("delete VOLUME", "Mark a volume to be erased; its space is free once it is reported wiped", show(a, byID(a.api.DeleteVolume), volumeColumns().fields))),
		verb("wiped VOLUME", "Report that a deleted volume's data is erased, which frees its space", a.done(byID(a.api.VolumeWiped), "Freed", "volume")))
}

func volumeColumns() columns[client.Volume] {
	return columns[client.Volume]{"VOLUME STATE NODE PATH TYPE SIZE ROOT OWNER", func(v client.Volume) []string {
		owner := cmp.Or(value(v.Request), value(v.Service)+when(v.Pod != nil, "/"+value(v.Pod)))
		return []string{v.ID, string(v.State), v.Node, v.Path, v.Type, mebibytes(v.Size), value(v.Root), owner}
	}}
}

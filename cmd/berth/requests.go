package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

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
		verb("release REQUEST...", "Release whole requests; their volumes are kept", inTurn(a.done(byID(a.api.ReleaseRequest), "Released", "request"))),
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

package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) drainsCommand() *cobra.Command {
	var params client.CancelDrainParams
	cancel := verb("cancel DRAIN", "Stop a drain; moves that have started go on", show(a, func(ctx context.Context, args []string) (*http.Response, error) {
		return a.api.CancelDrain(ctx, args[0], &params)
	}, drainRows))
	params.Uncordon = cancel.Flags().Bool("uncordon", false, "also let its nodes take work again")
	get := verb("get DRAIN", "Show a drain, with all that is still on its nodes", nil)
	wait := waitFlags(get, "the drain has ended")
	get.RunE = func(cmd *cobra.Command, args []string) error {
		got, err := fetch[client.Drain](cmd.Context(), byID(a.api.GetDrain), args...)
		if err != nil {
			return err
		}
		return a.followDrain(cmd, got, wait)
	}
	view := columns[client.DrainSummary]{"DRAIN STATE STARTED TOTAL NODES", func(d client.DrainSummary) []string {
		return []string{d.ID, string(d.State), moment(&d.StartedAt), strconv.Itoa(d.Total), few(d.Nodes, ",")}
	}}
	return noun("drains", "Follow and cancel drains; berth nodes drain starts them",
		listCommand(a, "list", "List drains", listOf(a.api.ListDrains), view, "state=draining, drained or cancelled"), get, cancel)
}

// selection is the nodes that match all that is given.
type selection struct{ zone, rack, region *string }

func selectionFlags(cmd *cobra.Command) *selection {
	s := &selection{}
	optional(cmd, &s.zone, "zone", "the nodes of this `zone`")
	optional(cmd, &s.rack, "rack", "the nodes of this `rack`")
	optional(cmd, &s.region, "region", "the nodes of this `region`")
	refuseEmpty(cmd, "zone", "rack", "region")
	return s
}

// named is nil for no nodes, since an empty list would be a selection.
func named(nodes []string) *[]string {
	if len(nodes) == 0 {
		return nil
	}
	return &nodes
}

// drainFlags returns a function that makes a drain of its flags and some nodes.
func drainFlags(cmd *cobra.Command) func(nodes []string) client.DrainSpec {
	s := selectionFlags(cmd)
	parallel := cmd.Flags().Int("parallel", 1, "how many tasks of one request, or pods of one type, may move at once")
	return func(nodes []string) client.DrainSpec {
		return client.DrainSpec{Nodes: named(nodes), Zone: s.zone, Rack: s.rack, Region: s.region, Parallel: parallel}
	}
}

func (a *app) drainCommand() *cobra.Command {
	cmd := verb("drain [NODE...]", "Cordon nodes, and reserve a replacement elsewhere for each task", nil)
	cmd.Long = cmd.Short + `.

Berth stops nothing. Start each replacement, then release the task that it replaces; the drain ends with the last.`
	cmd.Example = "  berth nodes drain n1 n2 --dry-run\n  berth nodes drain --zone a --wait --timeout 1h"
	drain, dryRun, wait := drainFlags(cmd), dryRunFlag(cmd), waitFlags(cmd, "the nodes are empty")
	id := cmd.Flags().String("id", "", "the drain's `id` (default a random one)")
	refuseEmpty(cmd, "id")
	cmd.MarkFlagsMutuallyExclusive("wait", "dry-run")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec := drain(args)
		if *dryRun {
			return a.previewDrain(cmd, spec)
		}
		spec.ID = new(cmp.Or(*id, uuid.NewString()))
		got, err := book[client.Drain](cmd, encode(spec.ID), func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.StartDrain(ctx, nil, spec)
		})
		if err != nil {
			return err
		}
		return a.followDrain(cmd, got, wait)
	}
	return cmd
}

// followDrain prints a drain, after waiting for its end if that is wanted.
func (a *app) followDrain(cmd *cobra.Command, got answer[client.Drain], wait *waiting) error {
	if wait.wanted && got.value.State == client.DrainStateDraining {
		note(cmd, "Waiting for the drain %s, which goes on if this command ends. berth drains get shows what is left.", got.value.ID)
		if err := a.awaitDrain(cmd, &got, wait); err != nil {
			return err
		}
	}
	d := got.value
	return cmp.Or(a.print(cmd, got.text, drainRows(d)...),
		unless(!wait.wanted || d.State == client.DrainStateDrained, "the drain %s is %s", d.ID, d.State))
}

func (a *app) awaitDrain(cmd *cobra.Command, got *answer[client.Drain], wait *waiting) error {
	const every = 500 * time.Millisecond
	id, total := got.value.ID, got.value.Total
	bar := progress(cmd, "Draining", int64(total))
	defer bar.Close()
	return wait.until(func() bool { return got.value.State != client.DrainStateDraining }, func(most time.Duration) (err error) {
		_ = bar.Set(max(total-got.value.Remaining, 0)) // a bar that cannot be drawn stops nothing
		select {
		case <-cmd.Context().Done():
		case <-time.After(min(most, every)):
		}
		*got, err = persist[client.Drain](cmd.Context(), byID(a.api.GetDrain), id)
		return err
	})
}

func drainRows(d client.Drain) [][]string {
	return slices.Concat(fields("DRAIN", d.ID, "STATE", string(d.State), "NODES", few(d.Nodes, ","), "STARTED", moment(&d.StartedAt),
		"REMAINING", fmt.Sprintf("%d of %d", d.Remaining, d.Total), "MOVES", moveCounts(d.Counts), "VOLUMES", when(d.Volumes > 0, strconv.Itoa(d.Volumes))),
		moveRows(d.Moves, d.Counts))
}

func moveCounts(c client.MoveCounts) string {
	counts := map[string]int{"moving": c.Moving, "queued": c.Queued, "blocked": c.Blocked, "tied": c.Tied, "stays": c.Stays}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return pairs(counts, verbatim)
}

func moveRows(moves []client.Move, c client.MoveCounts) [][]string {
	rows := columns[client.Move]{"WORK NODE STATE TO REPLACEMENT RESOURCES WHY", func(m client.Move) []string {
		why := cmp.Or(messages(value(m.Reasons)), when(len(value(m.Volumes)) > 0, "has the volumes "+commas(value(m.Volumes))))
		return []string{cmp.Or(when(m.Pod != nil, value(m.Service)+"/"+value(m.Pod)), value(m.Task)), m.Node, string(m.State), value(m.To), value(m.Replacement), amounts(m.Resources), why}
	}}.section(moves)
	if more := c.Moving + c.Queued + c.Blocked + c.Tied + c.Stays - len(moves); more > 0 {
		rows = append(rows, say("And %d more.", more)...)
	}
	return rows
}

package main

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) whatIfCommand() *cobra.Command {
	drain := verb("drain [NODE...]", "Can these nodes be drained, and what moves where?", nil)
	spec := drainFlags(drain)
	drain.RunE = func(cmd *cobra.Command, args []string) error { return a.previewDrain(cmd, spec(args)) }
	return noun("what-if", "Ask the real placer, and change nothing; an answer of no exits with 3", a.fitCommand(), drain, a.lossCommand(), a.growthCommand())
}

// finding is the answer to a question, for people.
type finding struct {
	rows      [][]string
	truncated bool
	no        error
}

func ask[T any](a *app, cmd *cobra.Command, c call, read func(T) finding) error {
	got, err := fetch[T](cmd.Context(), c, cmd.Flags().Args()...)
	if err != nil {
		return err
	}
	found := read(got.value)
	if found.truncated {
		note(cmd, "A limit on the work was reached, so the answer is only a part or a bound.")
	}
	return cmp.Or(a.print(cmd, got.text, found.rows...), found.no)
}

func messages(reasons []client.Reason) string {
	return strings.Join(each(reasons, func(r client.Reason) string { return r.Message }), "; ")
}

func (a *app) fitCommand() *cobra.Command {
	cmd := verb("fit", "How many more tasks of this shape fit?", nil)
	cmd.Example = "  berth what-if fit --cpus 4 --mem 16Gi --gpus 1"
	spec := requestFlags(cmd)
	gang := cmd.Flags().Int("gang", 0, "count whole gangs of this many `tasks`")
	described := describedBy(cmd, "request", spec)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("gang") {
			spec.Gang, spec.Count = new(true), gang
		}
		return described(func(request object) error {
			return ask(a, cmd, func(ctx context.Context, _ []string) (*http.Response, error) {
				return a.api.WhatIfFitWithBody(ctx, nil, jsonType, bytes.NewReader(encode(request)))
			}, readFit)
		})
	}
	return cmd
}

func readFit(fit client.Fit) finding {
	what := when(fit.Tasks != fit.Fits, count(fit.Fits, "gang")+", or ") + count(fit.Tasks, "task")
	nodes := each(fit.Nodes, func(n client.FitNode) string { return n.Node + "=" + strconv.Itoa(n.Tasks) })
	return finding{slices.Concat(fields("FITS", when(fit.Truncated, "at least ")+what, "EACH", amounts(fit.Resources), "NODES", few(nodes, ",")),
		refusalRows(fit.Reasons, fit.Verdict, fit.Nearest)), fit.Truncated, unless(fit.Fits > 0, "none fits")}
}

func (a *app) previewDrain(cmd *cobra.Command, spec client.DrainSpec) error {
	return ask(a, cmd, func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.WhatIfDrain(ctx, nil, spec)
	},
		func(p client.DrainPreview) finding {
			rows := fields("DRAINABLE", yesOrNo(p.Drainable), "NODES", few(p.Nodes, ","), "MOVES", moveCounts(p.Counts), "VOLUMES", when(p.Volumes > 0, strconv.Itoa(p.Volumes)))
			return finding{append(rows, moveRows(p.Moves, p.Counts)...), p.Truncated, unless(p.Drainable, "not all of the work would move")}
		})
}

func (a *app) lossCommand() *cobra.Command {
	cmd := verb("loss [NODE...]", "Would the work on these nodes fit on the rest? With none named, each zone is lost in turn", nil)
	s := selectionFlags(cmd)
	var group *string
	optional(cmd, &group, "each", "lose one `group` at a time: zone, rack, region or node")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return ask(a, cmd, func(ctx context.Context, args []string) (*http.Response, error) {
			return a.api.WhatIfLoss(ctx, nil, client.LossSpec{Nodes: named(args), Zone: s.zone, Rack: s.rack, Region: s.region, Each: group})
		}, readLoss)
	}
	return cmd
}

func readLoss(report client.LossReport) finding {
	rows := columns[client.LossScenario]{"LOST SURVIVES NODES VOLUMES MOVES", func(s client.LossScenario) []string {
		return []string{s.Name, yesOrNo(s.Survives), strconv.Itoa(s.Nodes), strconv.Itoa(s.Volumes), moveCounts(s.Counts)}
	}}.table(report.Scenarios...)
	// One scenario is shown whole. Of several, only the first that fails.
	if i := slices.IndexFunc(report.Scenarios, func(s client.LossScenario) bool { return !s.Survives || len(report.Scenarios) == 1 }); i >= 0 {
		rows = append(rows, moveRows(report.Scenarios[i].Moves, report.Scenarios[i].Counts)...)
	}
	return finding{rows, report.Truncated, unless(report.Survives, "not all of the lost work is known to fit on the rest")}
}

func (a *app) growthCommand() *cobra.Command {
	cmd := verb("growth", "How many nodes of this kind would clear the queue?", nil)
	cmd.Example = "  berth what-if growth --cpus 64 --mem 512Gi --gpus 8 --attribute model=A100"
	node := describedBy(cmd, "node", nodeFlags(cmd))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return node(func(document object) error {
			return ask(a, cmd, func(ctx context.Context, _ []string) (*http.Response, error) {
				return a.api.WhatIfGrowthWithBody(ctx, nil, jsonType, bytes.NewReader(encode(document)))
			}, readGrowth)
		})
	}
	return cmd
}

func readGrowth(g client.Growth) finding {
	unplaced := columns[client.UnplacedRequest]{"REQUEST PENDING WHY", func(r client.UnplacedRequest) []string {
		return []string{r.Request, strconv.Itoa(r.Pending), messages(r.Reasons)}
	}}
	rows := say("%s would place %d of %s.", count(g.Nodes, "such node"), g.Placed, count(g.Pending, "waiting task"))
	return finding{append(rows, unplaced.section(g.Unplaced)...), g.Truncated, unless(g.Clears, "some work would go on waiting")}
}

func (a *app) explainCommand() *cobra.Command {
	remedies := columns[client.Remedy]{"REMEDY PLACES CHANGE", func(r client.Remedy) []string { return []string{r.Kind, strconv.Itoa(r.Places), r.Message} }}
	return verb("explain REQUEST", "Say why a request waits, and which single changes would place it", func(cmd *cobra.Command, _ []string) error {
		return ask(a, cmd, byID(a.api.ExplainRequest), func(e client.Explanation) finding {
			rows := slices.Concat(fields("REQUEST", e.ID, "STATE", string(e.State), "PENDING", strconv.Itoa(e.Pending), "CAUSE", value(e.Cause)),
				refusalRows(e.Reasons, e.Verdict, e.Nearest), remedies.section(e.Remedies))
			if e.Pending > 0 && len(e.Remedies) == 0 {
				rows = append(rows, say("No single change that was tried would place it.")...)
			}
			return finding{rows: rows, truncated: e.Truncated}
		})
	})
}

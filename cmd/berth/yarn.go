package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) yarnCommand() *cobra.Command {
	const xml = "application/xml"
	return noun("yarn", "Import YARN's files; resource-types comes first, since the others name its types",
		yarnImport(a, "resource-types FILE", "Import resource-types.xml", xml, a.api.ImportYarnResourceTypesWithBody),
		yarnImport(a, "resource-profiles FILE", "Import resource-profiles.json", jsonType, a.api.ImportYarnResourceProfilesWithBody),
		yarnImport(a, "node-labels FILE", "Import a list such as spot(exclusive=false),gpu", "text/plain", a.api.ImportYarnNodeLabelsWithBody),
		yarnImport(a, "capacity-scheduler FILE", "Import the queues of capacity-scheduler.xml", xml, a.api.ImportYarnCapacitySchedulerWithBody),
		yarnImport(a, "nodes FILE", "Import the answer to /ws/v1/cluster/nodes", jsonType, a.api.ImportYarnNodesWithBody),
		yarnImport(a, "node-resources NODE FILE", "Import one node's node-resources.xml", xml, a.api.ImportYarnNodeResourcesWithBody))
}

func yarnImport[P any](a *app, use, short, media string,
	method func(context.Context, *P, string, io.Reader, ...client.RequestEditorFn) (*http.Response, error),
) *cobra.Command {
	cmd := verb(use, short, nil)
	dryRun := dryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path, query := args[len(args)-1], []client.RequestEditorFn{client.Query("dry_run", strconv.FormatBool(*dryRun))}
		if len(args) > 1 {
			query = append(query, client.Query("node", args[0]))
		}
		data, err := readBytes(cmd, path)
		if err != nil {
			return err
		}
		got, err := fetch[client.YarnImportReport](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
			return method(ctx, nil, media, bytes.NewReader(data), query...)
		})
		if err != nil {
			return within(inputName(path), err)
		}
		for _, key := range got.value.Ignored {
			note(cmd, "Ignored: %s", key)
		}
		noteDryRun(cmd, *dryRun)
		return a.print(cmd, got.text, yarnRows(got.value)...)
	}
	return cmd
}

func yarnRows(report client.YarnImportReport) [][]string {
	profiles := value(report.Profiles)
	return slices.Concat([][]string{{"KIND", "NAME", "DETAIL"}},
		each(value(report.Types), func(t client.YarnType) []string { return []string{"type", t.Name, t.Units} }),
		each(slices.Sorted(maps.Keys(profiles)), func(name string) []string { return []string{"profile", name, pairs(profiles[name], verbatim)} }),
		each(value(report.Labels), func(l client.YarnLabel) []string { return []string{"label", l.Name, when(l.Exclusive, "exclusive")} }),
		each(value(report.Queues), func(q client.YarnQueue) []string { return []string{"queue", q.Name, q.State} }),
		each(value(report.Nodes), func(n client.YarnNode) []string {
			return []string{"node", n.ID, n.State + " " + pairs(n.Resources, verbatim)}
		}))
}

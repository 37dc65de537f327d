package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/format/nodelist"
)

func (a *app) importNodesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "nodes FILE", Short: "Register the nodes of a CSV file or of a Mesos, YARN or Kubernetes dump, all or none",
		Example: `  berth import nodes fleet.csv --dry-run
  kubectl get nodes -o json | berth import nodes -
  berth import nodes --id n1 --resources 'cpus:4;mem:8192;ports:[31000-32000]' --attributes 'rack:a'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if flagged := cmd.Flags().Changed("resources"); flagged && len(args) > 0 || !flagged && len(args) != 1 {
				return errors.New("give one FILE, or else --id and --resources")
			}
			return nil
		},
	}
	options, dryRun := nodeListFlags(cmd), dryRunFlag(cmd)
	id := cmd.Flags().String("id", "", "in place of a file, the `id` of one node")
	resources := cmd.Flags().String("resources", "", "its resources, as the `text` or JSON that a Mesos agent takes")
	attributes := cmd.Flags().String("attributes", "", "its attributes, as the `text` that a Mesos agent takes")
	cmd.MarkFlagsRequiredTogether("id", "resources")
	cmd.MarkFlagsMutuallyExclusive("from", "resources")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			list, err := nodelist.ReadFlags(*id, *resources, *attributes, options.Roles)
			if err != nil {
				return unfit(err)
			}
			return a.importNodes(cmd, list, *dryRun)
		}
		if cmd.Flags().Changed("attributes") {
			return usageError("--attributes goes with --id and --resources, not with a file")
		}
		list, text, err := readNodeList(cmd, args[0], options)
		if err != nil {
			return err
		}
		if list.Format == nodelist.YARN {
			return within(inputName(args[0]), a.importYarnNodes(cmd, list, text, *dryRun))
		}
		return within(inputName(args[0]), a.importNodes(cmd, list, *dryRun))
	}
	return cmd
}

func nodeListFlags(cmd *cobra.Command) *nodelist.Options {
	var options nodelist.Options
	cmd.Flags().Var(&options.Format, "from", "the format of the node list: csv, mesos, yarn, kubernetes or berth (default told from its content)")
	cmd.Flags().Var(&options.Decimal, "decimal", "the mark before a fraction in CSV, where a number such as 1,024 leaves it open: point or comma")
	cmd.Flags().StringSliceVar(&options.Roles, "roles", nil, "the Mesos `roles` whose reservations count as capacity")
	return &options
}

func readNodeList(cmd *cobra.Command, path string, options *nodelist.Options) (*nodelist.List, []byte, error) {
	text, err := readText(cmd, path)
	if err != nil {
		return nil, nil, err
	}
	list, err := nodelist.Read(text, *options)
	return list, text, within(inputName(path), unfit(err))
}

func (a *app) importNodes(cmd *cobra.Command, list *nodelist.List, dryRun bool) error {
	nodes, err := list.Check()
	if err != nil {
		return unfit(err)
	}
	if dryRun {
		notes(cmd, list.Notes())
		noteDryRun(cmd, true)
		return a.print(cmd, object{"nodes": encode(list.Nodes)}, importedColumns().table(nodes...)...)
	}
	if err := a.keepStates(cmd.Context(), list); err != nil {
		return err
	}
	got, err := a.putNodes(cmd.Context(), encode(list.Nodes))
	if err != nil {
		return err
	}
	notes(cmd, list.Notes())
	return a.print(cmd, got.text, say("Imported %s: %s.", count(len(nodes), "node"), nodesDetail(got.value))...)
}

// keepStates stops a list that gives no states from putting nodes back in service.
func (a *app) keepStates(ctx context.Context, list *nodelist.List) error {
	closed := map[string]string{}
	for _, state := range []string{"cordoned", "down"} {
		for page, err := range client.Pages[client.Node](ctx, a.api.ListNodes, nil, client.Query("state", state)) {
			if err != nil {
				return err
			}
			for _, n := range page.Items {
				closed[n.ID] = state
			}
		}
	}
	list.KeepStates(closed)
	return nil
}

func importedColumns() columns[*nodelist.Node] {
	return columns[*nodelist.Node]{"ID STATE ZONE RACK PARTITION RESOURCES PORTS MOUNTS ATTRIBUTES", func(n *nodelist.Node) []string {
		const thousandths = 1000
		var resources, mounts, attributes []string
		for _, r := range n.Resources {
			resources = append(resources, r.Name+"="+amount(r.Name, float64(r.Amount)/thousandths))
		}
		for _, m := range n.Mounts {
			mounts = append(mounts, strings.TrimSuffix(fmt.Sprint(m.Root, ":", mebibytes(float64(m.Size)/thousandths), ":", m.Profile), ":"))
		}
		for _, attribute := range n.Location.Attributes {
			attributes = append(attributes, attribute.Name+"="+attribute.Value)
		}
		return []string{n.ID, string(n.State), n.Location.Zone, n.Location.Rack, n.Partition, commas(resources), n.Ports.String(), commas(mounts), commas(attributes)}
	}}
}

// importYarnNodes leaves the reading to the server, which knows the cluster's resource types.
func (a *app) importYarnNodes(cmd *cobra.Command, list *nodelist.List, text []byte, dryRun bool) error {
	got, err := persist[client.YarnImportReport](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.ImportYarnNodesWithBody(ctx, nil, jsonType, bytes.NewReader(text), client.Query("dry_run", strconv.FormatBool(dryRun)))
	})
	if err != nil {
		return err
	}
	notes(cmd, list.Notes())
	if noteDryRun(cmd, dryRun); dryRun {
		return a.print(cmd, got.text, yarnRows(got.value)...)
	}
	return a.print(cmd, got.text, say("Imported %s.", count(len(value(got.value.Nodes)), "node"))...)
}

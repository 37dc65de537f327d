package main

import (
	"bytes"
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v4"

	"github.com/berth/berth/client"
)

func (a *app) clustersCommand() *cobra.Command {
	view := columns[client.ClusterSummary]{"CLUSTER", func(c client.ClusterSummary) []string { return []string{c.Name} }}
	return noun("clusters", "List clusters; the first change to one creates it",
		listCommand(a, "list", "List the clusters that the token may use", listOf(a.api.ListClusters), view))
}

func (a *app) configCommand() *cobra.Command {
	return noun("config", "Read and replace resource types, profiles, partitions and queues",
		verb("get", "Print the config, as YAML that put takes back", func(cmd *cobra.Command, _ []string) error { return a.printConfig(cmd, a.getConfig) }),
		verb("put FILE", "Replace the whole config with a YAML or JSON file, or with - standard input", func(cmd *cobra.Command, args []string) error {
			return withJSON(cmd, args[0], func(config jsontext.Value) error { return a.printConfig(cmd, a.putConfig(config)) })
		}))
}

func (a *app) getConfig(ctx context.Context, _ []string) (*http.Response, error) {
	return a.api.GetConfig(ctx, nil)
}

func (a *app) putConfig(config jsontext.Value) call {
	return func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.PutConfigWithBody(ctx, nil, jsonType, bytes.NewReader(config))
	}
}

func (a *app) printConfig(cmd *cobra.Command, c call) error {
	got, err := fetch[client.Config](cmd.Context(), c)
	if err != nil {
		return err
	}
	if a.json() {
		return a.print(cmd, got.text)
	}
	// A tree of nodes keeps the order of keys and the digits of numbers.
	var tree yaml.Node
	if err := yaml.Load(plainJSON(got.text), &tree); err != nil {
		return err
	}
	unstyle(&tree)
	text, err := yaml.Dump(&tree)
	if err != nil {
		return err
	}
	return writeDocument(cmd.OutOrStdout(), text)
}

// unstyle drops JSON's braces and quotes. The library quotes again what needs it.
func unstyle(node *yaml.Node) {
	node.Style = 0
	for _, child := range node.Content {
		unstyle(child)
	}
}

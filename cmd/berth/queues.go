package main

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) queuesCommand() *cobra.Command {
	var params client.ListQueuesParams
	list := verb("list", "List the queues in one partition, with their use and quotas", show(a, func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.ListQueues(ctx, &params)
	}, func(list client.QueueList) [][]string {
		others := slices.DeleteFunc(list.Partitions, func(name string) bool { return name == "" || name == list.Partition })
		rows := queueColumns().table(list.Queues...)
		if len(others) > 0 {
			rows = append(rows, say("Other partitions, for --partition: %s", commas(others))...)
		}
		return rows
	}))
	list.Aliases = []string{"ls"}
	optional(list, &params.Partition, "partition", "the `partition` (default the one without a name)")
	return noun("queues", "Inspect queues; the config defines them", list)
}

func queueColumns() columns[client.Queue] {
	return columns[client.Queue]{"QUEUE WEIGHT TASKS WAITING SHARE USED GUARANTEED MAXIMUM", func(q client.Queue) []string {
		return []string{
			q.Name + when(q.Stopped, "(stopped)"), decimal(q.Weight), strconv.Itoa(q.Tasks), strconv.Itoa(q.Waiting), percent(q.Share),
			amounts(q.Used), amounts(q.Guaranteed), amounts(q.Maximum),
		}
	}}
}

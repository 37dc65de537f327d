package main

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

// source is where the names of one kind of thing come from.
type source struct {
	list lister
	// ordered says that the list's cursor is the id, so that a prefix can be sought in a list of any length.
	ordered bool
}

// sources are named as they are in a command's usage line.
func (a *app) sources() map[string]source {
	return map[string]source{
		"NODE": {listOf(a.api.ListNodes), true}, "REQUEST": {listOf(a.api.ListRequests), true},
		"TASK": {list: listOf(a.api.ListTasks)}, "VOLUME": {list: listOf(a.api.ListVolumes)},
		"SERVICE": {list: listOf(a.api.ListServices)}, "DRAIN": {list: listOf(a.api.ListDrains)}, "KEY": {list: a.listProperties},
		"POD": {list: func(ctx context.Context, args *[]string, editors ...client.RequestEditorFn) (*http.Response, error) {
			return a.api.ListServicePods(ctx, (*args)[0], nil, editors...)
		}},
		"ORPHAN": {list: func(ctx context.Context, args *[]string, editors ...client.RequestEditorFn) (*http.Response, error) {
			return a.api.ListServiceReservations(ctx, (*args)[0], nil, append(editors, client.Query("state", "orphan"))...)
		}},
	}
}

// addCompletions makes the arguments and flags of every command complete from the server.
func (a *app) addCompletions(root *cobra.Command) {
	sources := a.sources()
	completeBeneath(root, sources, map[string]cobra.CompletionFunc{
		"node": sources["NODE"].complete, "request": sources["REQUEST"].complete, "service": sources["SERVICE"].complete,
		"partition": a.completeFromQueues(func(list client.QueueList) []string { return list.Partitions }),
		"queue": a.completeFromQueues(func(list client.QueueList) []string {
			return each(list.Queues, func(q client.Queue) string { return when(q.Leaf, q.Name) })
		}),
	})
	cobra.CheckErr(root.RegisterFlagCompletionFunc("cluster", source{list: listOf(a.api.ListClusters)}.complete))
	cobra.CheckErr(root.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"table", "json"}, cobra.ShellCompDirectiveNoFileComp)))
}

func completeBeneath(cmd *cobra.Command, sources map[string]source, flags map[string]cobra.CompletionFunc) {
	for _, child := range cmd.Commands() {
		completeBeneath(child, sources, flags)
	}
	for name, complete := range flags {
		if cmd.Flags().Lookup(name) != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
		}
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		name := argumentName(cmd.Use, len(args))
		if from, known := sources[name]; known {
			return from.complete(cmd, args, prefix)
		}
		if name == "" {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}

// A shell waits for its completions, so they are few and soon.
const (
	mostCompletions = 1000
	completionTime  = 2 * time.Second
)

func (s source) complete(cmd *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
	defer cancel()
	var seek []client.RequestEditorFn
	if last, size := utf8.DecodeLastRuneInString(prefix); s.ordered && size > 0 {
		seek = append(seek, client.Query("after", prefix[:len(prefix)-size]+string([]rune{last - 1, utf8.MaxRune})))
	}
	type named struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		Key  string `json:"key"`
	}
	for item, err := range client.Items[named](ctx, s.list, &args, seek...) {
		name := cmp.Or(item.ID, item.Name, item.Key)
		matches := strings.HasPrefix(name, prefix)
		if err != nil || len(names) == mostCompletions || s.ordered && !matches && name > prefix {
			break
		}
		if matches && plain(name) == name {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeFromQueues completes from the answer that names both queues and partitions.
func (a *app) completeFromQueues(names func(client.QueueList) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) (found []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
		defer cancel()
		if reply, err := a.api.ListQueuesWithResponse(ctx, nil); err == nil {
			for _, name := range names(value(reply.JSON200)) {
				if name != "" && strings.HasPrefix(name, prefix) && plain(name) == name {
					found = append(found, name)
				}
			}
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

package main

import (
	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) watchCommand() *cobra.Command {
	var params client.WatchEventsParams
	cmd := verb("watch", "Follow a cluster's changes, one line for each event", nil)
	cmd.Long = `Follow a cluster's changes, one line for each event. With -o json each line is the whole event.

After a lost connection it goes on from the last revision, so it misses nothing and repeats nothing.`
	after := cmd.Flags().Int64("after", 0, "start after this `revision` (default the present one)")
	most := cmd.Flags().Uint("count", 0, "stop after this many events (default never)")
	optional(cmd, &params.Kind, "kind", "only changes of these `kinds`, such as node,task")
	optional(cmd, &params.Node, "node", "only changes to this `node` and what is on it")
	optional(cmd, &params.Request, "request", "only changes to this `request` and its tasks")
	optional(cmd, &params.Service, "service", "only changes to this `service` and what it has")
	refuseEmpty(cmd, "kind", "node", "request", "service")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		params.After = ifGiven(cmd, "after", after)
		var seen uint
		for event, err := range a.api.Events(cmd.Context(), params, func(err error) { note(cmd, "Reconnecting: %v", err) }) {
			if err == nil {
				err = a.printEvent(cmd, event)
			}
			if seen++; err != nil || seen == *most {
				return err
			}
		}
		return nil
	}
	return cmd
}

func (a *app) printEvent(cmd *cobra.Command, event client.Event) error {
	if a.json() {
		return writeJSON(cmd.OutOrStdout(), event)
	}
	changes := each(event.Changes, func(c client.EventChange) string {
		return c.Kind + " " + c.ID + " " + c.Action + when(c.Node != "" && c.Kind != "node", " on "+c.Node) + when(c.State != "", " ("+c.State+")")
	})
	return a.print(cmd, nil, say("%s  %d  %s", moment(&event.Time), event.Revision, few(changes, "; "))...)
}

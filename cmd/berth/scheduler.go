package main

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := verb("report SERVICE LAUNCH STATE", "Report the state of a task, given by its id, or by its name for its latest launch", nil)
	cmd.Example = "  berth services report store node-0-server running"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id, state := args[1], "TASK_"+strings.TrimPrefix(strings.ToUpper(args[2]), "TASK_")
		named, err := fetch[client.NamedTask](cmd.Context(), inService(a.api.GetNamedTask), args...)
		if err != nil && !refusedWith(err, "not_found") {
			return err
		}
		if launch := named.value.Launch; launch != nil {
			id = launch.ID
		}
		got, err := persist[client.StatusReceipt](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.ReportStatus(ctx, args[0], nil, client.MesosMessage{"task_id": map[string]string{"value": id}, "state": state})
		})
		if err != nil {
			return err
		}
		rows, no := killRows(got.value.Kill), error(nil)
		switch got.value.Outcome {
		case client.StatusReceiptOutcomeUnknownTask:
			no = noError("the service has no such launch; one that was released goes only by its id")
		case client.StatusReceiptOutcomeStale:
			no = noError("the status is stale, since the task has come further")
		default:
			rows = append(say("%s is %s.", args[1], state), rows...)
		}
		return cmp.Or(a.print(cmd, got.text, rows...), no)
	}
	return cmd
}

func (a *app) cleanupCommand() *cobra.Command {
	cmd := verb("cleanup SERVICE", "List what to release on some Mesos offers, and the orphans that they show", nil)
	offers, dryRun := offersFlag(cmd), dryRunFlag(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("offers"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withJSON(cmd, *offers, func(document jsontext.Value) error {
			ask := encode(object{"offers": offerList(document), "dry_run": encode(*dryRun)})
			err := show(a, func(ctx context.Context, args []string) (*http.Response, error) {
				return a.api.CleanupServiceWithBody(ctx, args[0], nil, jsonType, bytes.NewReader(ask))
			}, cleanupRows)(cmd, args)
			noteDryRun(cmd, *dryRun && err == nil)
			return err
		})
	}
	return cmd
}

func cleanupRows(c client.Cleanup) [][]string {
	results := slices.DeleteFunc(c.Results, func(r client.OfferResult) bool { return len(r.Operations) == 0 })
	rows := say("There is nothing to release.")
	if len(results) > 0 {
		rows = columns[client.OfferResult]{"OFFER OPERATIONS", func(r client.OfferResult) []string {
			return []string{r.OfferID, operationTypes(r.Operations)}
		}}.table(results...)
	}
	return append(rows, reservationColumns().section(c.Orphans)...)
}

func offersFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("offers", "", "a `file` of Mesos offers: one, a list, or an OFFERS event; - is standard input")
}

func operationTypes(operations client.MesosMessages) string {
	return commas(each(operations, func(operation client.MesosMessage) string { return dig(operation, "type") }))
}

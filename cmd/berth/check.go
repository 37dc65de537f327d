package main

import (
	"cmp"
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) checkCommand() *cobra.Command {
	return verb("check", "Compare a cluster's live ledger with SQL, and its totals with its records", a.check)
}

func (a *app) check(cmd *cobra.Command, _ []string) error {
	got, err := fetch[client.ClusterCheck](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.CheckCluster(ctx, nil)
	})
	if err != nil {
		return err
	}
	check := got.value
	rows := say("No differences in %d records at revision %d.", check.Records, check.Revision)
	if !check.Consistent {
		rows = [][]string{{"SUBJECT", "ID", "CODE", "MESSAGE"}}
		for _, d := range check.Differences {
			rows = append(rows, []string{d.Subject, d.ID, d.Code, d.Message})
		}
	}
	return cmp.Or(a.print(cmd, got.text, rows...),
		unless(check.Consistent, "the check failed at revision %d; differences: %d", check.Revision, check.Found))
}

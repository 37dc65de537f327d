package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{Use: "check", Short: "Compare a cluster's live ledger with SQL, and its totals with its records", Args: cobra.NoArgs, RunE: a.check}
}

func (a *app) check(cmd *cobra.Command, _ []string) error {
	reply, err := a.api.CheckClusterWithResponse(cmd.Context(), nil)
	if err != nil || reply.JSON200 == nil {
		return cmp.Or(err, errNotBerth)
	}
	check := reply.JSON200
	if check.Consistent {
		return a.print(cmd, check, []string{fmt.Sprintf("No differences in %d records at revision %d.", check.Records, check.Revision)})
	}
	rows := [][]string{{"SUBJECT", "ID", "CODE", "MESSAGE"}}
	for _, d := range check.Differences {
		rows = append(rows, []string{d.Subject, d.ID, d.Code, d.Message})
	}
	if err := a.print(cmd, check, rows...); err != nil {
		return err
	}
	return noError(fmt.Sprintf("the check failed at revision %d; differences: %d", check.Revision, check.Found))
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

// importCommand reads an export. Its subcommands read what other systems keep.
func (a *app) importCommand() *cobra.Command {
	cmd := verb("import FILE", "Load an export, or with - standard input, into an empty cluster", nil)
	dryRun := cmd.Flags().Bool("dry-run", false, "check the file and the cluster, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.importFile(cmd, args[0], *dryRun) }
	cmd.AddCommand(a.zookeeperCommand(), a.importNodesCommand(), a.yarnCommand())
	return cmd
}

func (a *app) importFile(cmd *cobra.Command, path string, dryRun bool) error {
	in, size := cmd.InOrStdin(), int64(0)
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil || info.IsDir() {
			return cmp.Or(err, fmt.Errorf("%s is a directory", path))
		}
		in, size = file, info.Size()
	}
	// The server can then refuse the token or the size before anything is sent.
	var announce client.RequestEditorFn = func(_ context.Context, request *http.Request) error {
		request.ContentLength = max(request.ContentLength, size)
		request.Header.Set("Expect", "100-continue")
		return nil
	}
	params := &client.ImportClusterParams{DryRun: &dryRun}
	bar := byteProgress(cmd, "Importing", size)
	got, err := fetch[client.ClusterImport](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.ImportClusterWithBody(ctx, params, "application/octet-stream", io.TeeReader(in, bar), announce)
	})
	_ = bar.Close() // a bar that cannot be erased stops nothing
	if err != nil {
		return err
	}
	rows := [][]string{{"TABLE", "RECORDS"}}
	for _, table := range slices.Sorted(maps.Keys(got.value.Records)) {
		rows = append(rows, []string{table, strconv.Itoa(got.value.Records[table])})
	}
	noteDryRun(cmd, dryRun)
	return a.print(cmd, got.text, rows...)
}

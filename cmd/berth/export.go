package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/berth/berth/internal/format/backup"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := verb("export FILE", "Save a whole cluster to a file, or with - to standard output", func(cmd *cobra.Command, args []string) error {
		if args[0] != "-" {
			return a.exportFile(cmd, args[0])
		}
		_, err := a.export(cmd, cmd.OutOrStdout())
		return err
	})
	cmd.Long = cmd.Short + `.

The file holds the secrets in specs, so only its owner may read it.
A file that is there is replaced only once the export is known to be whole.`
	return cmd
}

type exported struct {
	backup.Origin
	Records int `json:"records"`
}

func (a *app) exportFile(cmd *cobra.Command, path string) error {
	if there, err := os.Stat(path); err == nil && !there.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; give - to write to standard output", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // it has nothing to do after a success, and nothing to add to a failure
	summary, err := a.export(cmd, file)
	if err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return a.print(cmd, summary,
		[]string{"CLUSTER", "REVISION", "RECORDS"},
		[]string{summary.Cluster, strconv.FormatInt(summary.Revision, 10), strconv.Itoa(summary.Records)})
}

// export copies an export, and reads it on the way to see that it is whole.
func (a *app) export(cmd *cobra.Command, out io.Writer) (summary exported, _ error) {
	response, err := a.api.ExportCluster(cmd.Context(), nil)
	if err != nil {
		return summary, err
	}
	defer response.Body.Close()
	// On a terminal the records themselves show the progress.
	if !terminal(out) {
		bar := byteProgress(cmd, "Exporting", response.ContentLength)
		defer bar.Close()
		out = io.MultiWriter(out, bar)
	}
	summary.Origin, err = backup.Read(io.TeeReader(response.Body, out), func(string, jsontext.Value) error {
		summary.Records++
		return nil
	})
	if err != nil {
		return summary, fmt.Errorf("the export failed: %w", err)
	}
	return summary, nil
}

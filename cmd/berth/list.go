package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/berth/berth/client"
)

// lister fetches a page of a list, given a command's arguments.
type lister = client.Lister[[]string]

// listOf is the lister of a method that needs no argument.
func listOf[P any](method client.Lister[P]) lister {
	return func(ctx context.Context, _ *[]string, editors ...client.RequestEditorFn) (*http.Response, error) {
		return method(ctx, nil, editors...)
	}
}

// listCommand prints a list a page at a time. Each flag that is added to it becomes the query parameter of its name.
func listCommand[T any](a *app, use, short string, list lister, view columns[T], filters ...string) *cobra.Command {
	cmd := verb(use, short, func(cmd *cobra.Command, args []string) error {
		var query []client.RequestEditorFn
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				query = append(query, client.Query(flag.Name, flag.Value.String()))
			}
		})
		if a.json() {
			return writeList(cmd.OutOrStdout(), cmd.Parent().Name(), client.Pages[jsontext.Value](cmd.Context(), list, &args, query...))
		}
		lines, rows := table{}, view.table()
		for page, err := range client.Pages[T](cmd.Context(), list, &args, query...) {
			if err == nil {
				err = lines.write(cmd.OutOrStdout(), append(rows, view.rows(page.Items)...))
			}
			if rows = nil; err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Aliases = []string{"ls"}
	for _, filter := range filters {
		name, choices, _ := strings.Cut(filter, "=")
		cmd.Flags().String(name, "", "only those of this `"+name+"`"+when(choices != "", ": "+choices))
		if name != "partition" { // the default one has no name
			refuseEmpty(cmd, name)
		}
	}
	return cmd
}

// writeList joins pages into one object of the same form, with an item on each line and the first page's revision.
func writeList(out io.Writer, name string, pages iter.Seq2[client.Page[jsontext.Value], error]) error {
	var text bytes.Buffer
	opened, separator := false, "\n  "
	for page, err := range pages {
		if err != nil {
			return err
		}
		if !opened {
			opened = true
			fmt.Fprintf(&text, `{"revision": %d, %q: [`, page.Revision, name)
		}
		for _, item := range page.Items {
			text.WriteString(separator)
			text.Write(plainJSON(item))
			separator = ",\n  "
		}
		if _, err := text.WriteTo(out); err != nil {
			return err
		}
	}
	_, err := io.WriteString(out, "\n]}\n")
	return err
}

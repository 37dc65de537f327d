package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) listProperties(ctx context.Context, args *[]string, editors ...client.RequestEditorFn) (*http.Response, error) {
	return a.api.ListProperties(ctx, (*args)[0], nil, editors...)
}

func (a *app) propertiesCommand() *cobra.Command {
	view := columns[client.Property]{"KEY BYTES ETAG", func(p client.Property) []string { return []string{p.Key, strconv.Itoa(p.Size), p.Etag} }}
	var params client.PutPropertyParams
	put := verb("put SERVICE KEY FILE", "Store a file, or with - standard input, as a property", func(cmd *cobra.Command, args []string) error {
		data, err := readBytes(cmd, args[2])
		if err != nil {
			return err
		}
		if given(cmd, "if-absent") {
			params.IfNoneMatch = new("*")
		}
		return show(a, func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.PutPropertyWithBody(ctx, args[0], args[1], &params, "application/octet-stream", bytes.NewReader(data))
		}, view.fields)(cmd, nil)
	})
	optional(put, &params.IfMatch, "if-match", "store it only if the property still has this `etag`")
	put.Flags().Bool("if-absent", false, "store it only if there is no such property")
	return noun("properties", "Read and write what a scheduler stores",
		listCommand(a, "list SERVICE", "List a service's properties", a.listProperties, view, "prefix"),
		verb("get SERVICE KEY", "Print a property's bytes; -o json has them in base64, with the etag", a.getProperty),
		put,
		a.destructive("deletes the property %[2]s of %[1]s",
			verb("delete SERVICE KEY", "Delete a property", a.done(inService(a.api.DeleteProperty), "Deleted", "property"))))
}

func (a *app) getProperty(cmd *cobra.Command, args []string) error {
	response, err := a.api.GetProperty(cmd.Context(), args[0], args[1], nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if !a.json() {
		return writeDocument(cmd.OutOrStdout(), data)
	}
	return a.print(cmd, struct {
		Key   string `json:"key"`
		ETag  string `json:"etag"`
		Value []byte `json:"value"`
	}{args[1], response.Header.Get("ETag"), data})
}

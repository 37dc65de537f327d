package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) servicesCommand() *cobra.Command {
	put := verb("put FILE", "Install or update the service of a svc.yml, or with - of standard input", nil)
	dryRun := dryRunFlag(put)
	yesFlag(put)
	put.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := readText(cmd, args[0])
		if err != nil {
			return err
		}
		got, _, err := a.putService(cmd, text, *dryRun)
		if err != nil {
			return within(inputName(args[0]), err)
		}
		noteDryRun(cmd, *dryRun)
		return a.print(cmd, got.text, describeService(got.value)...)
	}
	return noun("services", "Install, inspect and uninstall services",
		listCommand(a, "list", "List services", listOf(a.api.ListServices), serviceColumns()),
		verb("get SERVICE", "Show a service; -o json has its spec", show(a, byID(a.api.GetService), describeService)),
		put, a.reportCommand(), a.cleanupCommand(),
		a.destructive("releases every pod and volume of the service %s",
			verb("uninstall SERVICE", "Release all that a service holds", show(a, byID(a.api.UninstallService), describeService))))
}

func serviceColumns() columns[client.Service] {
	return columns[client.Service]{"SERVICE STATE SOURCE PODS VERSION", func(s client.Service) []string {
		return []string{s.ID, string(s.State), string(value(s.Source)), pairs(s.Pods, verbatim), value(s.Version)}
	}}
}

func describeService(s client.Service) [][]string {
	ignored := columns[client.Fault]{"IGNORED WHY", func(f client.Fault) []string { return []string{f.Field, f.Message} }}
	return slices.Concat(serviceColumns().fields(s), fields("ROLES", commas(s.Roles), "FRAMEWORK", value(s.FrameworkID)),
		ignored.section(s.Ignored), killRows(value(s.Kill)))
}

// killRows lists the tasks of KILL calls.
func killRows(calls client.MesosMessages) [][]string {
	return columns[client.MesosMessage]{"STOP ON", func(call client.MesosMessage) []string {
		return []string{dig(call, "kill", "task_id", "value"), dig(call, "kill", "agent_id", "value")}
	}}.section(calls)
}

// dig returns a field from deep in a Mesos message, or "".
func dig(message map[string]any, path ...string) string {
	for _, name := range path[:len(path)-1] {
		message, _ = message[name].(map[string]any)
	}
	found := message[path[len(path)-1]]
	return when(found != nil, verbatim("", found))
}

// putService sends a spec as it was written, and also returns the service as it was. It asks before a scale-in.
func (a *app) putService(cmd *cobra.Command, spec []byte, dryRun bool) (now answer[client.Service], before client.Service, _ error) {
	name, err := serviceName(spec)
	if err != nil {
		return now, before, err
	}
	put := func(dryRun bool) (answer[client.Service], error) {
		return persist[client.Service](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.PutServiceWithBody(ctx, name, &client.PutServiceParams{DryRun: &dryRun}, "application/yaml", bytes.NewReader(spec))
		})
	}
	if now, err = put(true); err != nil {
		return now, before, err
	}
	there, err := persist[client.Service](cmd.Context(), byID(a.api.GetService), name)
	if err != nil && !refusedWith(err, "not_found") {
		return now, before, err
	}
	if dryRun {
		return now, there.value, nil
	}
	var cuts []string
	for _, kind := range slices.Sorted(maps.Keys(there.value.Pods)) {
		if was, is := there.value.Pods[kind], now.value.Pods[kind]; is < was {
			cuts = append(cuts, fmt.Sprintf("%s from %d to %d", kind, was, is))
		}
	}
	if len(cuts) > 0 {
		if err := a.confirm(cmd, "scales "+commas(cuts)+" pods, and releases the volumes of the rest"); err != nil {
			return now, before, err
		}
	}
	now, err = put(false)
	return now, there.value, err
}

func serviceName(spec []byte) (string, error) {
	document, err := toJSON(spec)
	if err != nil {
		return "", err
	}
	members, err := toObject(document)
	if err != nil {
		return "", err
	}
	if name := scalar(members["name"]); name != "" && name != "." && name != ".." {
		return name, nil
	}
	return "", invalid("name: must be the name of the service")
}

func (a *app) reservationsCommand() *cobra.Command {
	view := reservationColumns()
	var adoption client.Adoption
	adopt := verb("adopt SERVICE ORPHAN POD", "Give an orphan to a pod, which ties the pod to its agent", show(a, func(ctx context.Context, args []string) (*http.Response, error) {
		adoption.Pod = args[2]
		return a.api.AdoptReservation(ctx, args[0], args[1], nil, adoption)
	}, view.fields))
	optional(adopt, &adoption.Set, "set", "the resource `set` that it serves, where several could; empty for the executor")
	optional(adopt, &adoption.Port, "port", "the `name` of the port that it serves, where several could")
	return noun("reservations", "Inspect reservations, and adopt or destroy orphans",
		listCommand(a, "list", "List reservations, orphans included", listOf(a.api.ListReservations), view, "service", "node", "state=intended, confirmed, releasing or orphan"),
		adopt,
		a.destructive("releases the reservation %[2]s of %[1]s, and any volume on it",
			verb("destroy SERVICE ORPHAN", "Release an orphan, and any volume on it", show(a, inService(a.api.DestroyReservation), view.fields))))
}

func reservationColumns() columns[client.Reservation] {
	return columns[client.Reservation]{"RESERVATION STATE SERVICE POD NODE RESOURCE", reservationCells}
}

func reservationCells(r client.Reservation) []string {
	name := dig(r.Resource, "name")
	var size string
	if base, err := strconv.ParseFloat(dig(r.Resource, "scalar", "value"), 64); err == nil {
		size = amount(name, base)
	}
	ranges, _ := r.Resource["ranges"].(map[string]any)
	list, _ := ranges["range"].([]any)
	ports := each(list, func(item any) string {
		span, _ := item.(map[string]any)
		begin, end := dig(span, "begin"), dig(span, "end")
		return begin + when(end != begin, "-"+end)
	})
	volume := dig(r.Resource, "disk", "volume", "container_path")
	return []string{r.ID, string(r.State), r.Service, value(r.Pod), r.Node, name + "=" + cmp.Or(size, commas(ports)) + when(volume != "", ",volume="+volume)}
}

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

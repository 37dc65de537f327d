package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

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

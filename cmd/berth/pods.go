package main

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) podsCommand() *cobra.Command {
	return noun("pods", "Place, inspect and release a service's pods",
		listCommand(a, "list", "List placed pods", listOf(a.api.ListPods), podColumns(), "service", "node"),
		verb("get SERVICE POD", "Show a pod with its tasks and reservations", show(a, inService(a.api.GetPod), func(p client.Pod) [][]string {
			return slices.Concat(podColumns().fields(p), taskColumns().section(p.Tasks), reservationColumns().section(value(p.Reservations)))
		})),
		a.placePodCommand("place", "Launch a pod, such as node-0, on registered nodes or on one of some offers"),
		a.destructive("releases the volumes of the pod %[2]s of %[1]s",
			a.placePodCommand("replace", "Release a pod with its volumes and place it afresh; if it does not fit, nothing changes")),
		a.destructive("releases the pod %[2]s of %[1]s with its volumes",
			verb("delete SERVICE POD", "Release a pod with its volumes", show(a, inService(a.api.DeletePod), func(list client.KillList) [][]string {
				return append(say("Released the pod."), killRows(list.Kill)...)
			}))))
}

func podColumns() columns[client.Pod] {
	return columns[client.Pod]{"SERVICE POD STATE NODE HOSTNAME ZONE", func(p client.Pod) []string {
		return []string{p.Service, p.Name, string(p.State), p.Node, p.Hostname, value(p.Zone)}
	}}
}

func (a *app) placePodCommand(name, short string) *cobra.Command {
	cmd := verb(name+" SERVICE POD", short, nil)
	offers := offersFlag(cmd)
	tasks := cmd.Flags().StringSlice("tasks", nil, "the `names` of the tasks to launch (default those whose goal is RUNNING)")
	id := cmd.Flags().String("id", "", "the call's `id`; the same command with the same id gets the first answer")
	dryRun := dryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ask := object{"replace": encode(name == "replace"), "dry_run": encode(*dryRun)}
		// The server knows a repeated place without an id, so running the command twice is safe. Two replaces may both be meant.
		if *id != "" || name == "replace" {
			ask["id"] = encode(cmp.Or(*id, uuid.NewString()))
		}
		if len(*tasks) > 0 {
			ask["tasks"] = encode(trimmed(*tasks))
		}
		if !cmd.Flags().Changed("offers") {
			return a.placePod(cmd, args[0], args[1], ask)
		}
		return withJSON(cmd, *offers, func(document jsontext.Value) error {
			ask["offers"] = offerList(document)
			return a.placePod(cmd, args[0], args[1], ask)
		})
	}
	return cmd
}

// offerList takes offers out of an event or a body, and makes a list of a single one.
func offerList(document jsontext.Value) jsontext.Value {
	if document.Kind() == '[' {
		return document
	}
	if members, err := toObject(document); err == nil && members["offers"] != nil {
		return offerList(members["offers"])
	}
	return encode([]jsontext.Value{document})
}

func (a *app) placePod(cmd *cobra.Command, service, pod string, ask object) error {
	got, err := book[client.Placement](cmd, ask["id"], func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.PlacePodWithBody(ctx, service, pod, nil, jsonType, bytes.NewReader(encode(ask)))
	})
	if err != nil {
		return err
	}
	p := got.value
	noteDryRun(cmd, value(p.DryRun))
	if !p.Placed {
		rows := append(say("The pod %s is not placed.", pod), refusalRows(p.Reasons, p.Verdict, p.Nearest)...)
		return cmp.Or[error](a.print(cmd, got.text, rows...), noError("nothing was placed"))
	}
	if p.OfferID != nil && !a.json() && !value(p.DryRun) {
		note(cmd, "Send the operations in an ACCEPT. This command with -o json%s prints them.", when(ask["id"] != nil, " --id "+string(ask["id"])))
	}
	return a.print(cmd, got.text, slices.Concat(fields("POD", pod, "NODE", value(p.Node), "OFFER", value(p.OfferID), "OPERATIONS", when(p.OfferID != nil, operationTypes(p.Operations))),
		taskColumns().section(p.Tasks), killRows(p.Kill))...)
}

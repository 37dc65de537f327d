package main

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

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

package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) volumesCommand() *cobra.Command {
	return noun("volumes", "Inspect and delete volumes",
		listCommand(a, "list", "List volumes", listOf(a.api.ListVolumes), volumeColumns(), "node", "request", "service", "state=attached, kept, releasing, intended, confirmed or orphan"),
		verb("get VOLUME", "Show a volume", show(a, byID(a.api.GetVolume), volumeColumns().fields)),
		a.destructive("gives up the data of the volume %s",
			verb("delete VOLUME", "Mark a volume to be erased; its space is free once it is reported wiped", show(a, byID(a.api.DeleteVolume), volumeColumns().fields))),
		verb("wiped VOLUME", "Report that a deleted volume's data is erased, which frees its space", a.done(byID(a.api.VolumeWiped), "Freed", "volume")))
}

func volumeColumns() columns[client.Volume] {
	return columns[client.Volume]{"VOLUME STATE NODE PATH TYPE SIZE ROOT OWNER", func(v client.Volume) []string {
		owner := cmp.Or(value(v.Request), value(v.Service)+when(v.Pod != nil, "/"+value(v.Pod)))
		return []string{v.ID, string(v.State), v.Node, v.Path, v.Type, mebibytes(v.Size), value(v.Root), owner}
	}}
}

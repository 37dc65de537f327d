package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) tasksCommand() *cobra.Command {
	list := listCommand(a, "list", "List live tasks", listOf(a.api.ListTasks), taskColumns(), "node", "request", "service")
	list.Flags().Bool("victims", false, "only those that should be stopped to make room")
	list.Flags().Bool("ended", false, "also a service's tasks that have ended")
	return noun("tasks", "Inspect and release tasks", list,
		verb("get TASK", "Show a task", show(a, byID(a.api.GetTask), describeTask)),
		verb("release TASK...", "Release tasks, which are not placed again", inTurn(a.done(byID(a.api.ReleaseTask), "Released", "task"))))
}

func taskColumns() columns[client.Task] {
	return columns[client.Task]{"TASK STATE NODE RESOURCES GPUS PORTS VOLUMES", func(t client.Task) []string {
		volumes := each(t.Volumes, func(v client.TaskVolume) string { return v.Path + "=" + mebibytes(v.Size) })
		// These ask something of the task's owner.
		marks := when(t.Victim != nil, ",victim") + when(t.ReplacedBy != nil, ",replaced") + when(value(t.Unwanted), ",unwanted")
		return []string{t.ID, t.State + marks, t.Node, amounts(t.Resources), commas(t.Devices), pairs(t.Ports, verbatim), commas(volumes)}
	}}
}

func describeTask(t client.Task) [][]string {
	victim := value(t.Victim)
	volumes := columns[client.TaskVolume]{"VOLUME PATH TYPE SIZE ROOT", func(v client.TaskVolume) []string {
		return []string{v.ID, v.Path, v.Type, mebibytes(v.Size), value(v.Root)}
	}}
	return slices.Concat(taskColumns().fields(t),
		fields("NAME", value(t.Name), "REQUEST", value(t.Request), "QUEUE", value(t.Queue), "PARTITION", value(t.Partition),
			"SERVICE", value(t.Service), "POD", value(t.Pod), "TAGS", commas(value(t.Tags)), "MESSAGE", value(t.Message),
			"REPLACES", value(t.Replaces), "REPLACED-BY", value(t.ReplacedBy), "VICTIM", when(t.Victim != nil, "for "+victim.For+" by "+moment(&victim.Deadline))),
		volumes.section(t.Volumes))
}

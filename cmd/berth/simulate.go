package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth/berth/internal/format/nodelist"
	"github.com/berth/berth/internal/format/simulate"
)

// simulation is the flags of simulate.
type simulation struct {
	simulate.Options
	list                       *nodelist.Options
	nodes, tasks, config, plot string
}

func (a *app) simulateCommand() *cobra.Command {
	var s simulation
	cmd := verb("simulate", "Replay a trace of tasks on a list of nodes, with no server, and compare policies",
		func(cmd *cobra.Command, _ []string) error { return a.simulate(cmd, &s) })
	cmd.Example = "  berth simulate --nodes examples/fleet/nodes.csv --tasks examples/fleet/tasks.csv --plot policies.svg"
	flags := cmd.Flags()
	flags.StringVar(&s.nodes, "nodes", "", "the node list: any `file` that import nodes takes")
	flags.StringVar(&s.tasks, "tasks", "", "the trace, a CSV `file`")
	flags.StringVar(&s.config, "config", "", "a cluster's config `file`, for queues, partitions and sizes")
	flags.StringVar(&s.plot, "plot", "", "write an SVG plot to this `file`")
	flags.StringVar(&s.Mode, "mode", "", "time: tasks arrive, wait, run and leave; fill: they come in order and stay (default time if the trace has arrivals)")
	flags.StringSliceVar(&s.Policies, "policies", []string{"pack", "spread"}, "the `policies` to compare")
	flags.StringVar(&s.Resource, "resource", "", "the `resource` to plot (default the one in most demand)")
	flags.Float64Var(&s.Speedup, "speedup", 1, "raise the load: tasks arrive this many `times` as fast, and run as long as before")
	flags.DurationVar(&s.Until, "until", 0, "stop this long after the first arrival (default at the last event)")
	s.list = nodeListFlags(cmd)
	for _, name := range []string{"nodes", "tasks"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

func (s *simulation) check() error {
	s.Mode, s.Policies = strings.ToLower(s.Mode), each(s.Policies, func(p string) string { return strings.ToLower(strings.TrimSpace(p)) })
	switch err := simulate.CheckPolicies(s.Policies); {
	case err != nil:
		return usageError("--policies: " + err.Error())
	case s.Mode != "" && s.Mode != simulate.ByTime && s.Mode != simulate.Fill:
		return usageError("--mode must be time or fill")
	case math.IsNaN(s.Speedup) || s.Speedup < 0.001:
		return usageError("--speedup must be at least 0.001")
	case s.Until != 0 && s.Until < time.Millisecond:
		return usageError("--until must be at least 1ms")
	case s.nodes == "-" && s.tasks == "-", s.config == "-" && (s.nodes == "-" || s.tasks == "-"):
		return usageError("only one file can be standard input")
	}
	return nil
}

func (a *app) simulate(cmd *cobra.Command, s *simulation) error {
	if err := s.check(); err != nil {
		return err
	}
	nodes, _, err := readNodeList(cmd, s.nodes, s.list)
	if err != nil {
		return err
	}
	text, err := readText(cmd, s.tasks)
	if err != nil {
		return err
	}
	trace, err := simulate.ReadTrace(text, s.list.Decimal)
	if err != nil {
		return within(inputName(s.tasks), unfit(err))
	}
	if s.config != "" {
		if s.Config, err = readText(cmd, s.config); err != nil {
			return err
		}
	}
	bar := progress(cmd, "Replaying", int64(trace.Tasks*len(s.Policies)))
	s.Progress = func(tasks int) { _ = bar.Add(tasks) } // a bar that cannot be drawn stops nothing
	report, err := simulate.Run(cmd.Context(), nodes, trace, s.Options)
	_ = bar.Close()
	if err != nil {
		return unfit(err)
	}
	notes(cmd, nodes.Notes(), trace.Notes, report.Notes)
	if err := a.print(cmd, report, reportRows(report)...); err != nil || s.plot == "" {
		return err
	}
	title := fmt.Sprintf("%s on %s", filepath.Base(inputName(s.tasks)), filepath.Base(inputName(s.nodes)))
	return os.WriteFile(s.plot, report.SVG(title), 0o644)
}

func reportRows(report *simulate.Report) [][]string {
	header := "POLICY PLACED UNPLACED PEAK-NODES " + strings.ToUpper(strings.Join(report.Resources(), " "))
	heading := "%s on %s, in order and with no departures. Each resource shows the share allocated at the end."
	if report.Mode == simulate.ByTime {
		header += " WAIT-MEAN WAIT-P50 WAIT-P90 WAIT-P99 WAIT-MAX SPAN"
		heading = "%s on %s, by time. Each resource shows the mean share allocated over the span."
	}
	view := columns[simulate.Outcome]{header, func(o simulate.Outcome) []string {
		cells := []string{string(o.Policy), strconv.Itoa(o.Placed), strconv.Itoa(o.Unplaced), strconv.Itoa(o.Nodes)}
		for _, name := range report.Resources() {
			cells = append(cells, fmt.Sprintf("%.2f%%", o.Allocated[name]))
		}
		if o.Span == nil {
			return cells
		}
		w := value(o.Waits)
		for _, wait := range []float64{w.Mean, w.P50, w.P90, w.P99, w.Max} {
			cells = append(cells, when(o.Waits != nil, span(wait)))
		}
		return append(cells, span(*o.Span))
	}}
	return append(say(heading, count(report.Tasks, "task"), count(report.Nodes, "ready node")), view.section(report.Outcomes)...)
}

// span rounds seconds to a tenth of the largest unit that they reach twice.
func span(seconds float64) string {
	size, unit := 1.0, "s"
	for i, larger := range []float64{60, 3600, 86400} {
		if seconds >= 2*larger {
			size, unit = larger, "mhd"[i:i+1]
		}
	}
	return decimal(math.Round(seconds/size*10)/10) + unit
}

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func (a *app) applyCommand() *cobra.Command {
	cmd := verb("apply", "Apply files of config, nodes, requests and services", nil)
	cmd.Long = `Apply files of config, nodes, requests and services. Applying the same files again changes nothing.

A file is JSON, or YAML of one or more documents. A document is a svc.yml, or a config, or has any of
"config", "nodes" and "requests". They are applied in order, up to the first that is refused.`
	cmd.Example = "  berth apply -f fleet.yaml -f svc.yml"
	files := cmd.Flags().StringArrayP("file", "f", nil, "a `file`, or - for standard input; may be repeated")
	dryRun := dryRunFlag(cmd)
	yesFlag(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("file"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		steps, err := readManifests(cmd, *files)
		if err != nil {
			return err
		}
		var report struct {
			Applied []applied `json:"applied"`
		}
		apply := a.applyAll
		if *dryRun {
			apply = a.tryAll
		}
		if report.Applied, err = apply(cmd, steps); len(report.Applied) == 0 {
			return err
		}
		noteDryRun(cmd, *dryRun)
		view := columns[applied]{"KIND CHANGED DETAIL FROM", func(r applied) []string {
			return []string{r.Kind, yesOrNo(r.Changed), r.Detail, r.From}
		}}
		return cmp.Or(err, a.print(cmd, report, view.table(report.Applied...)...))
	}
	return cmd
}

func readManifests(cmd *cobra.Command, paths []string) (steps []step, _ error) {
	for _, path := range paths {
		text, err := readText(cmd, path)
		if err != nil {
			return nil, err
		}
		found, err := parseManifest(inputName(path), text)
		if err != nil {
			return nil, err
		}
		steps = append(steps, found...)
	}
	configs := slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.kind != "config" })
	if len(configs) > 1 {
		return nil, invalid("%s: a config is replaced whole, so this one would undo that of %s; join the two", configs[1].where, configs[0].where)
	}
	return steps, nil
}

// applied is what one step did.
type applied struct {
	From string `json:"from"`
	Kind string `json:"kind"`
	// Changed is false if nothing changed. Another caller's change at the same moment can make it true.
	Changed bool   `json:"changed"`
	Detail  string `json:"detail"`
}

// applyAll returns what it did, also when a step fails.
func (a *app) applyAll(cmd *cobra.Command, steps []step) (done []applied, _ error) {
	var total, finished int
	for _, s := range steps {
		total += s.size()
	}
	bar := progress(cmd, "Applying", int64(total))
	defer bar.Close()
	for _, s := range steps {
		result := applied{From: s.where, Kind: s.kind}
		var err error
		switch ctx := cmd.Context(); s.kind {
		case "service":
			_ = bar.Clear() // for the question before a scale-in
			err = a.applyService(cmd, s, &result, false)
		case "config":
			err = within("config", a.applyConfig(ctx, s.text, &result))
		case "nodes":
			err = a.noteChange(ctx, &result, func() (string, error) { return a.applyNodes(ctx, s.text) })
		default:
			err = a.noteChange(ctx, &result, func() (string, error) { return a.applyRequests(ctx, s.items, bar) })
		}
		finished += s.size()
		_ = bar.Set(finished) // a bar that cannot be drawn stops nothing
		if result.Detail != "" {
			done = append(done, result)
		}
		if err != nil {
			return done, within(s.where, err)
		}
	}
	return done, nil
}

func (a *app) applyService(cmd *cobra.Command, s step, result *applied, dryRun bool) error {
	now, before, err := a.putService(cmd, s.text, dryRun)
	if err != nil {
		return err
	}
	for _, fault := range now.value.Ignored {
		note(cmd, "Ignored: %s: %s: %s", s.where, fault.Field, fault.Message)
	}
	result.Changed = value(now.value.Version) != value(before.Version)
	result.Detail = now.value.ID + ": " + pairs(now.value.Pods, verbatim)
	return nil
}

// noteChange learns whether a step changed anything from the revision, which only a change moves.
func (a *app) noteChange(ctx context.Context, result *applied, apply func() (detail string, _ error)) error {
	revision := func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.ListNodes(ctx, &client.ListNodesParams{Limit: new(1)})
	}
	before, err := persist[client.NodeList](ctx, revision)
	if err != nil {
		return err
	}
	result.Detail, err = apply()
	after, errAfter := persist[client.NodeList](ctx, revision)
	result.Changed = after.value.Revision != before.value.Revision
	return cmp.Or(err, errAfter)
}

func (a *app) applyConfig(ctx context.Context, config jsontext.Value, result *applied) error {
	before, err := persist[client.Config](ctx, a.getConfig)
	if err != nil {
		return err
	}
	now, err := persist[client.Config](ctx, a.putConfig(config))
	if err != nil {
		return err
	}
	result.Changed, result.Detail = !bytes.Equal(before.text, now.text), configDetail(now.value)
	return nil
}

func configDetail(c client.Config) string {
	return strings.Join([]string{
		count(len(value(c.ResourceTypes)), "resource type"), count(len(value(c.Profiles)), "profile"),
		count(len(value(c.Partitions)), "partition"), count(len(value(c.Queues)), "queue"),
	}, ", ")
}

func nodesDetail(counts client.NodeCounts) string {
	return fmt.Sprintf("%d new, %d known", counts.Created, counts.Updated)
}

func (a *app) putNodes(ctx context.Context, nodes jsontext.Value) (answer[client.NodeCounts], error) {
	return persist[client.NodeCounts](ctx, func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.PutNodesWithBody(ctx, nil, jsonType, bytes.NewReader(encode(object{"nodes": nodes})))
	})
}

func (a *app) applyNodes(ctx context.Context, nodes jsontext.Value) (string, error) {
	got, err := a.putNodes(ctx, nodes)
	return when(err == nil, nodesDetail(got.value)), err
}

// applyRequests tries the whole list in a dry run first, since a batch books its valid items whatever the others are.
func (a *app) applyRequests(ctx context.Context, requests []jsontext.Value, bar *progressbar.ProgressBar) (string, error) {
	trials := each(requests, func(item jsontext.Value) jsontext.Value {
		request, _ := toObject(item) // the step was checked
		request["dry_run"] = encode(true)
		return encode(request)
	})
	if err := a.submit(ctx, trials, 0, func(outcome) {}); err != nil {
		return "", err
	}
	states := map[string]int{}
	err := a.submit(ctx, requests, 0, func(o outcome) {
		states[cmp.Or(when(o.DryRun, "dry_run"), o.State)]++
		_ = bar.Add(1)
	})
	return pairs(states, verbatim), err
}

// outcome is as much of a batch's result as apply reports.
type outcome struct {
	State  string          `json:"state"`
	DryRun bool            `json:"dry_run"`
	Error  *client.Problem `json:"error"`
}

// submit sends requests in order, in batches that the server takes, and stops after one with a refusal in it.
// first is the index of the first request in its list.
func (a *app) submit(ctx context.Context, requests []jsontext.Value, first int, decided func(outcome)) error {
	const batch = 1000
	if len(requests) <= batch {
		got, err := persist[client.Page[outcome]](ctx, func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.SubmitBatchWithBody(ctx, nil, jsonType, bytes.NewReader(encode(object{"requests": encode(requests)})))
		})
		if err == nil {
			return refusals(got.value.Items, first, decided)
		}
		// A batch is refused whole for its bytes or its tasks.
		if len(requests) < 2 || !refusedWith(err, "too_large") && !refusedWith(err, "too_many") {
			return err
		}
	}
	half := len(requests) / 2
	if err := a.submit(ctx, requests[:half], first, decided); err != nil {
		return err
	}
	return a.submit(ctx, requests[half:], first+half, decided)
}

// refusals joins the errors of a batch's items, each under its place in the list.
func refusals(results []outcome, first int, decided func(outcome)) error {
	const most = 100
	var faults []client.Fault
	for i, result := range results {
		if result.Error == nil {
			decided(result)
			continue
		}
		own := value(result.Error.Faults)
		if len(own) == 0 {
			own = []client.Fault{{Message: result.Error.Detail}}
		}
		for _, fault := range own {
			fault.Field = fmt.Sprintf("requests[%d]", first+i) + when(fault.Field != "", "."+fault.Field)
			faults = append(faults, fault)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	detail := faults[0].Field + ": " + faults[0].Message + when(len(faults) > 1, fmt.Sprintf(" (and %d more)", len(faults)-1))
	return &client.Problem{Status: http.StatusUnprocessableEntity, Code: "invalid", Detail: detail, Faults: new(faults[:min(len(faults), most)])}
}

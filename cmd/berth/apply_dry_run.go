package main

import (
	"bytes"
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

// tryAll is applyAll for a dry run. The steps go in one call, since a request may need the nodes and queues before it.
func (a *app) tryAll(cmd *cobra.Command, steps []step) (done []applied, _ error) {
	var parts []object
	for _, s := range steps {
		if s.kind != "service" {
			parts = append(parts, object{s.kind: s.text})
		}
	}
	tried, err := persist[client.StepOutcomes](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
		return a.api.WhatIfApplyWithBody(ctx, nil, jsonType, bytes.NewReader(encode(object{"steps": encode(parts)})))
	})
	if err != nil {
		return nil, err
	}
	outcomes := tried.value.Steps
	for _, s := range steps {
		result := applied{From: s.where, Kind: s.kind}
		switch {
		case s.kind == "service":
			err = a.applyService(cmd, s, &result, true)
		case len(outcomes) == 0:
			err = noError("the server's time for a dry run ended before this part")
		default:
			err, outcomes = result.read(outcomes[0]), outcomes[1:]
		}
		if err != nil {
			return done, within(s.where, err)
		}
		if result.Detail != "" {
			done = append(done, result)
		}
	}
	return done, nil
}

func (r *applied) read(o client.StepOutcome) error {
	switch r.Changed = o.Changed; {
	case o.Error != nil && r.Kind == "config":
		return within("config", o.Error)
	case o.Error != nil:
		return o.Error
	case o.Config != nil:
		r.Detail = configDetail(*o.Config)
	case o.Nodes != nil:
		r.Detail = nodesDetail(*o.Nodes)
	default:
		r.Detail = pairs(value(o.Requests), verbatim)
	}
	return nil
}

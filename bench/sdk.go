package main

import (
	"context"
	"slices"
	"strconv"

	"github.com/berth/berth/client"
)

// The SDK shares the server's cores, so these rows show its own cost.
var sdk = []measure{
	{name: "sdk/1", title: "single requests through the Go SDK, 1 caller", run: throughSDK(1), against: []string{"plain/1"}},
	{name: "sdk/64", title: "the same with 64 callers", run: throughSDK(64), against: []string{"plain/64"}},
}

func throughSDK(callers int) func(*lab) (result, error) {
	return func(l *lab) (result, error) {
		s, err := workload{node: uniformNode}.serve(l, fleetSize)
		if err != nil {
			return result{}, err
		}
		api, err := client.New("http://"+s.address, "")
		if err != nil {
			return result{}, err
		}
		size := client.Quantities{"cpus": client.QuantityOf("1"), "mem": client.QuantityOf("2Gi")}
		return drive(l.duration, slices.Repeat([]*client.ClientWithResponses{api}, callers), slots, func(api *client.ClientWithResponses, i int) (int, error) {
			request := client.RequestSpec{ID: new("r" + strconv.Itoa(i)), Resources: &size}
			answer, err := api.SubmitRequestWithResponse(context.Background(), nil, request)
			if err != nil {
				return 0, err
			}
			return len(answer.JSON201.Tasks), nil
		})
	}
}

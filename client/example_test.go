package client_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/berth/berth/client"
)

// connect returns a client of one cluster, which has the nodes n1, n2 and n3.
func connect(cluster string) *client.ClientWithResponses {
	api, err := client.New(os.Getenv("BERTH_URL"), os.Getenv("BERTH_TOKEN"), client.WithRequestEditorFn(client.Query("cluster", cluster)))
	if err != nil {
		panic(err)
	}
	size := client.Quantities{"cpus": client.QuantityOf("4"), "mem": client.QuantityOf("16Gi")}
	nodes := []client.NodeSpec{{ID: new("n1"), Resources: size}, {ID: new("n2"), Resources: size}, {ID: new("n3"), Resources: size}}
	if _, err := api.PutNodesWithResponse(context.Background(), nil, client.NodeBatch{Nodes: nodes}); err != nil {
		panic(err)
	}
	return api
}

func ExampleRetry() {
	ctx, api := context.Background(), connect("retry")

	// The id makes the call safe to repeat.
	request := client.RequestSpec{ID: new("web"), Resources: &client.Quantities{"mem": client.QuantityOf("4Gi")}}
	result, err := client.Retry(ctx, func() (client.Result, error) {
		return client.Read[client.Result](api.SubmitRequest(ctx, nil, request)) //nolint:bodyclose // Read closes it
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.State, result.Tasks[0].ID, result.Resources["mem"])
	// Output: placed web.0 4096
}

func ExampleProblem() {
	ctx, api := context.Background(), connect("problem")

	_, err := api.SubmitRequestWithResponse(ctx, nil, client.RequestSpec{Resources: &client.Quantities{"mem": client.QuantityOf("4g")}})
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		fault := (*problem.Faults)[0]
		fmt.Println(problem.Status, fault.Field, fault.Code, client.Temporary(err))
	}
	// Output: 422 resources.mem ambiguous_unit false
}

func ExampleItems() {
	ctx, api := context.Background(), connect("items")

	for node, err := range client.Items[client.Node](ctx, api.ListNodes, &client.ListNodesParams{Limit: new(2)}) {
		if err != nil {
			panic(err)
		}
		fmt.Println(node.ID, node.Free["cpus"])
	}
	// Output:
	// n1 4
	// n2 4
	// n3 4
}

// List, then watch after the first page's revision, and no change is missed.
func ExampleClientWithResponses_Events() {
	ctx, api := context.Background(), connect("events")

	var params client.WatchEventsParams
	for page, err := range client.Pages[client.Node](ctx, api.ListNodes, nil) {
		if err != nil {
			panic(err)
		}
		if params.After == nil {
			params.After = &page.Revision
		}
		fmt.Println(len(page.Items), "nodes")
	}
	if _, err := api.DeleteNodeWithResponse(ctx, "n2", nil); err != nil {
		panic(err)
	}
	for event, err := range api.Events(ctx, params, nil) {
		if err != nil {
			panic(err)
		}
		fmt.Println(event.Changes[0].ID, event.Changes[0].Action)
		break
	}
	// Output:
	// 3 nodes
	// n2 deleted
}

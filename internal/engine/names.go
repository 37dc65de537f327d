package engine

import (
	"context"
	"maps"
	"slices"
)

// Clusters lists the names of the store's clusters in order, whichever replica leads them.
func (e *Engine) Clusters(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	survey, err := e.store.Survey(ctx, "")
	if err != nil {
		return nil, e.unavailable("list clusters", err)
	}
	return slices.Sorted(maps.Keys(survey.Leaders)), nil
}

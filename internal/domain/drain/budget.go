package drain

import (
	"time"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/request"
)

// One command spends at most budget steps on moves, and leaves the rest to the next command or tick.
// A step is about a look at one record.
const (
	budget     = 20_000
	searchCost = 16
	podCost    = 64
	// looksPerStep turns the fleet's effort into steps.
	looksPerStep = 3
	// Searches that find nothing get only retryBudget, except once in each SweepEvery.
	retryBudget = 250
	SweepEvery  = time.Second
	// fewNodes is how many nodes with more room are worth testing one by one.
	fewNodes = 8
)

// charge runs a search for a mover, and returns the steps that it cost.
func charge(l *ledger.Ledger, m ledger.Mover, search func()) int {
	cost, effort := podCost, l.Fleet.Effort
	if m.Service == "" {
		cost = setUp(l.Requests.Get(m.Group))
	}
	search()
	return cost + (l.Fleet.Effort-effort)/looksPerStep
}

// setUp is the cost of starting a search for a request, which may have to count its tasks.
func setUp(r *ledger.Request) int {
	if r.Counts() || r.Shares() {
		return searchCost + min(r.Placed, request.MaxCount)/2
	}
	return searchCost
}

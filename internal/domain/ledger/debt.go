package ledger

import "github.com/berth/berth/internal/domain/placement"

// Search is one kind of searching for one waiting request.
type Search struct {
	Request string
	Hunt    bool // for victims, and not for room
}

// Debt is the effort that a search has taken without placing anything. Ticks pay it off.
type Debt struct {
	Effort int
	// What came of the last try: it passed the limit of one request, or found that no release could help.
	Cut, Hopeless bool
	Missed        bool // a try was skipped, and is due once the debt allows
}

// Earmark is the room that is kept for a waiting request.
type Earmark struct {
	Request *Request
	Keeps   map[string][]placement.Keep // by node
	Seats   map[string][]int            // by node, the member of each of a gang's tasks that has room there
	Lacking []int                       // by member, the tasks without a seat
	Order   []int                       // of the members
	Stuck   int                         // the position in Order of the member that is gathering room
	Next    string                      // the node that keeps room for one task more

	// The rest concerns an earmark that stands from one command to the next.
	Changed   map[Record]int // since it was last right: 1 for a record that came, -1 for one that went
	Mended    bool           // it may differ from what a fresh trial would give
	Tried     bool           // every task had a seat, and the gang was tried for that
	Contested bool           // it has kept room from a waiter
}

// follow notes that a record came or went. A change that is undone leaves no trace.
func (e *Earmark) follow(record Record, sign int) {
	if record == nil {
		return
	}
	if e.Changed[record] += sign; e.Changed[record] == 0 {
		delete(e.Changed, record)
	}
}

package pod

import (
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
)

// NotInSpec is the reason that a pod cannot be placed again.
const NotInSpec placement.Code = "not_in_spec"

// Reseat releases a pod on registered nodes, if it is still placed, and reserves for it afresh without launching
// anything. It has had its turn, so it yields to no earmark. A refusal leaves changes for the caller to undo.
func Reseat(tx *ledger.Tx, seat *ledger.Pod) (*ledger.Pod, *placement.Refusal) {
	j, err := newJob(tx, seat.Service, seat.Name)
	if err != nil {
		return nil, placement.Never(NotInSpec, "%v", err)
	}
	if j.ahead = true; j.seat != nil {
		j.replace()
	}
	switch _, refusal, err := j.run(nil); {
	case err != nil:
		return nil, placement.Never(placement.Insufficient, "%v", err)
	case refusal != nil:
		return nil, refusal
	}
	return tx.Pods.Get(seat.Key()), nil
}

// replace releases the instance, and notes where room was held for it.
func (j *job) replace() {
	if j.landing = j.seat.MovingTo(); j.landing != "" {
		j.ahead = true
	}
	release(j.tx, j.seat)
	j.load()
}

// Scout returns the room that a replace of a pod would take, or why there is none. It changes nothing.
func Scout(tx *ledger.Tx, seat *ledger.Pod) (*ledger.Landing, *placement.Refusal) {
	defer tx.Undo(tx.Mark())
	next, refusal := Reseat(tx, seat)
	if refusal != nil {
		return nil, refusal
	}
	landing, _ := Holdings(tx.Ledger, next)
	return &landing, nil
}

// Holdings sums what a pod holds on its registered node, apart from mount disks, and lists its volumes.
func Holdings(l *ledger.Ledger, seat *ledger.Pod) (sum ledger.Landing, volumes []string) {
	sum.Node, sum.Location = seat.Node, seat.Location
	for r := range l.ReservationsByPod.Of(seat.Key()) {
		claim := r.Claim()
		for _, s := range claim.Resources {
			sum.Resources = sum.Resources.With(s.Name, sum.Resources.Get(s.Name)+s.Amount)
		}
		sum.Devices, sum.Ports = append(sum.Devices, claim.Devices...), append(sum.Ports, claim.Ports...)
		if r.Resource.Volume != nil {
			volumes = append(volumes, r.Resource.Volume.ID)
		}
	}
	slices.Sort(sum.Devices)
	slices.Sort(sum.Ports)
	return sum, volumes
}

// Recall gives back the room that is held for pods on a node.
func Recall(tx *ledger.Tx, node string) {
	for _, seat := range slices.Collect(tx.PodsByLanding.Of(node)) {
		ledger.Edit(tx, seat, func(p *ledger.Pod) { p.Landing = nil })
	}
}

// LeftBehind reports whether a launch may still run on a registered node that its pod has left.
func LeftBehind(l *ledger.Ledger, task *ledger.Task) bool {
	if task.Run == nil || !task.Unwanted || !mayRun(task) || l.Services.Get(task.Service).Source != ledger.Nodes {
		return false
	}
	seat := l.Pods.Get(ledger.Scoped(task.Service, task.Pod))
	return seat == nil || seat.Node != task.Node
}

// TypeOf returns the type in a pod's name.
func TypeOf(name string) string { return name[:max(strings.LastIndexByte(name, '-'), 0)] }

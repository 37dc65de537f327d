package inventory

import (
	"reflect"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/drain"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// PutNodes adds or replaces nodes. A fault's field starts with an index. After an error the caller undoes the command.
func PutNodes(tx *ledger.Tx, documents []NodeDocument) error {
	return putNodes(tx, documents, func(i int) string { return problem.Item("", i) })
}

// PutNode is PutNodes for one node, whose faults have no index.
func PutNode(tx *ledger.Tx, document *NodeDocument) error {
	return PutAlike(tx, []NodeDocument{*document})
}

// PutAlike is PutNodes for nodes that were made from one description, and so have its faults, without an index.
func PutAlike(tx *ledger.Tx, documents []NodeDocument) error {
	return putNodes(tx, documents, func(int) string { return "" })
}

func putNodes(tx *ledger.Tx, documents []NodeDocument, field func(i int) string) error {
	var faults problem.Faults
	nodes, seen := make([]*node.Node, len(documents)), make(map[string]bool, len(documents))
	var names []string
	for i := range documents {
		n, err := documents[i].read(tx.Config)
		if err != nil {
			faults.Include(field(i), err)
		} else if seen[n.ID] {
			faults.Add(problem.Join(field(i), "id"), "duplicate", "%q is given twice", n.ID)
		}
		for _, s := range n.Resources {
			if _, known := tx.Fleet.Registry.Slot(s.Name); !known && len(faults) == 0 && !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
				faults.Include(problem.Join(field(i), "resources"), checkRoomFor(tx.Ledger, names))
			}
		}
		nodes[i], seen[n.ID] = n, true
	}
	for i := 0; i < len(nodes) && len(faults) == 0; i++ {
		if err := keepCordon(tx.Nodes.Get(nodes[i].ID), nodes[i], &documents[i]); err != nil {
			return err
		}
		if err := tx.Fleet.Admits(nodes[i]); err != nil {
			faults.Add(problem.Join(field(i), "resources"), "overflow", "the sum over all nodes %v", err)
		} else if !reflect.DeepEqual(tx.Nodes.Get(nodes[i].ID), nodes[i]) {
			// Agents that report the same node again and again then cost no write.
			tx.Put(nodes[i])
		}
	}
	return faults.Err()
}

// keepCordon carries a cordon over to a node's new description, unless that says ready.
func keepCordon(old, next *node.Node, document *NodeDocument) error {
	if old == nil || !old.Cordon {
		return nil
	}
	if strings.TrimSpace(string(document.State)) == "" {
		next.State = node.Cordoned
	}
	if next.State == node.Ready && old.Drain != "" {
		return drain.Busy(old)
	}
	next.Cordon, next.Drain = next.State != node.Ready, old.Drain
	return nil
}

// SetDown marks a node as down, or as back, and keeps its description. One that comes back keeps its cordon.
func SetDown(tx *ledger.Tx, id string, down bool) error {
	n := tx.Nodes.Get(id)
	if n == nil {
		return problem.Missing("node", id)
	}
	next := *n
	switch {
	case down == (n.State == node.Down):
		return nil
	case down:
		next.State = node.Down
	case n.Cordon:
		next.State = node.Cordoned
	default:
		next.State = node.Ready
	}
	tx.Put(&next)
	return nil
}

// Statement returns the books of a node that was just put, once the moves and the waiters have had their turn at it.
func Statement(tx *ledger.Tx, id string) node.Statement {
	drain.Settle(tx)
	return tx.Fleet.Account(id).Statement()
}

// checkRoomFor refuses names that would take a cluster past its limit of resources.
func checkRoomFor(l *ledger.Ledger, names []string) error {
	total := l.Fleet.Registry.Len()
	for _, name := range resource.NewSet(append(l.Config.Named(), names...)...) {
		if _, known := l.Fleet.Registry.Slot(name); !known {
			total++
		}
	}
	if total > resource.MaxTypes {
		return problem.New(problem.Invalid, "too_many", "would give the cluster more than %d kinds of resource", resource.MaxTypes)
	}
	return nil
}

// DeleteNode removes a node that holds nothing.
func DeleteNode(tx *ledger.Tx, id string) error {
	n := tx.Nodes.Get(id)
	if n == nil {
		return problem.Missing("node", id)
	}
	if tasks, volumes, reservations := holdings(tx.Ledger, id); len(tasks)+len(volumes)+len(reservations) > 0 {
		return problem.New(problem.Conflict, "node_in_use",
			"the node is in use (tasks: %d, volumes: %d, reservations: %d); release those or, if it is dead, mark it down and write it off",
			len(tasks), len(volumes), len(reservations))
	}
	pod.Recall(tx, id)
	tx.Delete(n)
	return nil
}

// Loss is what went with a node that was written off.
type Loss struct {
	Tasks   []*ledger.Task
	Volumes []*ledger.Volume
	Pods    []*ledger.Pod
}

// WriteOff removes a dead node with all that it holds. Requests that were waiting for its volumes stop waiting.
func WriteOff(tx *ledger.Tx, id string) (loss Loss, _ error) {
	n := tx.Nodes.Get(id)
	switch {
	case n == nil:
		return loss, problem.Missing("node", id)
	case n.State != node.Down:
		return loss, problem.New(problem.Conflict, "node_not_down", "the node is %s; only one whose state is down can be written off", n.State)
	}
	var reservations []*ledger.Reservation
	loss.Tasks, loss.Volumes, reservations = holdings(tx.Ledger, id)
	for _, task := range loss.Tasks {
		if task.Request == "" {
			tx.Delete(task)
		} else if err := request.ReleaseTask(tx, task.ID); err != nil {
			return loss, err
		}
	}
	for _, volume := range loss.Volumes {
		if volume.Reservation != nil {
			continue
		}
		if waiter := tx.Requests.Get(tx.Volumes.Get(volume.ID).Request); waiter != nil {
			request.Cancel(tx, waiter)
		}
		tx.Delete(volume)
	}
	for _, reservation := range reservations {
		tx.Delete(reservation)
	}
	for _, seat := range slices.Collect(tx.PodsByNode.Of(id)) {
		if onNodes(tx.Ledger, seat.Service) {
			loss.Pods = append(loss.Pods, seat)
			pod.Unseat(tx, seat)
		}
	}
	pod.Recall(tx, id)
	tx.Delete(n)
	return loss, nil
}

// holdings leaves out what is on a Mesos agent that happens to have the node's id.
func holdings(l *ledger.Ledger, id string) (tasks []*ledger.Task, volumes []*ledger.Volume, reservations []*ledger.Reservation) {
	for task := range l.TasksByNode.Of(id) {
		if task.Live() && onNodes(l, task.Service) {
			tasks = append(tasks, task)
		}
	}
	for volume := range l.VolumesByNode.Of(id) {
		if onNodes(l, volume.Service) {
			volumes = append(volumes, volume)
		}
	}
	for reservation := range l.ReservationsByNode.Of(id) {
		if !reservation.Offered {
			reservations = append(reservations, reservation)
		}
	}
	return tasks, volumes, reservations
}

func onNodes(l *ledger.Ledger, service string) bool {
	return service == "" || l.Services.Get(service).Source == ledger.Nodes
}

package http

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/engine"
)

// scrapePatience bounds a scrape, since the other metrics matter most while a cluster is stuck.
const scrapePatience = 2 * time.Second

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("berth_"+name, help, append([]string{"cluster"}, labels...), nil)
}

var (
	upGauge       = gauge("cluster_up", "1 if the cluster answered this scrape, and 0 if it is loading or its store is stuck.")
	revisionGauge = gauge("cluster_revision", "The last committed revision.")
	watchersGauge = gauge("watchers", "Open event streams.")
	nodesGauge    = gauge("nodes", "Registered nodes.", "state")
	volumesGauge  = gauge("volumes", "Persistent volumes.", "state")
	tasksGauge    = gauge("tasks", "Tasks, with the ended launches that services still have a record of.")
	waitingGauge  = gauge("waiting_requests", "Requests with tasks that wait for a place.")

	capacityGauge = gauge("resource_capacity", "What the nodes that are not down have, in base units.", "partition", "resource")
	usedGauge     = gauge("resource_used", "What is held on the nodes that are not down, in base units.", "partition", "resource")
	freeGauge     = gauge("resource_free", "What is free on the nodes that take work, in base units.", "partition", "resource")

	queueWaitingGauge    = gauge("queue_waiting_requests", "Waiting requests in a queue and beneath it.", "partition", "queue")
	queueUsedGauge       = gauge("queue_used", "What a queue and those beneath it use, in base units.", "partition", "queue", "resource")
	queueGuaranteedGauge = gauge("queue_guaranteed", "A queue's guarantee, in base units.", "partition", "queue", "resource")
	queueMaximumGauge    = gauge("queue_maximum", "A queue's maximum, in base units.", "partition", "queue", "resource")
)

// sample is one value of a gauge. It is cheap to note while a cluster's lock is held.
type sample struct {
	gauge  *prometheus.Desc
	value  float64
	labels []string // beside the cluster
}

type samples []sample

func (s *samples) add(gauge *prometheus.Desc, value int, labels ...string) {
	*s = append(*s, sample{gauge, float64(value), labels})
}

func (s *samples) addAmount(gauge *prometheus.Desc, amount resource.Amount, labels ...string) {
	*s = append(*s, sample{gauge, float64(amount) / float64(resource.One), labels})
}

// reading is the samples of one scrape, by cluster.
type reading map[string]samples

// Describe sends nothing, which lets a reading hold any series.
func (reading) Describe(chan<- *prometheus.Desc) {}

func (r reading) Collect(out chan<- prometheus.Metric) {
	for cluster, all := range r {
		for _, s := range all {
			out <- prometheus.MustNewConstMetric(s.gauge, prometheus.GaugeValue, s.value, append([]string{cluster}, s.labels...)...)
		}
	}
}

// readClusters reads them all at once, since each read waits for the commit that is under way.
func (m *metrics) readClusters(ctx context.Context, clusters map[string]*engine.Cluster) reading {
	ctx, cancel := context.WithTimeout(ctx, scrapePatience)
	defer cancel()
	type result struct {
		cluster string
		found   samples
		err     error
	}
	all, results := reading{}, make(chan result, len(clusters))
	for name, cluster := range clusters {
		all[name] = samples{{gauge: upGauge}}
		go func() {
			r := result{cluster: name}
			r.err = cluster.Read(ctx, func(tx *ledger.Tx) error {
				r.found = measure(tx)
				return nil
			})
			results <- r
		}()
	}
	for range clusters {
		select {
		case r := <-results:
			if r.err == nil {
				r.found.add(upGauge, 1)
				r.found.add(watchersGauge, m.watching(r.cluster))
				all[r.cluster] = r.found
			}
		case <-ctx.Done():
			return all
		}
	}
	return all
}

// measure passes over nodes, volumes and queues, but not over tasks or requests.
func measure(tx *ledger.Tx) (s samples) {
	s.add(revisionGauge, int(tx.Revision))
	s.add(tasksGauge, tx.Tasks.Len())
	s.add(waitingGauge, tx.Queues.Waiting())
	volumes := map[ledger.VolumeState]int{ledger.Attached: 0, ledger.Kept: 0, ledger.Wiping: 0}
	for v := range tx.Volumes.After("") {
		volumes[v.State]++
	}
	for state, n := range volumes {
		s.add(volumesGauge, n, string(state))
	}
	s.addFleet(tx)
	s.addQueues(tx)
	return s
}

func (s *samples) addFleet(tx *ledger.Tx) {
	states := map[node.State]int{node.Ready: 0, node.Cordoned: 0, node.Down: 0}
	unused := map[string]resource.Vector{} // by partition; unlike the fleet's total, it covers nodes that take no work
	for n := range tx.Nodes.After("") {
		if states[n.State]++; n.State != node.Down {
			unused[n.Partition] = unused[n.Partition].Shift(tx.Fleet.Account(n.ID).Free.Scalars, 1)
		}
	}
	for state, n := range states {
		s.add(nodesGauge, n, string(state))
	}
	for _, partition := range tx.Fleet.Partitions() {
		totals := tx.Fleet.Totals(partition)
		for slot := range tx.Fleet.Registry.Len() {
			if name := tx.Fleet.Registry.Name(slot); tx.Fleet.Provides(name) {
				s.addAmount(capacityGauge, totals.Capacity.At(slot), partition, name)
				s.addAmount(usedGauge, totals.Capacity.At(slot)-unused[partition].At(slot), partition, name)
				s.addAmount(freeGauge, totals.Free.At(slot), partition, name)
			}
		}
	}
}

// addQueues leaves out idle queues, which may be every queue in every partition.
func (s *samples) addQueues(tx *ledger.Tx) {
	for book := range tx.Queues.Opened() {
		if book.Tasks == 0 && book.Waiters == 0 {
			continue
		}
		s.add(queueWaitingGauge, book.Waiters, book.Partition, book.Queue)
		limits, used := book.Limits(), tx.Fleet.Registry.Amounts(book.Used)
		// A limit needs a use to be compared with, even if that is 0.
		for _, limit := range slices.Concat(limits.Guaranteed, limits.Maximum) {
			if !slices.ContainsFunc(used, func(u resource.Scalar) bool { return u.Name == limit.Name }) {
				used = append(used, resource.Scalar{Name: limit.Name})
			}
		}
		for gauge, amounts := range map[*prometheus.Desc]resource.Amounts{
			queueUsedGauge: used, queueGuaranteedGauge: limits.Guaranteed, queueMaximumGauge: limits.Maximum,
		} {
			for _, a := range amounts {
				s.addAmount(gauge, a.Amount, book.Partition, book.Queue, a.Name)
			}
		}
	}
}

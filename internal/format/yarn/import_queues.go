package yarn

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

const (
	schedulerPrefix = "yarn.scheduler.capacity."
	labelsKey       = "accessible-node-labels"
	legacyKey       = schedulerPrefix + "legacy-queue-mode.enabled"
)

// Queue is a queue as an import leaves it, with what it inherits worked out.
type Queue struct {
	Name   string                          `json:"name"`
	Leaf   bool                            `json:"leaf"`
	State  string                          `json:"state"`
	Access []string                        `json:"accessibleNodeLabels"`
	Label  string                          `json:"defaultNodeLabelExpression,omitempty"`
	Quotas map[string]config.QuotaDocument `json:"quotas"` // by partition
}

// ReadQueues reads capacity-scheduler.xml.
func ReadQueues(text []byte) (Import, error) {
	p, err := readProperties(text)
	if err != nil {
		return nil, err
	}
	if key := schedulerPrefix + "root.queues"; len(items(p[key])) == 0 {
		return nil, problem.At(problem.Invalid, key, "required", "is required")
	}
	labels := map[string][]string{}
	for _, key := range p.keys() {
		queue, rest, _ := strings.Cut(strings.TrimPrefix(key, schedulerPrefix), "."+labelsKey+".")
		if label, last, _ := strings.Cut(rest, "."); label != "" && (last == "capacity" || last == "maximum-capacity") {
			labels[queue] = append(labels[queue], label)
		}
	}
	return func(tx *ledger.Tx) (*Report, error) {
		ts, err := loadTypes(tx.Ledger)
		if err != nil {
			return nil, err
		}
		r := &queueReader{properties: maps.Clone(p), types: ts, labels: labels}
		switch legacy := strings.ToLower(r.take(legacyKey)); legacy {
		case "", "true", "false":
			r.mixes = legacy == "false"
		default:
			r.faults.Add(legacyKey, "invalid", "must be true or false")
		}
		if r.read(config.Root); len(r.faults) > 0 {
			return nil, r.faults.Err()
		}
		if err := putQueues(tx, r.queues); err != nil {
			return nil, err
		}
		return &Report{Ignored: r.keys(), Queues: showQueues(tx.Config, r.queues)}, nil
	}, nil
}

type queueReader struct {
	properties
	types  types
	labels map[string][]string // by queue, those that have capacity keys
	mixes  bool                // siblings may differ in mode
	queues []config.QueueDocument
	faults problem.Faults
}

// read adds a queue and all beneath it, and returns its capacity by partition.
func (r *queueReader) read(path string) map[string]share {
	prefix := schedulerPrefix + path + "."
	queue, shares := config.QueueDocument{Name: path}, map[string]share{}
	r.readQuotas(&queue, shares)
	r.readAccess(&queue)
	r.readTaskMaximum(&queue)
	switch strings.ToUpper(r.take(prefix + "state")) {
	case "", "RUNNING":
	case "STOPPED":
		queue.Stopped = true
	default:
		r.faults.Add(prefix+"state", "invalid", "must be RUNNING or STOPPED")
	}
	r.queues = append(r.queues, queue)
	var children []map[string]share
	names := items(r.take(prefix + "queues"))
	for i, name := range names {
		switch {
		case len(r.queues) >= config.MaxQueues || len(names) > config.MaxQueues:
			r.faults.Add(prefix+"queues", "too_many", "is past the limit of %d queues", config.MaxQueues)
			return shares
		case strings.Contains(name, ".") || slices.Contains(names[:i], name):
			r.faults.Add(prefix+"queues", "invalid", "%.64q has a dot, or is given twice", name)
		default:
			children = append(children, r.read(path+"."+name))
		}
	}
	if len(children) > 0 && !r.mixes && len(r.faults) == 0 {
		r.faults.Include(prefix+"queues", checkSiblings(path, shares, children))
	}
	return shares
}

func (r *queueReader) readQuotas(queue *config.QueueDocument, shares map[string]share) {
	quotas := map[string]config.QuotaDocument{}
	for _, label := range resource.NewSet(append([]string{""}, r.labels[queue.Name]...)...) {
		prefix := schedulerPrefix + queue.Name + "."
		if label != "" {
			prefix += labelsKey + "." + label + "."
		}
		var given string
		switch key := prefix + "capacity"; {
		case queue.Name != config.Root:
			given = cmp.Or(r.take(key), "0")
		case strings.ContainsAny(r.properties[key], "[w"):
			given = "100" // YARN passes over a weight or amounts on root, which files in those modes often have
		default:
			given = cmp.Or(r.take(key), "100")
		}
		most := r.take(prefix + "maximum-capacity")
		if number, _ := resource.Round(most); most == "" || number == -resource.One {
			most = "100"
		}
		guaranteed, err := r.types.parseShare(given)
		r.faults.Include(prefix+"capacity", err)
		maximum, err := r.types.parseShare(most)
		r.faults.Include(prefix+"maximum-capacity", err)
		if queue.Name == config.Root && label == "" && guaranteed.number != hundred {
			r.faults.Add(prefix+"capacity", "invalid", "root is fixed at 100")
		}
		shares[label], quotas[label] = guaranteed, config.QuotaDocument{Guaranteed: guaranteed.portions, Maximum: maximum.portions}
	}
	queue.Quotas = quotas
	if own := shares[""]; queue.Name != config.Root {
		queue.Guaranteed = resource.Quantities{config.Every: "0%"}
		// Idle room is shared out in proportion to the guarantees.
		if own.number > 0 {
			queue.Weight = &own.number
		}
	}
}

func (r *queueReader) readAccess(queue *config.QueueDocument) {
	prefix := schedulerPrefix + queue.Name + "."
	// A blank is a value here: it means no labels. Root always has all, so any other list stays unread.
	if given := r.properties[prefix+labelsKey]; queue.Name != config.Root || strings.TrimSpace(given) == config.Every {
		if list := items(r.take(prefix + labelsKey)); given != "" {
			queue.Partitions = list
		}
	}
	given := r.properties[prefix+"default-node-label-expression"]
	if label := r.take(prefix + "default-node-label-expression"); given != "" {
		queue.DefaultLabel = &label
	}
}

func (r *queueReader) readTaskMaximum(queue *config.QueueDocument) {
	key := schedulerPrefix + queue.Name + ".maximum-allocation"
	if pairs := r.take(key); pairs != "" {
		amounts, err := r.types.parsePairs(pairs, capacity)
		r.faults.Include(key, err)
		queue.TaskMaximum = amounts.Quantities()
		return
	}
	var amounts resource.Amounts
	for i, suffix := range []string{"-mb", "-vcores"} {
		if text := r.take(key + suffix); text != "" && text != "-1" {
			amount, err := r.types[i].parse(text, capacity)
			r.faults.Include(key+suffix, err)
			amounts = amounts.With(r.types[i].native, amount)
		}
	}
	queue.TaskMaximum = amounts.Quantities()
}

// putQueues replaces the queues of the last import. Other queues stay, and so do settings that the file has no key for.
func putQueues(tx *ledger.Tx, queues []config.QueueDocument) error {
	kept, err := loadImports(tx.Ledger)
	if err != nil {
		return err
	}
	document, live := tx.Config.Document, map[string]config.QueueDocument{}
	for _, queue := range document.Queues {
		live[queue.Name] = queue
	}
	document.Queues = slices.DeleteFunc(slices.Clone(document.Queues), func(q config.QueueDocument) bool { return slices.Contains(kept.Queues, q.Name) })
	kept.Queues = nil
	for i := range queues {
		queue := &queues[i]
		queue.Preemption, queue.GraceSeconds = live[queue.Name].Preemption, live[queue.Name].GraceSeconds
		kept.Queues = append(kept.Queues, queue.Name)
	}
	document.Queues = merge(document.Queues, queues, func(q config.QueueDocument) string { return q.Name })
	return cmp.Or(putConfig(tx, document), importsSlot.save(tx, kept))
}

// showQueues takes parents before their children.
func showQueues(settings *config.Config, documents []config.QueueDocument) (queues []Queue) {
	access := map[string][]string{"": {config.Every}}
	for _, document := range documents {
		queue := settings.Queue(document.Name)
		if access[queue.Name] = document.Partitions; document.Partitions == nil {
			access[queue.Name] = access[config.ParentOf(queue.Name)]
		}
		state := "RUNNING"
		if queue.Stopped {
			state = "STOPPED"
		}
		queues = append(queues, Queue{queue.Name, len(queue.Children) == 0, state, access[queue.Name], queue.DefaultLabel, document.Quotas})
	}
	return queues
}

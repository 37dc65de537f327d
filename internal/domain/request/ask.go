// Package request is the life of a request on registered nodes: its terms, its turn, its tasks and its end.
package request

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/config"
	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/queue"
	"github.com/berth/berth/internal/domain/resource"
)

// Limits on one request.
const (
	MaxCount   = 10_000 // tasks, over all members
	MaxMembers = 1000
	MaxWishes  = 1000 // hosts, and racks
	MaxTags    = 32
	MaxTTL     = 30 * 24 * 60 * 60 // seconds
)

// Ask is a request as a caller words it.
type Ask struct {
	ID string `json:"id"`
	// A request has either one Shape, or Members, which make it a gang.
	Shape
	Members []MemberAsk `json:"members"`
	Gang    bool        `json:"gang"`
	Wait    *bool       `json:"wait"`
	DryRun  bool        `json:"dry_run"`
	Explain bool        `json:"explain"` // score the nodes that are chosen
	Queue   string      `json:"queue"`
	queue.Rank
	Label       *string               `json:"label_expression"` // nil takes the queue's default
	Policy      placement.Policy      `json:"policy"`
	Node        string                `json:"node"`
	Locality    *LocalityAsk          `json:"locality"`
	Constraints [][]string            `json:"constraints"`
	Tags        []string              `json:"tags"`
	Affinity    []constraint.Affinity `json:"affinity"`
	TTL         *int32                `json:"ttl_seconds"`
	// Wishes takes the place of Locality, for an adapter that counts its wishes.
	Wishes   *ledger.Locality `json:"-"`
	NoBorrow bool             `json:"-"`
	Quiet    bool             `json:"-"` // the caller needs no tasks or reasons in the result
}

// LocalityAsk names where tasks should go. Unless Relax is false, that is only a preference.
type LocalityAsk struct {
	Hosts []string `json:"hosts"`
	Racks []string `json:"racks"`
	Relax *bool    `json:"relax"`
}

// Tasks is the number of tasks asked for.
func (a *Ask) Tasks() (n int) {
	if len(a.Members) == 0 {
		return a.count()
	}
	for i := range a.Members {
		n += min(max(a.Members[i].count(), 0), MaxCount+1)
	}
	return n
}

// worded is terms as they were asked for, before any default or limit of the cluster is applied.
// Equal ones are the same call, however their amounts were spelled.
type worded struct {
	ledger.Terms
	Label *string `json:"label,omitzero"`
}

// read checks all of an ask that does not depend on live state.
func (a *Ask) read(settings *config.Config, known *constraint.Known) (worded, error) {
	var faults problem.Faults
	w := worded{Label: a.Label, Terms: ledger.Terms{
		Gang: a.Gang || len(a.Members) > 0, Drop: a.Wait != nil && !*a.Wait, Queue: a.Queue, Rank: a.Rank,
		Policy: a.Policy, Node: a.Node, Locality: cmp.Or(a.Wishes, a.Locality.wishes()), Affinity: a.Affinity,
		NoBorrow: a.NoBorrow,
	}}
	if a.ID != "" {
		faults.Include("id", problem.CheckID(a.ID))
	}
	w.Members = a.readMembers(settings, &faults)
	faults.Include("policy", config.CheckPolicy(a.Policy))
	if a.Node != "" {
		faults.Include("node", problem.CheckID(a.Node))
	}
	faults.Include("locality", checkLocality(w.Locality))
	if w.Locality != nil && a.Node != "" {
		faults.Add("locality", "invalid", "cannot be combined with node")
	}
	var err error
	w.Rules, err = known.Rules(a.Constraints)
	faults.Include("constraints", err)
	faults.Include("affinity", constraint.CheckAffinities(a.Affinity))
	faults.Include("tags", checkNames(a.Tags, MaxTags))
	if len(a.Tags) > 0 {
		w.Tags = resource.NewSet(a.Tags...)
	}
	if a.TTL != nil {
		w.TTL = *a.TTL
		faults.Include("ttl_seconds", checkTTL(w.TTL))
	}
	return w, faults.Err()
}

func (a *Ask) readMembers(settings *config.Config, faults *problem.Faults) []ledger.Member {
	if len(a.Members) == 0 {
		member, err := a.Shape.read(settings, a.Node)
		faults.Include("", err)
		return []ledger.Member{member}
	}
	switch {
	case len(a.Members) > MaxMembers:
		faults.Include("members", problem.TooMany(len(a.Members), MaxMembers))
		return nil
	case a.given():
		faults.Add("members", "invalid", "each member has its own count, profile, resources, devices, ports, volumes and shared; leave those out beside it")
	case a.Tasks() > MaxCount:
		faults.Add("members", "too_many", "ask for more than %d tasks in all", MaxCount)
	}
	members := make([]ledger.Member, len(a.Members))
	named := map[string]bool{}
	for i := range a.Members {
		field, name := problem.Item("members", i), a.Members[i].Name
		member, err := a.Members[i].read(settings, a.Node)
		faults.Include(field, err)
		faults.Include(field+".name", checkName(name, named))
		member.Name = name
		members[i] = member
	}
	return members
}

func (l *LocalityAsk) wishes() *ledger.Locality {
	if l == nil {
		return nil
	}
	wishes := func(names []string) (list []ledger.Wish) {
		for _, name := range names {
			list = append(list, ledger.Wish{Name: name})
		}
		return list
	}
	return &ledger.Locality{Hosts: wishes(l.Hosts), Racks: wishes(l.Racks), Relax: l.Relax == nil || *l.Relax}
}

func checkLocality(l *ledger.Locality) error {
	var faults problem.Faults
	switch {
	case l == nil:
	case l.Counted && max(len(l.Hosts), len(l.Racks)) > MaxWishes:
		return problem.TooMany(max(len(l.Hosts), len(l.Racks)), MaxWishes)
	case l.Counted:
	case len(l.Hosts)+len(l.Racks) == 0 && !l.Relax:
		faults.Add("", "invalid", "names no host or rack, and does not relax, so nothing could meet it")
	default:
		faults.Include("hosts", checkNames(names(l.Hosts), MaxWishes))
		faults.Include("racks", checkNames(names(l.Racks), MaxWishes))
	}
	return faults.Err()
}

func names(wishes []ledger.Wish) (list []string) {
	for _, wish := range wishes {
		list = append(list, wish.Name)
	}
	return list
}

func checkTTL(seconds int32) error {
	if seconds < 1 || seconds > MaxTTL {
		return problem.New(problem.Invalid, "out_of_range", "must be from 1 to %d", MaxTTL)
	}
	return nil
}

func checkNames(list []string, most int) error {
	if len(list) > most {
		return problem.TooMany(len(list), most)
	}
	if i := slices.IndexFunc(list, func(name string) bool { return checkName(name, nil) != nil }); i >= 0 {
		return problem.Under(problem.Item("", i), checkName(list[i], nil))
	}
	return nil
}

// checkName refuses an empty or malformed name and, given seen, one that it already holds.
func checkName(name string, seen map[string]bool) error {
	switch {
	case name == "":
		return problem.New(problem.Invalid, "required", "must not be empty")
	case seen[name]:
		return problem.New(problem.Invalid, "duplicate", "%.64q is given twice", name)
	case seen != nil:
		seen[name] = true
	}
	return problem.CheckText(name)
}

package pod

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/offer"
	"github.com/berth/berth/internal/domain/placement"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
)

// booked is the view of a registered node, which has exactly what the ledger says.
type booked struct{}

func (booked) shown(r *ledger.Reservation) (offer.Resource, bool) { return r.Resource, true }

func (booked) runs(string) bool { return true }

// onNodes puts the job on the registered fleet. A refusal may leave changes for the caller to undo.
func (j *job) onNodes(footprint resource.Amounts) (*Plan, *placement.Refusal) {
	for _, s := range footprint {
		if !j.tx.Knows(s.Name) {
			refusal := placement.Never(placement.Insufficient, "no node has any %s", s.Name)
			refusal.Reasons[0].Resource = s.Name
			return nil, refusal
		}
	}
	d, bar := j.diff(booked{})
	if bar.Code != "" {
		return nil, placement.Refuse(bar.Code, "%s", bar.Message)
	}
	j.giveBack(d, "")
	choice, refusal := j.search(j.demand(d, j.tx.Fleet.Registry))
	if refusal != nil {
		return nil, refusal
	}
	return j.record(d, &place{
		Grant: choice.Grant, node: choice.Node.ID, framework: cmp.Or(j.service.Framework, j.service.ID), location: choice.Node.Location,
		free: func(name string) offer.Resource { return offer.Resource{Name: name} },
		disk: func(m node.Mount) offer.Resource {
			return offer.Resource{Name: resource.Disk, Value: resource.ScalarValue(m.Size), Source: &offer.Source{Type: offer.Mount, Root: &m.Root, Profile: m.Profile}}
		},
	}), nil
}

func (j *job) search(demand placement.Demand) (placement.Choice, *placement.Refusal) {
	q := &placement.Query{Demand: demand, Policy: j.tx.Config.Document.Policy, Partitions: []string{""}}
	if j.seat == nil {
		q.Rules, q.Peers = j.podType.Constraints, j.tx.Peers(j.service.ID, j.podType.Type)
		// A partition is to nodes what a static reservation is to agents.
		if slices.Contains(j.tx.Partitions(), j.podType.PreReservedRole) {
			q.Partitions[0] = j.podType.PreReservedRole
		}
		if j.landing != "" {
			q.Tiers = []placement.Tier{{Nodes: []string{j.landing}}, {Others: true}}
		}
	} else {
		account := j.tx.Fleet.Account(j.seat.Node)
		// The seat is the pod's own, so only growth is subject to a cordon.
		if demand.Fits(&node.Room{}) && account.State != node.Down && !j.stranded(account.Deficit()) {
			return placement.Choice{Node: account}, nil
		}
		q.Partitions[0], q.Tiers = account.Partition, []placement.Tier{{Nodes: []string{account.ID}}}
	}
	room := request.RoomFor(j.tx)
	room.Bind(q)
	choice, found := j.tx.Fleet.Search(q).Next()
	if found && !j.ahead && room.Heed(q, choice.Node.Partition) {
		choice, found = j.tx.Fleet.Search(q).Next()
	}
	if !found {
		return choice, j.tx.Fleet.Explain(q)
	}
	return choice, nil
}

// stranded reports whether the pod holds a device, port or disk that its node no longer has.
func (j *job) stranded(deficit node.Deficit) bool {
	return slices.ContainsFunc(j.held, func(r *ledger.Reservation) bool {
		claim := r.Claim()
		return claim.Mount != nil && slices.Contains(deficit.Mounts, claim.Mount.Root) || slices.ContainsFunc(claim.Ports, deficit.Ports.Has) ||
			slices.ContainsFunc(claim.Devices, func(device int) bool { return slices.Contains(deficit.Devices, device) })
	})
}

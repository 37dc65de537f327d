package placement

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// Keep is room set aside on a node for a demand that waits for it.
type Keep struct {
	Demand Demand
	// Coming is the least of each scalar that must be freed before the demand can start anyway.
	// Others may use that much meanwhile, since it cannot delay the demand.
	Coming resource.Vector
}

// Spare returns what is left of a room for others.
func Spare(room *node.Room, keeps []Keep) *node.Room {
	for i := range keeps {
		room = keeps[i].spare(room)
	}
	return room
}

// crowdOut reports whether keeps leave too little of some scalar. A search may step over thousands of
// kept nodes, and this spares it building what is left of each.
func crowdOut(keeps []Keep, free, wanted resource.Vector) bool {
	for slot, amount := range wanted {
		left := free.At(slot)
		for i := 0; amount > 0 && left >= amount && i < len(keeps); i++ {
			if left -= max(keeps[i].Demand.Scalars.At(slot)-keeps[i].Coming.At(slot), 0); left < amount {
				return true
			}
		}
	}
	return false
}

func (k *Keep) spare(room *node.Room) *node.Room {
	d := &k.Demand
	keep := k.Coming.Sub(d.Scalars).Deficit()
	spare := &node.Room{
		Scalars: keep.Sub(room.Scalars).Deficit(),
		Devices: slices.Clone(room.Devices),
		Ports:   room.Ports,
		Mounts:  slices.Clone(room.Mounts),
	}
	// A share on a device spoils all of it for a whole gpu, so the emptiest devices are kept entire.
	devices := slices.Clone(d.Devices)
	if len(devices) == 0 {
		for device := range room.Devices {
			devices = append(devices, device)
		}
		slices.SortStableFunc(devices, func(a, b int) int { return cmp.Compare(room.Devices[b], room.Devices[a]) })
		devices = devices[:min(len(devices), int((keep.At(resource.GPUsSlot)+resource.One-1)/resource.One))]
	}
	for _, device := range devices {
		if device < len(spare.Devices) {
			spare.Devices[device] = 0
		}
	}
	for _, port := range d.Ports {
		wanted := resource.Only(port.Number)
		if port.Number == 0 {
			if wanted = port.Within.Intersect(spare.Ports); len(port.Within) == 0 {
				wanted = spare.Ports
			}
			if len(wanted) > 0 {
				wanted = resource.Only(wanted[0].Begin)
			}
		}
		spare.Ports = spare.Ports.Subtract(wanted)
	}
	for _, mount := range d.Mounts {
		if i := slices.IndexFunc(spare.Mounts, mount.suits); i >= 0 {
			spare.Mounts = slices.Delete(spare.Mounts, i, i+1)
		}
	}
	return spare
}

package placement

import (
	"slices"

	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
)

// Summary is the number of components that come before the scalars in a Supply or a Need:
// the gpus that one task could get, ports, mount disks, and the largest of those.
const Summary = 4

const gpusColumn, portsColumn, mountsColumn = 0, 1, 2

// Supply appends to v a summary of a room. A demand can fit only if its Need is nowhere larger.
func Supply(v resource.Vector, room *node.Room) resource.Vector {
	idle, share := room.Idle()
	var largest resource.Amount
	if n := len(room.Mounts); n > 0 {
		largest = room.Mounts[n-1].Size
	}
	v = append(v, max(share, resource.Amount(idle)*resource.One), resource.Amount(room.Ports.Count()), count(room.Mounts), largest)
	return append(v, room.Scalars...)
}

// plain reports whether a supply has no mount disk or custom resource free.
func plain(supply resource.Vector) bool {
	return supply[mountsColumn] == 0 && !slices.ContainsFunc(supply[Summary+resource.BuiltInSlots:], func(free resource.Amount) bool { return free > 0 })
}

// Need summarises a demand in the layout of Supply.
func (d *Demand) Need() resource.Vector {
	var largest resource.Amount
	for _, mount := range d.Mounts {
		largest = max(largest, mount.Size)
	}
	need := make(resource.Vector, 0, Summary+len(d.Scalars))
	need = append(need, d.Scalars.At(resource.GPUsSlot), resource.Amount(len(d.Ports)), count(d.Mounts), largest)
	return append(need, d.Scalars...)
}

// distance is how far a supply falls short of a need: the sum of the fractions that are lacking.
func distance(need, supply resource.Vector) (sum float64) {
	for slot, wanted := range need {
		if lacking := wanted - max(supply.At(slot), 0); lacking > 0 {
			sum += float64(lacking) / float64(wanted)
		}
	}
	return sum
}

// Package placement decides whether work fits in a room, what it gets there, which node is best,
// and why there is none.
package placement

import (
	"slices"

	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
)

// Demand is all that one task or pod needs from one room.
type Demand struct {
	Scalars resource.Vector // disk includes ROOT volumes; gpus are whole, or below 1
	Devices []int           // if given, the very devices to use, one for each gpu or share
	Ports   []spec.Port
	Mounts  []Mount
}

// Mount asks for one whole disk: the one at Root, if that is given.
type Mount struct {
	spec.Volume
	Root       string
	AnyProfile bool
}

// Grant is what a demand gets. Ports and Mounts are in the demand's order.
type Grant struct {
	Devices []int
	Ports   []int64
	Mounts  []node.Mount
}

// miss is one way in which a room falls short. It is comparable, so that equal misses can be counted.
type miss struct {
	code   Code
	slot   int // of the resource, for Insufficient and Fragmented
	detail string
}

// Assign picks the devices, ports and disks for the demand, or reports that it does not fit.
func (d *Demand) Assign(room *node.Room) (Grant, bool) { return d.assign(room, nil, nil) }

// Fits reports whether the demand can be assigned in a room.
func (d *Demand) Fits(room *node.Room) bool {
	var devices [8]int
	_, fits := d.assign(room, devices[:0], nil)
	return fits
}

// assign is the one fit check. Given missed, it goes on past the first miss and reports each with
// how much is lacking. The grant's devices are appended to devices, which is empty.
func (d *Demand) assign(room *node.Room, devices []int, missed func(m miss, lacking, wanted resource.Amount)) (grant Grant, fits bool) {
	fits = true
	goOn := func(m miss, lacking, wanted resource.Amount) bool {
		fits = false
		if missed != nil {
			missed(m, lacking, wanted)
		}
		return missed != nil
	}
	for slot, wanted := range d.Scalars {
		if free := max(room.Scalars.At(slot), 0); wanted > free && !goOn(miss{code: Insufficient, slot: slot}, wanted-free, wanted) {
			return grant, false
		}
	}
	var m miss
	var lacking resource.Amount
	if gpus := d.Scalars.At(resource.GPUsSlot); gpus > 0 && len(room.Devices) > 0 && gpus <= room.Scalars[resource.GPUsSlot] {
		if grant.Devices, m, lacking = d.assignDevices(room, devices); lacking > 0 && !goOn(m, lacking, gpus) {
			return grant, false
		}
	}
	if len(d.Ports) > 0 {
		if grant.Ports, m, lacking = d.assignPorts(room.Ports); lacking > 0 && !goOn(m, lacking, count(d.Ports)) {
			return grant, false
		}
	}
	if len(d.Mounts) > 0 {
		if grant.Mounts, lacking = d.assignMounts(room.Mounts); lacking > 0 {
			if m = (miss{code: NoMount}); missed != nil {
				m.detail = d.unlistedProfile(room.Mounts)
			}
			goOn(m, lacking, count(d.Mounts))
		}
	}
	return grant, fits
}

func count[T any](items []T) resource.Amount { return resource.Amount(len(items)) * resource.One }

// assignDevices puts a share on the fullest device that holds it, and whole gpus on the lowest idle ones.
func (d *Demand) assignDevices(room *node.Room, devices []int) (_ []int, _ miss, lacking resource.Amount) {
	gpus := d.Scalars.At(resource.GPUsSlot)
	each := min(gpus, resource.One)
	if gpus == 0 {
		return nil, miss{}, 0
	}
	if len(d.Devices) > 0 {
		for _, device := range d.Devices {
			lacking += max(each-resource.Vector(room.Devices).At(device), 0)
		}
		return d.Devices, miss{code: DeviceTaken}, lacking
	}
	idle, largest := room.Idle()
	if gpus >= resource.One {
		largest = resource.Amount(idle) * resource.One
	}
	if largest < gpus {
		return nil, miss{code: Fragmented, slot: resource.GPUsSlot}, gpus - largest
	}
	for device, free := range room.Devices {
		switch {
		case free < each:
		case len(devices) < int(gpus/each):
			devices = append(devices, device)
		case free < room.Devices[devices[0]]:
			devices[0] = device
		}
	}
	return devices, miss{}, 0
}

// assignPorts gives static ports their numbers, then each dynamic one the lowest that leaves the others a number.
func (d *Demand) assignPorts(free resource.Ranges) (ports []int64, m miss, lacking resource.Amount) {
	m = miss{code: NoPorts}
	var dynamic []int
	for i, port := range d.Ports {
		switch {
		case port.Number == 0:
			dynamic = append(dynamic, i)
		case free.Has(port.Number):
			free = free.Subtract(resource.Only(port.Number))
		default:
			if lacking == 0 {
				m = miss{code: PortTaken, detail: resource.Only(port.Number).String()}
			}
			lacking += resource.One
		}
	}
	numbers, unmatched := d.matchPorts(free, dynamic)
	if lacking += resource.Amount(unmatched) * resource.One; lacking > 0 {
		return nil, m, lacking
	}
	ports = make([]int64, len(d.Ports))
	for i, port := range d.Ports {
		if ports[i] = port.Number; port.Number == 0 {
			ports[i], numbers = numbers[0], numbers[1:]
		}
	}
	return ports, m, 0
}

// matchPorts finds numbers for the dynamic ports, which are given by index.
func (d *Demand) matchPorts(free resource.Ranges, dynamic []int) (numbers []int64, unmatched int) {
	// n ports compete for at most n numbers, so each one's n lowest are all the choice that matters.
	lowest := func(allowed resource.Ranges) []int64 {
		numbers := make([]int64, 0, len(dynamic))
		for i := 0; i < len(allowed) && len(numbers) < len(dynamic); i++ {
			for n := allowed[i].Begin; n <= allowed[i].End && len(numbers) < len(dynamic); n++ {
				numbers = append(numbers, n)
			}
		}
		return numbers
	}
	numbers = lowest(free)
	if !slices.ContainsFunc(d.Ports, func(port spec.Port) bool { return len(port.Within) > 0 }) {
		return numbers, len(dynamic) - len(numbers)
	}
	choices := make([][]int64, len(dynamic))
	for i, at := range dynamic {
		if choices[i] = numbers; len(d.Ports[at].Within) > 0 {
			choices[i] = lowest(free.Intersect(d.Ports[at].Within))
		}
	}
	return match(choices)
}

// assignMounts gives each volume the smallest disk that suits it and leaves the others a disk.
func (d *Demand) assignMounts(free []node.Mount) (mounts []node.Mount, lacking resource.Amount) {
	choices := make([][]int, len(d.Mounts))
	for i, wanted := range d.Mounts {
		for at, disk := range free {
			if len(choices[i]) < len(d.Mounts) && wanted.suits(disk) {
				choices[i] = append(choices[i], at)
			}
		}
	}
	disks, unmatched := match(choices)
	if unmatched > 0 {
		return nil, resource.Amount(unmatched) * resource.One
	}
	for _, at := range disks {
		mounts = append(mounts, free[at])
	}
	return mounts, 0
}

// unlistedProfile names the profile of a free disk that a volume would get, if only it listed that.
func (d *Demand) unlistedProfile(free []node.Mount) string {
	for _, wanted := range d.Mounts {
		if wanted.Root != "" || slices.ContainsFunc(free, wanted.suits) {
			continue
		}
		for _, disk := range free {
			if disk.Size >= wanted.Size && disk.Profile != "" {
				return disk.Profile
			}
		}
	}
	return ""
}

func (m *Mount) suits(disk node.Mount) bool {
	if disk.Size < m.Size || m.Root != "" && m.Root != disk.Root {
		return false
	}
	if len(m.Profiles) == 0 {
		return disk.Profile == "" || m.Root != "" || m.AnyProfile
	}
	return slices.Contains(m.Profiles, disk.Profile)
}

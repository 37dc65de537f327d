package api_test

import (
	"fmt"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

func TestPortsAreHeldUntilReleased(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, `{"id":"n1","resources":{"cpus":8},"ports":"80, 9000-9002"}`)
		first := place(s, `{"id":"a","resources":{"cpus":1},"ports":[{"name":"high","within":"9000-9999"},{"name":"any","port":0}]}`)
		equal(t, "ports", first.Ports, map[string]int{"high": 9000, "any": 80})
		s.Restart()
		equal(t, "free ports", getNode(s, "n1").FreePorts, "9001-9002")
		r := refused(s, `{"id":"b","resources":{"cpus":1},"ports":[`+items(3, `{"name":"p#"}`)+`]}`, "not_now", reason{"no_free_port", "ports", 1})
		equal(t, "shortfall", r.Nearest.Shortfall, amounts{"ports": 1})
		s.Delete("/v1/requests/a").Want(204)
		equal(t, "free ports once b has woken", getNode(s, "n1").FreePorts, "9002")
	})
}

func TestPitfall14PortsDoNotClash(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, items(3, `{"id":"n#","resources":{"cpus":8},"ports":"8080-8081,8083"}`))
		r := submit(s, `{"count":4,"wait":false,"resources":{"cpus":1},"ports":[{"name":"any"},{"name":"http","port":8080}]}`)
		held := map[string]map[string]int{}
		for _, task := range r.Tasks {
			held[task.Node] = task.Ports
		}
		ports := map[string]int{"http": 8080, "any": 8081}
		equal(t, "tasks", len(r.Tasks), 3)
		equal(t, "ports by node", held, map[string]map[string]int{"n0": ports, "n1": ports, "n2": ports})
		equal(t, "reasons", r.Reasons, []reason{{"port_unavailable", "ports", 3}})
		refused(s, `{"resources":{"cpus":1},"ports":[{"name":"excluded","port":8082}]}`, "never_fits", reason{"port_unavailable", "ports", 3})
	})
}

func TestWholeGPUsAvoidSharedDevices(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, `{"id":"n1","resources":{"gpus":4}}`)
		equal(t, "a share", place(s, `{"resources":{"gpus":0.25}}`).Devices, []int{0})
		equal(t, "two whole", place(s, `{"id":"two","resources":{"gpus":2}}`).Devices, []int{1, 2})
		equal(t, "another share", place(s, `{"resources":{"gpus":0.5}}`).Devices, []int{0})
		s.Restart()
		equal(t, "free", getNode(s, "n1").FreeDevices, []float64{0.25, 0, 0, 1})
		s.Delete("/v1/requests/two").Want(204)
		equal(t, "three whole", place(s, `{"resources":{"gpus":3}}`).Devices, []int{1, 2, 3})
	})
}

func TestPitfall29SharesDoNotSpanDevices(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, `{"id":"n1","resources":{"gpus":2}}`)
		submit(s, `{"count":2,"resources":{"gpus":0.75}}`)
		r := refused(s, `{"wait":false,"resources":{"gpus":0.5}}`, "not_now", reason{"fragmented", "gpus", 1})
		equal(t, "shortfall", r.Nearest.Shortfall, amounts{"gpus": 0.25})
		equal(t, "quarters pending", submit(s, `{"count":2,"resources":{"gpus":0.25}}`).Pending, 0)

		// A search over orderings of equal devices would not end.
		addNodes(s, `{"id":"wide","resources":{"gpus":1024}}`)
		equal(t, "devices", len(place(s, `{"resources":{"gpus":512}}`).Devices), 512)
	})
}

func TestPitfall28SmallTasksLeaveAWholeGPUNodeWhole(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, items(2, `{"id":"n#","resources":{"cpus":32,"gpus":8}}`))
		place(s, `{"node":"n1","resources":{"cpus":2,"gpus":1}}`)
		for _, gpus := range []string{"1", "0.5", "2", "0.25"} {
			equal(t, gpus+" gpus", place(s, `{"resources":{"cpus":2,"gpus":`+gpus+`}}`).Node, "n1")
		}
		equal(t, "the large task", place(s, `{"resources":{"cpus":32,"gpus":8}}`).Node, "n0")
	})
}

func TestPitfall28PlainTasksLeaveGPUNodesAlone(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, `{"id":"gpu","resources":{"cpus":32,"gpus":8}}`, `{"id":"plain","resources":{"cpus":64}}`)
		equal(t, "a task without gpus", place(s, `{"resources":{"cpus":32}}`).Node, "plain")
	})
}

func TestPitfall28PlainVolumesLeaveSpecialDisksAlone(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, `{"id":"n1","resources":{"cpus":4},"mounts":[{"root":"/fast","size":100,"profile":"nvme"},{"root":"/slow","size":900}]}`)
		equal(t, "disk", place(s, `{"resources":{"cpus":1},"volumes":[{"path":"d","type":"MOUNT","size":50}]}`).Volumes[0].Root, "/slow")
		refused(s, `{"resources":{"cpus":1},"volumes":[{"path":"d","type":"MOUNT","size":50}]}`, "not_now", reason{"no_mount_disk", "mounts", 1})
	})
}

func TestNoDiskIsSpecialWhereAllHaveAProfile(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const ask = `{"id":"%s","resources":{"cpus":1},"volumes":[{"path":"data","type":"MOUNT","size":"100Gi"}]}`
		const disk = `{"id":"%s","resources":{"cpus":4},"mounts":[{"root":"/mnt/a","size":"500Gi","profile":"nvme"}]}`
		addNodes(s, fmt.Sprintf(disk, "n1"))
		equal(t, "disk", place(s, fmt.Sprintf(ask, "first")).Volumes[0].Root, "/mnt/a")
		refused(s, fmt.Sprintf(ask, "second"), "not_now", reason{"no_mount_disk", "mounts", 1})
		s.Restart()
		addNodes(s, fmt.Sprintf(disk, "n2"))
		equal(t, "the waiter, once there is a disk", getRequest(s, "second").State, "placed")
	})
}

func TestPinsAdoptRunningWork(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		addNodes(s, items(2, `{"id":"n#","resources":{"cpus":8,"gpus":4},"ports":"9000-9009","mounts":[{"root":"/a","size":10},{"root":"/b","size":20}]}`))
		adopted := place(s, `{"node":"n1","devices":[3,1],"resources":{"gpus":2},"ports":[{"name":"p","port":9005}],
			"volumes":[{"path":"d","type":"MOUNT","size":1,"root":"/b"}]}`)
		equal(t, "node", adopted.Node, "n1")
		equal(t, "devices", adopted.Devices, []int{1, 3})
		equal(t, "ports", adopted.Ports, map[string]int{"p": 9005})
		equal(t, "disk", adopted.Volumes[0].Root, "/b")
		equal(t, "a pinned share", place(s, `{"node":"n1","devices":[2],"resources":{"gpus":0.5}}`).Devices, []int{2})

		taken := reason{"device_unavailable", "gpus", 1}
		refused(s, `{"wait":false,"node":"n1","devices":[3],"resources":{"gpus":0.5}}`, "not_now", taken)
		refused(s, `{"wait":false,"node":"n1","devices":[4],"resources":{"gpus":1}}`, "never_fits", taken)
		refused(s, `{"wait":false,"node":"n1","resources":{"cpus":1},"ports":[{"name":"p","port":9005}]}`, "not_now", reason{"port_unavailable", "ports", 1})
	})
}

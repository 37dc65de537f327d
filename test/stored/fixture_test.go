package stored_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/apitest"
)

// fixture fills a cluster through HTTP. It only ever grows, since the tests name its ids in every dump.
type fixture struct {
	*apitest.Server
	retries []call
}

// once makes a call that must be safe to repeat, in any later release too.
func (f *fixture) once(method, path, body string) *apitest.Response {
	f.TB.Helper()
	f.retries = append(f.retries, call{Method: method, Path: path, Body: strings.Join(strings.Fields(body), " ")})
	return f.Do(method, path, f.retries[len(f.retries)-1].Body).OK()
}

func (f *fixture) request(fields string) {
	f.TB.Helper()
	f.once(http.MethodPost, "/v1/requests", `{`+fields+`}`)
}

func (f *fixture) fill() {
	f.fleet()
	f.requests()
	f.podsOnNodes()
	f.podsOnOffers()
	f.stateStore()
	f.adapters()
	f.drains()
}

func (f *fixture) fleet() {
	f.Put("/v1/config", `{"policy":"pack","resource_types":[{"name":"scratch","unit":"G","minimum":1,"increment":1,"maximum":100}],
		"profiles":{"small":{"cpus":1,"mem":"1Gi"}},"partitions":[{"name":"spot","exclusive":false},{"name":"edge"}],
		"queues":[{"name":"root.ml","weight":2,"guaranteed":{"gpus":2},"maximum":{"*":"90%"},"quotas":{"spot":{"maximum":{"cpus":64}}},
			"task_maximum":{"cpus":32},"preemption":true,"grace_seconds":3600},
			{"name":"root.edge","partitions":["edge"],"default_label_expression":"edge"},{"name":"root.closed","stopped":true}]}`).OK()
	for _, id := range []string{"n1", "né'2"} {
		f.once(http.MethodPost, "/v1/nodes", `{"nodes":[{"id":"`+id+`","hostname":"`+id+`.example","rack":"/r1","zone":"a","region":"eu","ports":"31000-31099,32000",
			"attributes":{"model":"T4","speed":1.5,"flags":["a","b"],"slots":[[1,3]]},"resources":{"cpus":32,"mem":"64Gi","disk":"1Ti","gpus":2,"scratch":5},
			"mounts":[{"root":"/mnt/a","size":"500Gi","profile":"nvme"},{"root":"/mnt/b","size":"100Gi"}]}]}`)
	}
	f.Post("/v1/nodes", `{"nodes":[{"id":"edge1","partition":"edge","resources":{"cpus":4,"mem":"4Gi","disk":"9Gi","gpus":1},"ports":"9000-9009"},
		{"id":"lab1","partition":"lab","resources":{"cpus":2,"mem":64}},{"id":"spot1","partition":"spot","resources":{"cpus":2}},
		{"id":"dead","state":"down","resources":{"cpus":1}},{"id":"resting","state":"cordoned","resources":{"cpus":1}}]}`).OK()
	f.Put("/v1/nodes/n1?cluster=east", `{"resources":{"cpus":1}}`).OK()
}

func (f *fixture) requests() {
	f.request(`"id":"train","queue":"ml","priority":3,"count":2,"policy":"spread","resources":{"cpus":1.001,"gpus":0.5,"scratch":"1G"},"tags":["t"],
		"ports":[{"name":"a"},{"name":"b","within":"31050-31059"}],"constraints":[["model","LIKE","T.*"],["@hostname","UNIQUE"]],
		"affinity":[{"tag":"x","scope":"rack","max":0}],"locality":{"hosts":["n1.example"],"racks":["/r1"]}`)
	f.request(`"id":"pinned","node":"n1","devices":[1],"resources":{"gpus":0.25},"ports":[{"name":"http","port":32000}],"affinity":[{"tag":"t","min":1}],
		"volumes":[{"path":"a","type":"MOUNT","size":"1Gi","profiles":["nvme"],"root":"/mnt/a"},{"path":"b","size":"1Gi"}]`)
	f.request(`"id":"gone","resources":{"cpus":1},"volumes":[{"path":"a","size":1},{"path":"b","size":1},{"path":"c","size":1}]`)
	volumes := apitest.As[struct {
		Volumes []named `json:"volumes"`
	}](f.Get("/v1/volumes?request=gone")).Volumes
	f.Delete("/v1/requests/gone").OK()
	f.Delete("/v1/volumes/" + volumes[0].ID).OK()
	f.request(`"id":"heir","resources":{"cpus":1},"volumes":[{"id":"` + volumes[1].ID + `"}]`)
	f.request(`"id":"gang","members":[{"name":"a","count":2,"resources":{"cpus":1},"shared":[{"name":"cache","resources":{"mem":64}}]},{"name":"b","profile":"small"}]`)
	f.request(`"id":"hold","resources":{"cpus":1},"ttl_seconds":3600`)
	f.request(`"id":"part","count":3,"wait":false,"label_expression":"edge","resources":{"mem":"2Gi"}`)
	f.Delete("/v1/tasks/part.1").OK()
	f.request(`"id":"hopeless","count":2,"wait":false,"resources":{"cpus":0.1},"constraints":[["@region","UNIQUE"]]`)
	f.request(`"id":"filler","queue":"ml","opportunistic":true,"label_expression":"spot","resources":{"cpus":2}`)
	f.request(`"id":"urgent","queue":"ml","label_expression":"spot","members":[{"name":"a","resources":{"cpus":1}},{"name":"b","resources":{"cpus":0.5}}]`)
	f.request(`"id":"waiting","resources":{"cpus":500}`)
	f.request(`"id":"many","count":16,"label_expression":"lab","resources":{"cpus":0.1}`)
	for i := range 4 {
		f.request(fmt.Sprintf(`"id":"lesson-%d","count":2,"resources":{"cpus":0.1,"mem":1,"gpus":0.01},"constraints":[["model","IS","T4"]]`, i))
	}
}

type named struct {
	ID string `json:"id"`
}

// place returns the id of the first launch of a pod.
func (f *fixture) place(service, pod, body string) string {
	f.TB.Helper()
	path := "/v1/services/" + service + "/pods/" + pod
	f.once(http.MethodPost, path+"/place", body)
	return apitest.As[struct {
		Tasks []named `json:"tasks"`
	}](f.Get(path)).Tasks[0].ID
}

func (f *fixture) report(service, task, state string) {
	f.TB.Helper()
	f.Post("/v1/services/"+service+"/statuses", fmt.Sprintf(`{"task_id":{"value":%q},"agent_id":{"value":"a1"},"state":%q,
		"uuid":%q,"message":"it's \"é\" \\ \u0000","healthy":true}`, task, state, base64.StdEncoding.EncodeToString([]byte((state + "..........")[:16])))).OK()
}

func (f *fixture) podsOnNodes() {
	f.once(http.MethodPut, "/v1/services/local", `{"name":"local","web-url":"x","pods":{
		"db":{"count":2,"placement":"hostname:UNIQUE","allow-decommission":true,"volume":{"path":"own","type":"ROOT","size":10},"tasks":{"server":{
			"goal":"RUNNING","cmd":"./db 'é'","cpus":1,"memory":256,"resource-limits":{"cpus":2},"env":{"A":"1"},"ports":{"client":{"port":0,"env-key":"PORT"}},
			"volume":{"path":"data","type":"MOUNT","size":100}}}},
		"web":{"count":1,"pre-reserved-role":"edge","tasks":{"server":{"goal":"RUNNING","cmd":"./web","cpus":1,"gpus":1,"ports":{"http":{"port":9000}}}}},
		"net":{"count":1,"networks":{"overlay":{}},"tasks":{"job":{"goal":"ONCE","cmd":"true","cpus":1}}}}}`)
	f.report("local", f.place("local", "db-0", `{"id":"first"}`), "TASK_RUNNING")
	f.report("local", f.place("local", "web-0", `{"id":"web"}`), "TASK_RUNNING")
	unwanted := f.place("local", "net-0", `{"id":"net","tasks":["job"]}`)
	f.Delete("/v1/services/local/pods/net-0").OK()
	f.report("local", unwanted, "TASK_LOST")
	f.Put("/v1/services/removed", `{"name":"removed","pods":{"a":{"count":1,"tasks":{"a":{"goal":"RUNNING","cmd":"true","cpus":1}}}}}`).OK()
	f.Post("/v1/services/removed/pods/a-0/place", nil).OK()
	f.Delete("/v1/services/removed").OK()
}

func offers(id, agent string, more ...string) string {
	return fmt.Sprintf(`"offers":[{"id":{"value":%q},"framework_id":{"value":"f1"},"agent_id":{"value":%q},"hostname":%[2]q,"allocation_info":{"role":"shared"},
		"attributes":[{"name":"rack","type":"TEXT","text":{"value":"r"}}],"resources":[%s]}]`, id, agent, strings.Join(append(more,
		`{"name":"cpus","type":"SCALAR","scalar":{"value":4}}`, `{"name":"mem","type":"SCALAR","scalar":{"value":8192}}`,
		`{"name":"disk","type":"SCALAR","scalar":{"value":2000}}`, `{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":31000,"end":31009}]}}`), ","))
}

// reserved is the fields of a resource that the service mesos has reserved.
func reserved(id string) string {
	return `"allocation_info":{"role":"shared"},"reservations":[{"type":"DYNAMIC","role":"shared","principal":"ops",
		"labels":{"labels":[{"key":"resource_id","value":"` + id + `"}]}}]`
}

func (f *fixture) podsOnOffers() {
	const spec = `{"name":"mesos","scheduler":{"role":"shared","principal":"ops"},"pods":{"db":{"count":3,"tasks":{"server":{"goal":"RUNNING","cmd":"./db","cpus":%d}}}}}`
	f.Put("/v1/services/mesos", fmt.Sprintf(spec, 1)).OK()
	f.report("mesos", f.place("mesos", "db-0", `{`+offers("o1", "a1")+`}`), "TASK_FINISHED")
	f.Put("/v1/services/mesos", fmt.Sprintf(spec, 2)).OK()
	var held []string
	for _, r := range apitest.As[struct {
		Reservations []struct {
			Resource jsontext.Value `json:"resource"`
		} `json:"reservations"`
	}](f.Get("/v1/services/mesos/reservations")).Reservations {
		held = append(held, string(r.Resource))
	}
	f.report("mesos", f.place("mesos", "db-0", `{"id":"grow",`+offers("o2", "a1", held...)+`}`), "TASK_KILLED")
	f.Delete("/v1/services/mesos/pods/db-0").OK()
	f.Post("/v1/services/mesos/cleanup", `{`+offers("o3", "a1", held[0],
		`{"name":"disk","type":"SCALAR","scalar":{"value":9},"provider_id":{"value":"p"},"shared":{},`+reserved("stray-disk")+`,"disk":{
			"persistence":{"id":"v1","principal":"ops"},"volume":{"container_path":"d","mode":"RO"},
			"source":{"type":"MOUNT","mount":{"root":"/m"},"id":"s","vendor":"v","profile":"fast","metadata":{"labels":[{"key":"k"}]}}}}`,
		`{"name":"seats","type":"SET","set":{"item":["a"]},"revocable":{},`+reserved("stray-set")+`}`)+`}`).OK()
	f.Post("/v1/services/mesos/cleanup", `{`+offers("o6", "a1", held[1], held[2])+`}`).OK()
	f.place("mesos", "db-1", `{"id":"intended",`+offers("o4", "a2")+`}`)
}

func (f *fixture) stateStore() {
	f.once(http.MethodPost, "/v1/services/grid/task-infos/place", `{"id":"round-1",`+offers("o5", "a3")+`,"task_infos":[{"name":"web","task_id":{"value":"web-1"},
		"executor":{"executor_id":{"value":"e"},"command":{"value":"./run"},"resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":0.1}},
			{"name":"mem","type":"SCALAR","scalar":{"value":32}}]},"resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":1}}]}]}`)
	f.Put("/v1/services/grid/properties/blob", []byte{0, 0xff, '\n'}).OK()
	f.Put("/v1/services/grid/overrides/web", `{"goal":"PAUSED","progress":"IN_PROGRESS"}`).OK()
	f.Put("/v1/services/grid/lock", `{"holder":"one","ttl_seconds":3600}`).OK()
	f.once(http.MethodPost, "/v1/imports/zookeeper", zooKeeperTree())
}

func (f *fixture) adapters() {
	f.Post("/v1/yarn/import/capacity-scheduler", `<configuration>
		<property><name>yarn.scheduler.capacity.root.queues</name><value>etl</value></property>
		<property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>100</value></property></configuration>`).OK()
	f.once(http.MethodPost, "/v1/yarn/applications", `{"id":"etl-7","queue":"etl","priority":1,
		"amResourceRequests":[{"resourceName":"*","numContainers":1,"capability":"1024:1"}]}`)
	f.once(http.MethodPost, "/v1/yarn/applications/etl-7/allocate", `{"responseId":0,"ask":[
		{"priority":1,"resourceName":"*","numContainers":1,"capability":"1024:100"},
		{"priority":1,"resourceName":"/r1","numContainers":1,"capability":"1024:100","relaxLocality":false},
		{"priority":1,"resourceName":"n1.example","numContainers":1,"capability":"1024:100"},
		{"priority":2,"numContainers":1,"capability":"1024:1","allocationTags":["zk"],"placementConstraint":"OR(AND(NOTIN,NODE,not-self/zk:model=T4):IN,RACK,zk)"}]}`)
	f.once(http.MethodPut, "/v1/storm/topologies/wc-1", `{"components":[{"id":"words","parallelism":2},
		{"id":"count","inputs":["words"],"shared_memory":[{"name":"dictionary","off_heap_node":600}]}]}`)
}

func (f *fixture) drains() {
	f.Post("/v1/nodes/resting/cordon", nil).OK()
	f.once(http.MethodPost, "/v1/drains", `{"id":"done","nodes":["dead"]}`)
	f.Put("/v1/nodes/edge2", spareEdge).OK()
	f.once(http.MethodPost, "/v1/drains", retire)
}

const (
	spareEdge = `{"partition":"edge","resources":{"cpus":4,"mem":"4Gi","disk":"9Gi","gpus":1},"ports":"9000-9009"}`
	retire    = `{"id":"retire","nodes":["edge1"],"parallel":2}`
)

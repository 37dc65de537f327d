package main

import (
	"strings"
	"testing"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/testdb"
)

const storeSpec = `name: /data/store
pods:
  replica:
    count: 2
    allow-decommission: true
    tasks:
      server:
        goal: RUNNING
        cmd: ./store
        cpus: 2
        memory: 1Gi
        env: {VERSION: 1.10, AGENT: 007}
        ports: {client: {port: 0}}
        volume: {path: data, type: ROOT, size: 2Gi}
`

func TestPodsOnNodes(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.fed(storeSpec).do(0, "services put - --dry-run", "nothing changed")
	sh.do(exitNotFound, "services get /data/store")
	sh.fed(storeSpec).do(0, "services put -", "SERVICE data__store")
	sh.fed("pods: {}").do(exitRefused, "services put -", "standard input: name:")
	sh.do(0, "services list", "data__store installed - replica=2")
	sh.do(exitNo, "pods place data__store replica-0", "no_nodes")
	sh.do(0, "nodes put n1 --cpus 16 --mem 16Gi --disk 16Gi --ports 9000-9009")
	if first := sh.do(0, "pods place /data/store replica-0 -o json", `"1.10"`, `"007"`); first != sh.do(0, "pods place /data/store replica-0 -o json") {
		t.Error("placing a pod again gives another answer")
	}
	sh.do(0, "pods place data__store replica-1 --tasks server", "client=9001")
	sh.do(0, "pods list --service /data/store", "data__store replica-1 launching n1")
	sh.do(0, "pods get data__store replica-0", "ports=9000", "disk=2Gi,volume=data")

	sh.do(0, "pods replace data__store replica-0 --dry-run", "nothing changed")
	for _, line := range []string{"pods replace data__store replica-0", "pods delete data__store replica-0", "services uninstall data__store", "services put -", "apply -f -"} {
		sh.fed(strings.Replace(storeSpec, "count: 2", "count: 1", 1)).do(exitUsage, line, "volume", "--yes")
	}
	if releasing := jsonOf[client.ReservationList](sh, 0, "reservations list --state releasing").Reservations; len(releasing) != 0 {
		t.Errorf("without --yes, %d reservations were released", len(releasing))
	}
	sh.do(0, "pods replace data__store replica-0 --yes", "client=9002", "STOP ON data.store__replica-0-server__")
	sh.fed(strings.Replace(storeSpec, "count: 2", "count: 1", 1)).do(0, "services put - --yes", "replica=1", "replica-1-server")
	sh.do(0, "pods delete data__store replica-0 --yes", "Released the pod.")
	sh.do(0, "services uninstall data__store --yes", "uninstalling")
}

func offer(id, more string) string {
	return `{"id":{"value":"` + id + `"},"framework_id":{"value":"f"},"agent_id":{"value":"agent"},"hostname":"h","resources":[` + more + `
		{"name":"cpus","type":"SCALAR","scalar":{"value":4}},{"name":"mem","type":"SCALAR","scalar":{"value":4096}},
		{"name":"disk","type":"SCALAR","scalar":{"value":4096}},{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":80,"end":90}]}}]}`
}

func TestPodsOnOffers(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	sh.fed(storeSpec).do(0, "services put -")
	one := offer("o1", "")
	for _, file := range []string{one, "[" + one + "]", `{"offers":[` + one + `]}`, `{"type":"OFFERS","offers":{"offers":[` + one + `]}}`} {
		sh.fed(file).do(0, "pods place data__store replica-0 --offers -", "NODE agent OFFER o1", "CREATE,LAUNCH_GROUP", "ACCEPT")
	}
	sh.fed("[]").do(exitNo, "pods place data__store replica-1 --offers -", "no_offers")
	sh.fed("{}").do(exitRefused, "pods place data__store replica-1 --offers -", "standard input: offers[0]")

	orphan := func(id string) string {
		return `{"name":"cpus","type":"SCALAR","scalar":{"value":2},"reservations":[{"type":"DYNAMIC","role":"data__store-role",
			"principal":"/data/store-principal","labels":{"labels":[{"key":"resource_id","value":"` + id + `"}]}}]},`
	}
	s.Post("/v1/services/data__store/cleanup", `{"offers":[`+offer("o2", orphan("keep")+orphan("drop"))+`]}`).OK()
	sh.do(0, "reservations list --state orphan", "drop orphan data__store - agent cpus=2 keep orphan")
	sh.do(0, "__complete reservations adopt data__store k", "keep")
	sh.do(0, "reservations adopt data__store keep replica-1 --set server-resource-set", "POD replica-1")
	sh.do(exitUsage, "reservations destroy data__store drop", "reservation drop of data__store")
	sh.do(0, "reservations destroy data__store drop --yes", "STATE releasing")
}

func TestProperties(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	const data = "\xef\xbb\xbf\x00\xff\x1b[2J\r\n"
	stored := jsonOf[client.Property](sh.fed(data), 0, "properties put store key - --if-absent")
	if got := sh.do(0, "properties get store key"); got != data {
		t.Errorf("got %q", got)
	}
	sh.do(0, "properties get store key -o json", `"value": "77u/AP8bWzJKDQo="`)
	sh.do(exitRefused, "properties put store key - --if-absent")
	sh.fed("2").do(0, "properties put store key - --if-match "+stored.Etag)
	sh.fed("3").do(exitRefused, "properties put store key - --if-match "+stored.Etag)
	sh.do(0, "properties list store --prefix k", "key 1 ")
	sh.do(exitUsage, "properties delete store key", "--yes")
	sh.do(0, "properties delete store key --yes")
	sh.do(exitNotFound, "properties get store key")
}

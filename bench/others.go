package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

var others = []measure{
	{name: "others/usual", title: "milliseconds, on 5,000 nodes with 20,000 tasks", run: everything(1)},
	{name: "others/tenfold", title: "milliseconds, with ten times the nodes, tasks, gang, pods and offers", run: everything(10)},
}

// timer times calls once each, and stops at the first that fails.
type timer struct {
	*server
	report strings.Builder
	err    error
}

func (t *timer) time(name, method, path, body string) (answer []byte) {
	t.step(name, func() (err error) {
		answer, err = t.call(method, path, []byte(body))
		return err
	})
	return answer
}

func (t *timer) step(name string, do func() error) {
	if began := time.Now(); t.err == nil {
		t.err = do()
		fmt.Fprintf(&t.report, "\n    %-32s %9.1f", name, time.Since(began).Seconds()*1000)
	}
}

func everything(scale int) func(*lab) (result, error) {
	return func(l *lab) (result, error) {
		s, err := workload{node: mixedNode}.serve(l, scale*fleetSize)
		if err == nil {
			_, err = s.fill("/v1/requests/batch", "requests", scale*20_000, mixedTask)
		}
		if err != nil {
			return result{}, err
		}
		t := &timer{server: s}
		for _, path := range []string{
			"fleet", "nodes", "nodes?state=down", "tasks", "tasks?node=n7", "tasks?request=r7", "tasks?victims", "requests", "requests?state=waiting", "volumes", "queues",
		} {
			t.time(path, http.MethodGet, "/v1/"+path, "")
		}
		t.time("refusal by amounts", http.MethodPost, "/v1/requests", `{"wait":false,"resources":{"cpus":500}}`)
		for _, name := range []string{"refusal by a new constraint", "the same a second time", "and from then on"} {
			t.time(name, http.MethodPost, "/v1/requests", `{"wait":false,"resources":{"cpus":1},"constraints":[["model","LIKE","H.*"]]}`)
		}
		t.time("what-if: fit", http.MethodPost, "/v1/what-if/fit", `{"resources":{"cpus":64,"gpus":8}}`)
		t.time("what-if: drain a rack", http.MethodPost, "/v1/what-if/drain", `{"rack":"r1"}`)
		t.time("what-if: lose each zone", http.MethodPost, "/v1/what-if/loss", `{}`)
		t.time("gang of 1,000", http.MethodPost, "/v1/requests", fmt.Sprintf(`{"id":"gang","gang":true,"count":%d,"resources":{"cpus":2,"mem":4096},"constraints":[["@hostname","UNIQUE"]]}`, scale*1000))
		t.time("its release", http.MethodDelete, "/v1/requests/gang", "")
		t.pods(scale * 100)
		t.time("check", http.MethodGet, "/v1/check", "")
		export := t.time("export", http.MethodGet, "/v1/export", "")
		t.time("import", http.MethodPost, "/v1/import?cluster=copy", string(export))
		t.watchers()
		return result{note: t.report.String()}, t.err
	}
}

func (t *timer) pods(count int) {
	offers := func(from int) string {
		return string(list("offers", from, from+count, func(agent int) string { return offerOn(agent, 8) }))
	}
	t.time("storing a spec", http.MethodPut, "/v1/services/db", strings.Replace(podSpec, "100000", fmt.Sprint(count), 1))
	t.time("offer cycle of 100 pods", http.MethodPost, "/v1/services/db/offers", offers(0))
	t.time("pods", http.MethodGet, "/v1/pods", "")
	t.time("reservations", http.MethodGet, "/v1/reservations", "")
	t.time("uninstall", http.MethodDelete, "/v1/services/db", "")
	t.time("cleanup of 100 offers", http.MethodPost, "/v1/services/db/cleanup", strings.ReplaceAll(offers(0), `"offer-`, `"later-`))
}

// watchers times 100 placements until each of 1,000 streams has shown the last.
func (t *timer) watchers() {
	const streams, events = 1000, 100
	var readers []*bufio.Reader
	for len(readers) < streams && t.err == nil {
		var c *conn
		if c, t.err = dial(t.address); t.err != nil {
			return
		}
		defer c.Close()
		_, errWrite := c.Write([]byte("GET /v1/events HTTP/1.0\r\nHost: localhost\r\n\r\n"))
		_, errRead := c.reader.ReadBytes('\n')
		readers, t.err = append(readers, c.reader), errors.Join(errWrite, errRead, c.SetDeadline(time.Now().Add(time.Minute)))
	}
	t.step("100 events to 1,000 watchers", func() error {
		for i := range events {
			if _, err := t.call(http.MethodPost, "/v1/requests", fmt.Appendf(nil, `{"id":"watched-%d","resources":{"cpus":0.1}}`, i)); err != nil {
				return err
			}
		}
		last := fmt.Appendf(nil, `"watched-%d"`, events-1)
		for _, reader := range readers {
			for line := []byte(nil); !bytes.Contains(line, last); {
				var err error
				if line, err = reader.ReadBytes('\n'); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

package http

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/engine"
)

const (
	// keepAlive is the longest silence on a stream.
	keepAlive = 15 * time.Second
	// A reader is cut off if it takes longer than stall over stallBytes, or at shutdown longer than lastStall.
	stall, lastStall, stallBytes = 30 * time.Second, 2 * time.Second, 64 << 10
	// absentEvery is how often a watcher looks for a cluster that does not exist yet.
	absentEvery = 250 * time.Millisecond
	// A watcher rests for each other one, and lets events gather. Waking all at every commit would starve the writer.
	restEach, longestRest = 25 * time.Microsecond, 250 * time.Millisecond
)

// eventKinds are the kinds of record, and then of document.
var eventKinds = []string{
	"config", "node", "request", "task", "volume", "drain", "service", "version", "pod", "reservation", "property", "override", "lock",
	"task_info", "import", "storm-topology", "yarn-application", "yarn-group", "yarn-imports",
}

// watcher is one stream of events.
type watcher struct {
	*call
	filter event.Filter
	cursor int64
	told   int64 // the cursor that the reader has; -1 for none
}

func watchEvents(c *call) (reply, error) {
	w := &watcher{call: c, filter: event.Filter{Node: c.query.Get("node"), Request: c.query.Get("request"), Service: spec.Key(c.query.Get("service"))}}
	w.filter.Kinds = strings.FieldsFunc(strings.ToLower(c.query.Get("kind")), func(r rune) bool { return r == ',' || r == ' ' })
	for _, kind := range w.filter.Kinds {
		// A misspelt kind would look like a cluster in which nothing happens.
		if !slices.Contains(eventKinds, kind) {
			return reply{}, problem.At(problem.Invalid, "kind", "invalid", "%.64q is not one of %s", kind, strings.Join(eventKinds, ", "))
		}
	}
	if err := w.start(); err != nil {
		return reply{}, err
	}
	// The first look does not wait, so that a bad cursor is answered with a status.
	first, err := w.next(0)
	return reply{stream: func(out http.ResponseWriter) { w.stream(out, first) }}, err
}

// start finds the cursor: that of a reader that reconnects, else the one asked for, else the present.
func (w *watcher) start() (err error) {
	if w.cursor, err = w.number("after", -1, 0, math.MaxInt64); err != nil {
		return err
	}
	if last := w.Header.Get("Last-Event-ID"); last != "" {
		if w.cursor, err = strconv.ParseInt(last, 10, 64); err != nil || w.cursor < 0 {
			return problem.At(problem.Invalid, "Last-Event-ID", "invalid", "must be a revision")
		}
	}
	w.told = w.cursor
	return w.read(func(tx *ledger.Tx) error {
		if w.cursor < 0 {
			w.cursor = tx.Revision
		} else if w.cursor > tx.Revision {
			return engine.Expired("the cluster is only at revision %d", tx.Revision)
		}
		return nil
	})
}

func (w *watcher) next(wait time.Duration) (events []event.Event, err error) {
	ctx, cancel := context.WithTimeout(w.Context(), wait)
	defer cancel()
	defer context.AfterFunc(w.server.Stopping, cancel)()
	for !w.cluster.Exists() {
		select {
		case <-ctx.Done():
			return nil, nil
		case <-time.After(absentEvery):
		}
		if w.cluster, err = w.server.engine.Open(w.Context(), w.clusterName(), true); err != nil {
			return nil, err
		}
	}
	return w.cluster.Events(ctx, w.cursor)
}

// impatient cuts off a reader that has stopped reading, and does so sooner at shutdown.
type impatient struct {
	http.ResponseWriter
	stopping context.Context
}

func (w impatient) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// Write flushes too, since that is where a short write blocks.
func (w impatient) Write(text []byte) (written int, err error) {
	control := http.NewResponseController(w.ResponseWriter)
	for piece := range slices.Chunk(text, stallBytes) {
		if err := control.SetWriteDeadline(time.Now().Add(stall)); err != nil {
			return written, err
		}
		stop := context.AfterFunc(w.stopping, func() { _ = control.SetWriteDeadline(time.Now().Add(lastStall)) })
		n, err := w.ResponseWriter.Write(piece)
		err = cmp.Or(err, control.Flush())
		stop()
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *watcher) stream(out http.ResponseWriter, events []event.Event) {
	w.header.Set("Content-Type", "text/event-stream")
	w.header.Set("Cache-Control", "no-store")
	w.header.Set("X-Accel-Buffering", "no") // nginx would hold events back until its buffer is full
	out = impatient{out, w.server.Stopping}
	var err error
	for sent := (time.Time{}); err == nil; events, err = w.next(keepAlive - time.Since(sent)) {
		text := w.encode(events)
		if len(text) == 0 && time.Since(sent) >= keepAlive {
			text = []byte(":\n\n")
			// An id without data gives a reader a cursor to come back with, and keeps that of a narrow filter from expiring.
			if w.told != w.cursor {
				text, w.told = fmt.Appendf(nil, "id: %d\n\n", w.cursor), w.cursor
			}
		}
		if len(text) > 0 {
			sent = time.Now()
			if _, err := out.Write(text); err != nil {
				return
			}
		}
		if w.Context().Err() != nil || w.server.Stopping.Err() != nil {
			return
		}
		time.Sleep(min(restEach*time.Duration(w.server.metrics.watching(w.clusterName())-1), longestRest))
	}
	// A reader that has only to reconnect is told nothing.
	if view := w.server.describe(w.Request, err); view.Status != http.StatusServiceUnavailable {
		data, _ := json.Marshal(view, encoding)
		fmt.Fprintf(out, "event: error\ndata: %s\n\n", data)
	}
}

// encode writes the events that pass the filter, and moves the cursor past them all.
func (w *watcher) encode(events []event.Event) []byte {
	var text bytes.Buffer
	for _, e := range events {
		w.cursor = e.Revision
		if e, selected := w.filter.Apply(e); selected {
			w.told = e.Revision
			fmt.Fprintf(&text, "id: %d\ndata: %s\n\n", e.Revision, e.JSON())
		}
	}
	return text.Bytes()
}

package client

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Event is all that one call did to a cluster.
type Event struct {
	Revision int64         `json:"revision"`
	Time     time.Time     `json:"time"`
	Changes  []EventChange `json:"changes"`
}

// EventChange names one thing that was created, updated or deleted, and what it belongs to.
type EventChange struct {
	Kind    string `json:"kind"`
	Action  string `json:"action"`
	ID      string `json:"id"`
	Node    string `json:"node,omitempty"`
	Request string `json:"request,omitempty"`
	Service string `json:"service,omitempty"`
	State   string `json:"state,omitempty"`

	Replaces string `json:"replaces,omitempty"` // in a drain, the task that this one replaces
	To       string `json:"to,omitempty"`       // in a drain, the node that holds room for this pod
}

// silence is three of the server's keep-alives. A connection that is quiet for longer is taken for dead.
const silence = 45 * time.Second

// Events yields a cluster's events in commit order, each once. A stream that was open and is lost is taken up
// where it ended, for as long as that takes; lost, unless nil, hears of each loss. The last thing yielded is an
// error: that of ctx, of a first connection that failed, or a refusal such as cursor_expired.
func (c *ClientWithResponses) Events(ctx context.Context, params WatchEventsParams, lost func(error)) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		s := stream{api: c, params: params, yield: yield}
		for {
			err := s.follow(ctx)
			if err == nil {
				return
			}
			resume := s.opened && Temporary(err) && ctx.Err() == nil
			if resume && s.failures == 0 && lost != nil {
				lost(err)
			}
			if !resume || !pause(ctx, s.failures) {
				yield(Event{}, cmp.Or(ctx.Err(), err))
				return
			}
			s.failures++
		}
	}
}

type stream struct {
	api      ClientInterface
	params   WatchEventsParams // LastEventID is the cursor
	yield    func(Event, error) bool
	opened   bool
	failures int // since the last message
}

// follow reads one connection. It returns nil only when the caller wants no more.
func (s *stream) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(silence, cancel)
	defer watchdog.Stop()
	response, err := s.api.WatchEvents(ctx, &s.params)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return ErrNotBerth
	}
	s.opened = true
	for in := bufio.NewReader(guarded{response.Body, watchdog}); ; s.failures = 0 {
		message, err := readMessage(in)
		if err != nil {
			return fmt.Errorf("%w: %w", errLost, err)
		}
		if more, err := s.deliver(message); !more {
			return err
		}
	}
}

func (s *stream) deliver(message map[string]string) (more bool, _ error) {
	var event Event
	var problem Problem
	if id, ok := message["id"]; ok {
		s.params.LastEventID = &id
	}
	switch data := []byte(message["data"]); {
	case len(data) == 0:
		return true, nil
	case message["event"] == "error" && json.Unmarshal(data, &problem) == nil:
		return false, &problem
	case json.Unmarshal(data, &event) != nil:
		return false, fmt.Errorf("%w: %.100q is not an event", ErrNotBerth, data)
	}
	return s.yield(event, nil), nil
}

// readMessage returns the fields of the next whole message, so one that is cut off moves no cursor.
func readMessage(in *bufio.Reader) (map[string]string, error) {
	for message := map[string]string{}; ; {
		line, err := in.ReadString('\n')
		if line = strings.TrimRight(line, "\r\n"); err != nil || line == "" {
			return message, err
		}
		name, value, _ := strings.Cut(line, ":")
		message[name] = strings.TrimPrefix(value, " ")
	}
}

// guarded runs a watchdog only during reads, since a slow caller is not a silent server.
type guarded struct {
	io.Reader
	watchdog *time.Timer
}

func (g guarded) Read(into []byte) (int, error) {
	g.watchdog.Reset(silence)
	defer g.watchdog.Stop()
	return g.Reader.Read(into)
}

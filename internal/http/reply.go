package http

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/problem"
)

// reply is a handler's answer: a value to send as JSON, bytes of some media type, or a stream.
type reply struct {
	status int
	value  any
	media  string
	raw    []byte
	stream func(http.ResponseWriter)
}

func ok(value any) reply { return reply{status: http.StatusOK, value: value} }

// stored is 201 for what a call created, and 200 for what was there.
func stored(created bool, value any) reply {
	if created {
		return reply{status: http.StatusCreated, value: value}
	}
	return ok(value)
}

var noContent = reply{status: http.StatusNoContent}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// encoding sorts maps, so that a replay is the same to the byte. A message may quote a path that is not UTF-8.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), ledger.Trusted)

func (s *server) send(w http.ResponseWriter, r *http.Request, answer reply) {
	if answer.stream != nil {
		answer.stream(w)
		return
	}
	if answer.value != nil {
		buffer, _ := buffers.Get().(*bytes.Buffer)
		defer func() {
			if buffer.Reset(); buffer.Cap() <= smallBody {
				buffers.Put(buffer)
			}
		}()
		if err := json.MarshalWrite(buffer, answer.value, encoding); err != nil {
			s.fail(w, r, err)
			return
		}
		buffer.WriteByte('\n')
		if answer.raw = buffer.Bytes(); answer.media == "" {
			answer.media = "application/json"
		}
	}
	if answer.media != "" {
		header := w.Header()
		header["Content-Type"], header["Content-Length"] = []string{answer.media}, []string{strconv.Itoa(len(answer.raw))}
		if answer.value == nil {
			header.Set("X-Content-Type-Options", "nosniff")
		}
	}
	exchangeOf(r.Context()).status = answer.status
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.raw) // the caller has gone, and may retry
}

// problemView is an RFC 9457 problem.
type problemView struct {
	Type   string          `json:"type"`
	Title  string          `json:"title"`
	Status int             `json:"status"`
	Code   string          `json:"code"`
	Detail string          `json:"detail"`
	Faults []problem.Fault `json:"faults,omitempty"`
}

var statuses = map[problem.Kind]int{
	problem.Unreadable:   http.StatusBadRequest,
	problem.Unauthorized: http.StatusUnauthorized,
	problem.Forbidden:    http.StatusForbidden,
	problem.NotFound:     http.StatusNotFound,
	problem.NotAllowed:   http.StatusMethodNotAllowed,
	problem.Conflict:     http.StatusConflict,
	problem.Gone:         http.StatusGone,
	problem.Stale:        http.StatusPreconditionFailed,
	problem.TooLarge:     http.StatusRequestEntityTooLarge,
	problem.Invalid:      http.StatusUnprocessableEntity,
	problem.Busy:         http.StatusTooManyRequests,
	problem.Unavailable:  http.StatusServiceUnavailable,
}

// describe turns an error into a problem. An internal cause goes to the log only.
func (s *server) describe(r *http.Request, err error) *problemView {
	view := &problemView{Type: "about:blank", Status: http.StatusInternalServerError, Code: "internal", Detail: "the call failed and changed nothing; the server's log says why"}
	if cause, ok := errors.AsType[*problem.Error](err); ok {
		view.Status, view.Code, view.Detail, view.Faults = statuses[cause.Kind], cause.Code, cause.Message, cause.Faults
	} else {
		s.Log.ErrorContext(r.Context(), "an internal error", "error", err)
	}
	view.Title = http.StatusText(view.Status)
	return view
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	view := s.describe(r, err)
	exchangeOf(r.Context()).code = view.Code
	switch view.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	s.send(w, r, reply{status: view.Status, value: view, media: "application/problem+json"})
	if view.Status == http.StatusRequestEntityTooLarge {
		discardBody(w, r)
	}
}

// discardBody lets a caller finish sending. Many read no answer until they have, and would see only a broken connection.
func discardBody(w http.ResponseWriter, r *http.Request) {
	const patience = 2 * time.Second
	if control := http.NewResponseController(w); control.Flush() == nil && control.SetReadDeadline(time.Now().Add(patience)) == nil {
		_, _ = io.Copy(io.Discard, r.Body) // the answer is sent, however this ends
	}
}

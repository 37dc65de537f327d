package http

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/berth/berth/internal/domain/access"
)

const (
	requestIDHeader, requestIDKey = "X-Request-Id", "request_id"
	maxRequestID                  = 128
	// maxLogged limits what a caller can put in one field of a log line.
	maxLogged = 512
)

// exchange is the context of one call, and holds what is counted and logged when it ends. Whoever answers
// notes the status here, so the ResponseWriter needs no wrapper.
type exchange struct {
	context.Context
	id     [1]string // an array, so that the response's header can point into it
	meter  *routeMeter
	token  *access.Token
	status int
	code   string // of the problem, if this replica answered with one
}

type exchangeKey struct{}

func (x *exchange) Value(key any) any {
	if _, ours := key.(exchangeKey); ours {
		return x
	}
	return x.Context.Value(key)
}

// exchangeOf returns nil for a context that is not a call's.
func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

// observe gives every call an id, and counts and logs it.
func (s *server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		x := &exchange{Context: r.Context(), id: [1]string{requestID(r.Header[requestIDHeader])}, meter: s.metrics.other, status: http.StatusOK}
		w.Header()[requestIDHeader] = x.id[:]
		defer func() {
			cause := recover()
			if cause != nil && cause != any(http.ErrAbortHandler) {
				x.status, x.code = http.StatusInternalServerError, "internal"
				s.Log.ErrorContext(x, "a handler panicked", "error", fmt.Sprint(cause), "stack", string(debug.Stack()))
			}
			took := time.Since(began)
			x.meter.count(x.status, took)
			if s.logCall(x, r, took); cause != nil {
				panic(http.ErrAbortHandler)
			}
		}()
		next.ServeHTTP(w, r.WithContext(x))
	})
}

// requestID returns the caller's id if it is safe to repeat in a header and a log, and otherwise a new one.
func requestID(given []string) string {
	odd := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("-_.:/+=@", c)
	}
	if len(given) > 0 && given[0] != "" && len(given[0]) <= maxRequestID && !strings.ContainsFunc(given[0], odd) {
		return given[0]
	}
	var random [8]byte
	binary.BigEndian.PutUint64(random[:], rand.Uint64())
	return hex.EncodeToString(random[:])
}

// logCall leaves out headers, the query and a problem's detail, any of which may repeat a secret.
func (s *server) logCall(x *exchange, r *http.Request, took time.Duration) {
	level, message := slog.LevelDebug, "answered"
	switch {
	case x.status == http.StatusServiceUnavailable:
		level, message = slog.LevelWarn, "failed"
	case x.status >= http.StatusInternalServerError:
		level, message = slog.LevelError, "failed"
	case x.status >= http.StatusBadRequest:
		level, message = slog.LevelInfo, "refused"
	}
	if !s.Log.Enabled(x, level) {
		return
	}
	path := r.URL.Path
	if strings.HasPrefix(path, "/v1/tokens/") {
		path = "/v1/tokens/{id}" // a secret is easily given in place of its id
	}
	attributes := []slog.Attr{
		slog.String("method", clip(r.Method)), slog.String("path", clip(path)), slog.Int("status", x.status),
		slog.Float64("seconds", float64(took.Microseconds())/1e6), slog.String("remote", r.RemoteAddr),
	}
	optional := func(key, value string) {
		if value != "" {
			attributes = append(attributes, slog.String(key, clip(value)))
		}
	}
	optional("code", x.code)
	optional("cluster", r.URL.Query().Get("cluster"))
	if x.token != nil {
		optional("caller", x.token.Name)
	}
	s.Log.LogAttrs(x, level, message, attributes...)
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxLogged)], "?") }

// WithRequestIDs returns a logger that adds a call's id to each line that is logged with the call's context.
func WithRequestIDs(log *slog.Logger) *slog.Logger { return slog.New(idLogger{log.Handler()}) }

type idLogger struct{ slog.Handler }

func (h idLogger) Handle(ctx context.Context, record slog.Record) error {
	if x := exchangeOf(ctx); x != nil {
		record = record.Clone()
		record.AddAttrs(slog.String(requestIDKey, x.id[0]))
	}
	return h.Handler.Handle(ctx, record)
}

func (h idLogger) WithAttrs(attributes []slog.Attr) slog.Handler {
	return idLogger{h.Handler.WithAttrs(attributes)}
}

func (h idLogger) WithGroup(name string) slog.Handler { return idLogger{h.Handler.WithGroup(name)} }

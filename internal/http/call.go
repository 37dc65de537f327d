package http

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"github.com/berth/berth/internal/domain/access"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/engine"
	"github.com/berth/berth/internal/format/body"
)

// call is one request to a route.
type call struct {
	*http.Request
	server  *server
	header  http.Header // of the response
	query   url.Values
	body    []byte
	share   body.Share // of the budget for large bodies
	cluster *engine.Cluster
	token   *access.Token // nil on a public route
}

// receive reads the query and the body. A parameter that is misspelled must not pass for one that is absent.
func (c *call) receive(w http.ResponseWriter, parameters []string, limit int64) (err error) {
	if c.URL.RawQuery != "" {
		if c.query, err = url.ParseQuery(c.URL.RawQuery); err != nil {
			return problem.New(problem.Unreadable, "unreadable", "the query does not parse: %v", err)
		}
	}
	var faults problem.Faults
	for _, name := range chi.RouteContext(c.Context()).URLParams.Keys {
		if !utf8.ValidString(c.param(name)) {
			faults.Add(name, "invalid", "is not valid UTF-8")
		}
	}
	for name, values := range c.query {
		switch {
		case !slices.Contains(parameters, name):
			faults.Add(strings.ToValidUTF8(name, "?"), "unknown_parameter", "is not a parameter of this route; those are %q", parameters)
		case len(values) > 1:
			faults.Add(name, "duplicate", "is given twice")
		case name == "cluster":
			faults.Include(name, problem.CheckID(values[0]))
		case name != "after":
			faults.Include(name, problem.CheckText(values[0]))
		}
	}
	if len(faults) > 0 || c.ContentLength == 0 {
		return faults.Err()
	}
	tooLarge := c.ContentLength > limit
	if !tooLarge {
		c.body, err = readBody(w, c.Request, limit)
		_, tooLarge = errors.AsType[*http.MaxBytesError](err)
	}
	switch {
	case tooLarge:
		return problem.New(problem.TooLarge, "too_large", "the body is past this route's limit of %d bytes", limit)
	case err != nil:
		return problem.New(problem.Unreadable, "unreadable", "the body was cut short: %v", err)
	}
	return nil
}

// readBody trusts a stated length only so far, since a caller need not send what it states.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength < 0 || r.ContentLength > smallBody {
		return io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	data := make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, data)
	return data, err
}

// handle runs a route's handler. The body's share goes back before the answer is sent, since a caller need not read that.
func (c *call) handle(route *route) (reply, error) {
	defer c.dismiss()
	return route.handle(c)
}

func (c *call) clusterName() string { return cmp.Or(c.query.Get("cluster"), engine.DefaultCluster) }

// param returns a part of the path. It may be any text, so it is checked before it is stored.
func (c *call) param(name string) string {
	value := chi.URLParam(c.Request, name)
	// chi matches the escaped path only when unescaping it would be ambiguous.
	if unescaped, err := url.PathUnescape(value); c.URL.RawPath != "" && err == nil {
		return unescaped
	}
	return value
}

// service returns the id of the service in the path.
func (c *call) service() string { return spec.Key(c.param("service")) }

// flag reads a query parameter that is true or false.
func (c *call) flag(name string) (bool, error) {
	set, err := strconv.ParseBool(cmp.Or(c.query.Get(name), strconv.FormatBool(c.query.Has(name))))
	if err != nil {
		return false, problem.At(problem.Invalid, name, "wrong_type", "must be true or false")
	}
	return set, nil
}

// number reads a query parameter that is a whole number within limits.
func (c *call) number(name string, absent, least, most int64) (int64, error) {
	if c.query.Get(name) == "" {
		return absent, nil
	}
	n, err := strconv.ParseInt(c.query.Get(name), 10, 64)
	if err != nil || n < least || n > most {
		return 0, problem.At(problem.Invalid, name, "out_of_range", "must be a whole number from %d to %d", least, most)
	}
	return n, nil
}

// state reads a list's filter by state, which is absent or one of a few words.
func (c *call) state(words ...string) (string, error) {
	word := c.query.Get("state")
	if word != "" && !slices.Contains(words, word) {
		return "", problem.At(problem.Invalid, "state", "invalid", "must be one of %q", words)
	}
	return word, nil
}

// read runs a command, and takes back whatever it changes.
func (c *call) read(command engine.Command) error { return c.cluster.Read(c.Context(), command) }

// write runs a command, and returns once its changes are committed.
func (c *call) write(command engine.Command) error {
	return c.cluster.Write(c.Context(), c.fenced(command))
}

// run is write, or for a dry run read.
func (c *call) run(dryRun bool, command engine.Command) error {
	if dryRun {
		return c.read(command)
	}
	return c.write(command)
}

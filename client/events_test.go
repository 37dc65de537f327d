package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/berth/berth/client"
)

// script plays a server that gives one answer to each call, and keeps the cursors that it was sent.
// An answer is a status, a media type and a body, joined by |. A body that ends in … then falls silent.
type script struct {
	answers, cursors []string
}

func (s *script) Do(request *http.Request) (*http.Response, error) {
	parts := strings.SplitN(s.answers[0], "|", 3)
	s.answers, s.cursors = s.answers[1:], append(s.cursors, request.Header.Get("Last-Event-ID"))
	text, silent := strings.CutSuffix(parts[2], "…")
	var body io.Reader = strings.NewReader(text)
	if silent {
		in, out := io.Pipe()
		context.AfterFunc(request.Context(), func() { out.CloseWithError(request.Context().Err()) })
		body = io.MultiReader(body, in)
	}
	response := &http.Response{Header: http.Header{"Content-Type": {parts[1]}}, Body: io.NopCloser(body)}
	_, err := fmt.Sscan(parts[0], &response.StatusCode)
	return response, err
}

func scripted(t *testing.T, answers ...string) (*script, *client.ClientWithResponses) {
	s := &script{answers: answers}
	api, err := client.New("http://berth.invalid", "", client.WithHTTPClient(s))
	if err != nil {
		t.Fatal(err)
	}
	return s, api
}

const (
	open = "200|text/event-stream|"
	busy = "503|text/plain|"
)

func event(revision int) string {
	return fmt.Sprintf("id: %d\ndata: {\"revision\":%[1]d}\n\n", revision)
}

func TestEventsGoOnFromTheLastWholeMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, api := scripted(t,
			open+"id: 4\n\n",
			open+event(5)+":\n\n"+strings.TrimSuffix(event(6), "\n"),
			busy, busy,
			open+strings.ReplaceAll(event(6), "\n", "\r\n")+event(7)+"…",
			open+"event: error\ndata: {\"status\":410,\"code\":\"cursor_expired\"}\n\n")
		var revisions []int64
		var losses int
		var last error
		for e, err := range api.Events(t.Context(), client.WatchEventsParams{}, func(error) { losses++ }) {
			if last = err; err == nil {
				revisions = append(revisions, e.Revision)
				time.Sleep(time.Hour) // a slow caller, on the bubble's clock
			}
		}
		if problem, ok := errors.AsType[*client.Problem](last); !ok || problem.Code != "cursor_expired" {
			t.Errorf("it ends with %v", last)
		}
		if !slices.Equal(revisions, []int64{5, 6, 7}) || losses != 3 || !slices.Equal(s.cursors, []string{"", "4", "5", "5", "5", "7"}) {
			t.Errorf("revisions %v, %d losses, cursors %q", revisions, losses, s.cursors)
		}
	})
}

func TestEventsThatCannotStart(t *testing.T) {
	for answer, wanted := range map[string]func(error) bool{
		busy:                  client.Temporary,
		"200|text/html|<p>":   func(err error) bool { return errors.Is(err, client.ErrNotBerth) },
		open + "data: hi\n\n": func(err error) bool { return errors.Is(err, client.ErrNotBerth) },
	} {
		_, api := scripted(t, answer)
		var errs []error
		for _, err := range api.Events(t.Context(), client.WatchEventsParams{}, nil) {
			errs = append(errs, err)
		}
		if len(errs) != 1 || !wanted(errs[0]) {
			t.Errorf("%q yields %v", answer, errs)
		}
	}
}

func TestAPageThatIsNotOneEndsAList(t *testing.T) {
	const first = `200|application/json|{"added":{"a":[1]},"nodes":[{"id":"n1"}],"next":"n1"}`
	for _, body := range []string{"{}", "[]", "null", "<p>", `{"nodes":[1]}`, `{"nodes":[`} {
		_, api := scripted(t, first, "200|application/json|"+body)
		if nodes, err := client.All[client.Node](t.Context(), api.ListNodes, nil); !errors.Is(err, client.ErrNotBerth) {
			t.Errorf("%s gives %v, %v", body, nodes, err)
		}
	}
}

func TestRetryStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for calls, answers := range map[int][]string{6: slices.Repeat([]string{busy}, 9), 2: {busy, "409|text/plain|", busy}} {
			s, api := scripted(t, answers...)
			_, err := client.Retry(t.Context(), func() (*client.GetConfigReply, error) { return api.GetConfigWithResponse(t.Context(), nil) })
			if err == nil || len(s.cursors) != calls {
				t.Errorf("%q: %d calls, and %v", answers, len(s.cursors), err)
			}
		}
	})
}

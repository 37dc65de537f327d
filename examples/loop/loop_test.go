package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// address stands for a name that follows the server, whose port changes at a restart. It is "" while the server is away.
type address struct {
	host   atomic.Value
	missed atomic.Int64
}

func (a *address) Do(request *http.Request) (*http.Response, error) {
	if request.URL.Host = a.host.Load().(string); request.URL.Host != "" {
		return http.DefaultClient.Do(request)
	}
	if request.URL.Path == "/v1/tasks" {
		a.missed.Add(1)
	}
	return nil, &client.Problem{Status: http.StatusServiceUnavailable, Detail: "the server is away"}
}

// job is a task's work, which fails when it is told to.
type job struct {
	client.Task
	ctx  context.Context
	fail chan struct{}
}

func TestTheLoopOutlivesRestartsAndReleasesAll(t *testing.T) {
	spec, err := os.ReadFile("../svc.yml")
	if err != nil {
		t.Fatal(err)
	}
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		var at address
		find := func() { at.host.Store(strings.TrimPrefix(s.URL, "http://")) }
		find()
		api, err := client.New(s.URL, "", client.WithHTTPClient(&at))
		if err != nil {
			t.Fatal(err)
		}
		patient, cancel := context.WithTimeout(t.Context(), testdb.Patience)
		defer cancel()
		started, leave, returned := make(chan job, 16), make(chan struct{}), make(chan error, 1)
		launch := func(ctx context.Context) {
			l := loop{api: api, log: slog.New(slog.NewTextHandler(t.Output(), nil)), service: "store", work: func(ctx context.Context, task client.Task) error {
				j := job{task, ctx, make(chan struct{})}
				started <- j
				select {
				case <-j.fail:
				case <-ctx.Done():
				}
				return errors.New("stopped")
			}}
			go func() { returned <- l.run(ctx, spec, leave) }()
		}
		next := func() (j job) {
			t.Helper()
			select {
			case j = <-started:
			case err := <-returned:
				t.Fatal("the loop returned: ", err)
			}
			testdb.Eventually(t, j.ID+" is reported", func() bool { return apitest.As[client.Task](s.Get("/v1/tasks/"+j.ID)).State == "TASK_RUNNING" })
			return j
		}
		addNode := func(id string) {
			s.Put("/v1/nodes/"+id, `{"resources":{"cpus":8,"mem":"32Gi","disk":"100Gi"},"ports":"31000-32000"}`).OK()
		}

		addNode("n1")
		addNode("n2")
		first, crash := context.WithCancel(patient)
		defer crash()
		launch(first)
		failing, steady := next(), next()

		// A task fails while the server is away. It is relaunched on its volume, and the other is left alone.
		at.host.Store("")
		s.Stop()
		close(failing.fail)
		testdb.Eventually(t, "a pass finds no server", func() bool { return at.missed.Load() > 0 })
		s.Restart()
		find()
		if again := next(); again.ID == failing.ID || again.Node != failing.Node || again.Volumes[0].ID != failing.Volumes[0].ID {
			t.Errorf("%+v was relaunched as %+v", failing.Task, again.Task)
		}
		addNode("n3") // only an event tells the loop of it
		if third := next(); third.Node != "n3" || steady.ctx.Err() != nil {
			t.Errorf("the third replica is on %s, and the steady one has ended with %v", third.Node, steady.ctx.Err())
		}

		// The loop's work ends with it, and its next run launches all of that again.
		crash()
		if err := <-returned; err == nil {
			t.Error("the loop that was cut off returned no error")
		}
		launch(patient)
		last := []job{next(), next(), next()}
		if volumes := apitest.As[client.VolumeList](s.Get("/v1/volumes")).Volumes; len(volumes) != 3 {
			t.Errorf("the volumes are %+v", volumes)
		}

		close(leave)
		if err := <-returned; err != nil {
			t.Fatal(err)
		}
		s.Get("/v1/services/store").Want(404)
		for _, j := range last {
			if node := apitest.As[client.Node](s.Get("/v1/nodes/" + j.Node)); node.Free["disk"] != node.Resources["disk"] || node.Free["cpus"] != 8 {
				t.Errorf("%s still has %v in use", node.ID, node.Used)
			}
		}
	})
}

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/berth/berth/client"
)

// loop keeps one service running. It decides from what Berth holds, so a pass that fails can simply be made again.
type loop struct {
	api     *client.ClientWithResponses
	log     *slog.Logger
	service string
	// work does a task's work until that ends, or ctx does.
	work    func(ctx context.Context, task client.Task) error
	workers map[string]worker // by task id
	wake    chan struct{}
}

type worker struct {
	context.Context // ends once the work has
	stop            context.CancelFunc
}

// run installs a spec and keeps its pods running. Once leave is closed, it releases everything and returns.
func (l *loop) run(ctx context.Context, spec []byte, leave <-chan struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l.workers, l.wake = map[string]worker{}, make(chan struct{}, 1)
	_, err := client.Retry(ctx, func() (client.Service, error) {
		return client.Read[client.Service](l.api.PutServiceWithBody(ctx, l.service, nil, "application/yaml", bytes.NewReader(spec))) //nolint:bodyclose // Read closes it
	})
	if err != nil {
		return err
	}
	go l.watch(ctx)
	for leaving := false; ; {
		var retry <-chan time.Time
		switch err := l.pass(ctx, leaving); {
		case leaving && notFound(err):
			return nil
		case client.Temporary(err) || errors.Is(err, errOvertaken):
			l.log.Warn("trying again", "error", err)
			retry = time.After(time.Second)
		case err != nil:
			return err
		}
		select {
		case <-l.wake:
		case <-retry:
		case <-leave:
			leaving, leave = true, nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// watch asks for a pass at each change, since any release may make room. Events takes up a lost stream by itself.
func (l *loop) watch(ctx context.Context) {
	for ctx.Err() == nil {
		// The pass that follows this read sees all that came before its revision.
		page, err := client.Read[client.Page[client.Node]](l.api.ListNodes(ctx, &client.ListNodesParams{Limit: new(1)})) //nolint:bodyclose // Read closes it
		if l.poke(); err == nil {
			for _, err = range l.api.Events(ctx, client.WatchEventsParams{After: &page.Revision}, nil) {
				l.poke()
			}
		}
		select {
		case <-time.After(time.Second):
			l.log.Warn("watching afresh", "error", err)
		case <-ctx.Done():
		}
	}
}

func (l *loop) poke() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// pass takes every step that brings the work and Berth's books closer together.
func (l *loop) pass(ctx context.Context, leaving bool) error {
	if leaving {
		if _, err := l.api.UninstallServiceWithResponse(ctx, l.service, nil); err != nil {
			return err
		}
	}
	tasks, err := client.All[client.Task](ctx, l.api.ListTasks, &client.ListTasksParams{Service: &l.service})
	if err != nil {
		return err
	}
	live, launched := map[string]bool{}, map[string]bool{}
	for _, task := range tasks {
		if err := l.tend(ctx, task); err != nil {
			return err
		}
		live[task.ID], launched[*task.Pod] = true, true
	}
	for id, w := range l.workers {
		if !live[id] { // it has ended, or its node was written off
			w.stop()
			delete(l.workers, id)
		}
	}
	if err := l.wipe(ctx); err != nil {
		return err
	}
	return l.place(ctx, launched)
}

// tend starts or stops one task, and reports its state if Berth has another.
func (l *loop) tend(ctx context.Context, task client.Task) error {
	w, known := l.workers[task.ID]
	state := "TASK_RUNNING"
	switch {
	case task.Unwanted != nil && *task.Unwanted:
		if state = "TASK_KILLED"; known {
			w.stop()
			<-w.Done()
		}
	case !known && task.State == "TASK_STAGING":
		l.start(ctx, task)
	case !known: // an earlier run of this program started it
		state = "TASK_LOST"
	case w.Err() != nil:
		state = "TASK_FAILED"
	}
	if state == task.State {
		return nil
	}
	_, err := l.api.ReportStatusWithResponse(ctx, l.service, nil, client.MesosMessage{"task_id": map[string]string{"value": task.ID}, "state": state})
	if err == nil {
		l.log.Info("reported", "task", *task.Name, "node", task.Node, "state", state)
	}
	return err
}

func (l *loop) start(ctx context.Context, task client.Task) {
	working, stop := context.WithCancel(ctx)
	ended, end := context.WithCancel(context.Background())
	l.workers[task.ID] = worker{ended, stop}
	go func() {
		if err := l.work(working, task); working.Err() == nil {
			l.log.Warn("ended", "task", *task.Name, "error", err)
		}
		end()
		l.poke()
	}()
}

// wipe frees the volumes that were released. A real agent would erase them first.
func (l *loop) wipe(ctx context.Context) error {
	volumes, err := client.All[client.Volume](ctx, l.api.ListVolumes, &client.ListVolumesParams{Service: &l.service}, client.Query("state", "releasing"))
	for _, volume := range volumes {
		if _, err := l.api.VolumeWipedWithResponse(ctx, volume.ID, nil); err != nil {
			return overtaken(err)
		}
	}
	return err
}

// place launches each pod that has no live task; the event of that brings the pass that starts it.
// A service that is being uninstalled has no pods, and is not found once it holds nothing.
func (l *loop) place(ctx context.Context, launched map[string]bool) error {
	service, err := client.Read[client.Service](l.api.GetService(ctx, l.service, nil)) //nolint:bodyclose // Read closes it
	for kind, count := range service.Pods {
		for index := range count {
			pod := fmt.Sprint(kind, "-", index)
			if launched[pod] {
				continue
			}
			reply, err := l.api.PlacePodWithResponse(ctx, l.service, pod, nil, client.PodAsk{})
			if err != nil {
				return overtaken(err)
			}
			for _, reason := range reply.JSON200.Reasons {
				l.log.Warn("not placed", "pod", pod, "reason", reason.Message)
			}
		}
	}
	return err
}

var errOvertaken = errors.New("the cluster changed during the pass")

// overtaken marks a conflict as worth another pass.
func overtaken(err error) error {
	if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Status == http.StatusConflict {
		return fmt.Errorf("%w: %w", errOvertaken, err)
	}
	return err
}

func notFound(err error) bool {
	problem, ok := errors.AsType[*client.Problem](err)
	return ok && problem.Code == "not_found"
}

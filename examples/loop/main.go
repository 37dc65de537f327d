// Command loop is a small scheduler on the Go SDK. It places the pods of a svc.yml on registered nodes, runs a command on this
// machine for each task, relaunches what ends, and releases everything at an interrupt.
//
//	go run ./examples/loop store examples/svc.yml sleep 60
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/berth/berth/client"
)

func main() {
	if err := schedule(); err != nil {
		fmt.Fprintln(os.Stderr, "loop:", err)
		os.Exit(1)
	}
}

func schedule() error {
	if len(os.Args) < 4 {
		return errors.New("the arguments are SERVICE FILE COMMAND [ARGUMENT...]")
	}
	spec, errSpec := os.ReadFile(os.Args[2])
	api, err := client.New(cmp.Or(os.Getenv("BERTH_URL"), "http://127.0.0.1:8080"), os.Getenv("BERTH_TOKEN"))
	if err := cmp.Or(errSpec, err); err != nil {
		return err
	}
	interrupt, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(interrupt, stop) // a second signal ends the process at once
	l := loop{api: api, log: slog.Default(), service: os.Args[1], work: execute}
	return l.run(context.Background(), spec, interrupt.Done())
}

// execute stands for an agent on the task's node.
func execute(ctx context.Context, task client.Task) error {
	// A command that fails at once is still relaunched only once a second.
	soonest := time.After(time.Second)
	cmd := exec.CommandContext(ctx, os.Args[3], os.Args[4:]...)
	cmd.Env = append(os.Environ(), "TASK_NAME="+*task.Name, "NODE="+task.Node)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	err := cmd.Run()
	<-soonest
	return err
}

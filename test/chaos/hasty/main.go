// Command hasty is a Berth that replies before it commits. The chaos test must catch it.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/engine"
	api "github.com/berth/berth/internal/http"
	"github.com/berth/berth/internal/repo"
)

// store reports the outcome of a cluster's last commit in place of this one's.
type store struct {
	engine.Store
	last sync.Map // of cluster names to channels
}

func (s *store) Commit(ctx context.Context, held lease.Lease, changes []ledger.Change, events []event.Event) error {
	if last, ok := s.last.LoadAndDelete(held.Cluster); ok {
		if err := <-last.(chan error); err != nil {
			return err
		}
	}
	outcome := make(chan error, 1)
	s.last.Store(held.Cluster, outcome)
	go func() { outcome <- s.Store.Commit(context.WithoutCancel(ctx), held, changes, events) }()
	return nil
}

func main() {
	fmt.Fprintln(os.Stderr, run(context.Background()))
	os.Exit(1)
}

func run(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	honest, err := repo.Open(ctx, os.Getenv("BERTH_DATABASE"))
	if err != nil {
		return err
	}
	address := "http://" + listener.Addr().String()
	e, err := engine.Start(ctx, &store{Store: honest}, engine.Options{Address: address, Retention: time.Hour, Log: slog.Default()})
	if err != nil {
		return err
	}
	fmt.Println("serving at", address)
	return http.Serve(listener, api.New(e, api.Options{Transport: &http.Transport{}, Stopping: ctx, Log: slog.Default()}))
}

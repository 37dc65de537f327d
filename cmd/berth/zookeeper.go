package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/berth/berth/client"
)

func (a *app) zookeeperCommand() *cobra.Command {
	cmd := verb("zookeeper", "Import the state of a dcos-commons scheduler, reading ZooKeeper only", nil)
	servers := cmd.Flags().StringSlice("servers", nil, "ZooKeeper's `addresses`, as host:port,host:port")
	root := cmd.Flags().String("root", "", "the scheduler's `node`, such as /dcos-service-kafka")
	timeout := cmd.Flags().Duration("timeout", 2*time.Minute, "how long reading ZooKeeper may take")
	dryRun := cmd.Flags().Bool("dry-run", false, "report what would be imported, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		tree, err := readZooKeeper(ctx, strings.Fields(strings.Join(*servers, " ")), path.Join("/", strings.TrimSpace(*root)))
		if err != nil {
			return fmt.Errorf("read ZooKeeper at %s: %w", strings.Join(*servers, ","), err)
		}
		got, err := fetch[client.ZooKeeperImport](cmd.Context(), func(ctx context.Context, _ []string) (*http.Response, error) {
			return a.api.ImportZooKeeper(ctx, nil, client.ZooKeeperTree{Tree: tree, DryRun: dryRun})
		})
		if err != nil {
			return err
		}
		rows := [][]string{strings.Fields("SERVICE OUTCOME VERSIONS PODS RESERVATIONS ORPHANS LAUNCHES TASK-INFOS OVERRIDES PROPERTIES")}
		for _, s := range got.value.Services {
			counts := fmt.Sprint(s.Versions, s.Pods, s.Reservations, s.Orphans, s.Launches, s.TaskInfos, s.Overrides, s.Properties)
			rows = append(rows, append([]string{s.ID, string(s.Outcome)}, strings.Fields(counts)...))
		}
		for _, item := range got.value.Ignored {
			note(cmd, "Note: %s: %s", item.Field, item.Message)
		}
		noteDryRun(cmd, *dryRun)
		return a.print(cmd, got.text, rows...)
	}
	cobra.CheckErr(cmp.Or(cmd.MarkFlagRequired("servers"), cmd.MarkFlagRequired("root")))
	return cmd
}

// readZooKeeper returns the data of every node from root down. ZooKeeper has no snapshots, so it reads twice and compares.
func readZooKeeper(ctx context.Context, servers []string, root string) (map[string][]byte, error) {
	const session = 30 * time.Second
	conn, _, err := zk.Connect(servers, session, zk.WithLogger(slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	// A follower may lag behind the leader.
	if _, err := conn.Sync(root); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	var trees [2]map[string][]byte
	for i := range trees {
		if trees[i], err = walk(conn, root); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	if !maps.EqualFunc(trees[0], trees[1], bytes.Equal) {
		return nil, errors.New("the tree changed while it was being read; stop its scheduler first")
	}
	return trees[0], nil
}

// walk reads one level of the tree at a time, with several calls in flight.
func walk(conn *zk.Conn, root string) (map[string][]byte, error) {
	const inFlight = 32
	tree := map[string][]byte{}
	for level := []string{root}; len(level) > 0; {
		var next []string
		var mu sync.Mutex
		var group errgroup.Group
		group.SetLimit(inFlight)
		for _, node := range level {
			group.Go(func() error {
				var children []string
				data, stat, err := conn.Get(node)
				if err == nil && stat.NumChildren > 0 {
					children, _, err = conn.Children(node)
				}
				if err != nil {
					return fmt.Errorf("%s: %w", node, err)
				}
				mu.Lock()
				defer mu.Unlock()
				tree[node] = data
				for _, child := range children {
					next = append(next, path.Join(node, child))
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		level = next
	}
	return tree, nil
}

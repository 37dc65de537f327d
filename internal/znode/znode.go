// Package znode makes up the ZooKeeper trees of a Mesos scheduler, for tests and examples.
package znode

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"path"
	"slices"
	"time"

	"github.com/go-zookeeper/zk"
	"google.golang.org/protobuf/encoding/protowire"
)

// Message encodes a protocol buffer from numbers and values in turn.
func Message(fields ...any) (out []byte) {
	for i := 0; i < len(fields); i += 2 {
		number := protowire.Number(fields[i].(int))
		switch value := fields[i+1].(type) {
		case int:
			out = protowire.AppendVarint(protowire.AppendTag(out, number, protowire.VarintType), uint64(value))
		case float64:
			out = protowire.AppendFixed64(protowire.AppendTag(out, number, protowire.Fixed64Type), math.Float64bits(value))
		default:
			out = protowire.AppendBytes(protowire.AppendTag(out, number, protowire.BytesType), fmt.Appendf(nil, "%s", value))
		}
	}
	return out
}

// Labels encodes Mesos's Labels from keys and values in turn.
func Labels(pairs ...string) (out []byte) {
	for i := 0; i < len(pairs); i += 2 {
		out = append(out, Message(1, Message(1, pairs[i], 2, pairs[i+1]))...)
	}
	return out
}

// Write creates nodes with their parents, once the server is up. It fails rather than touch a node that exists.
func Write(address string, nodes map[string][]byte, permissions int32) error {
	conn, events, err := zk.Connect([]string{address}, 30*time.Second, zk.WithLogger(slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug)))
	if err != nil {
		return err
	}
	defer conn.Close()
	for deadline := time.After(2 * time.Minute); conn.State() != zk.StateHasSession; {
		select {
		case <-events:
		case <-deadline:
			return errors.New("no ZooKeeper answers at " + address)
		}
	}
	paths := map[string]bool{}
	for at := range nodes {
		for ; at != "/"; at = path.Dir(at) {
			paths[at] = true
		}
	}
	for _, at := range slices.Sorted(maps.Keys(paths)) {
		if _, err := conn.Create(at, nodes[at], 0, zk.WorldACL(permissions)); err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
	}
	return nil
}

// Package zookeeper reads the tree in which a dcos-commons scheduler keeps its state.
package zookeeper

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/domain/state"
	"github.com/berth/berth/internal/format/mesos"
)

// MaxNodes limits the nodes of one tree.
const MaxNodes = 1_000_000

// maxIgnored limits the list of what is not acted on. Its last item then says so.
const maxIgnored = 1000

const notActedOn = "not_acted_on"

// Tree is what was read. A field in Ignored is a node's path, and perhaps a part of its data.
type Tree struct {
	Schema   int
	Services []*state.Import
	Ignored  []spec.Ignored
	Locked   bool // by a scheduler that may still change it
}

type reader struct {
	nodes    map[string][]byte
	children map[string][]string
	visited  map[string]bool
	digest   hash.Hash // of the nodes read for the service in hand
	faults   problem.Faults
	Tree
}

// Read takes the data of each node by its path. Its error has every fault, under the path of its node.
func Read(nodes map[string][]byte) (*Tree, error) {
	if len(nodes) > MaxNodes {
		return nil, problem.New(problem.TooLarge, "too_many", "the tree has %d nodes; the limit is %d", len(nodes), MaxNodes)
	}
	r := &reader{nodes: nodes, children: map[string][]string{}, visited: map[string]bool{}, digest: sha256.New()}
	root := r.index()
	if len(r.faults) > 0 {
		return nil, r.faults.Err()
	}
	var framework mesos.ID
	if at := root + "/FrameworkID"; len(nodes[at]) > 0 && r.protobuf(at, "ID", &framework) {
		r.faults.Include(at, problem.CheckText(framework.Value))
	}
	name := cmp.Or(r.text(root+"/servicename"), strings.TrimPrefix(path.Base(root), "dcos-service-"))
	switch version := r.text(root + "/SchemaVersion"); version {
	case "1":
		r.Schema = 1
		r.service(root, spec.Key(name), framework.Value)
	case "2":
		r.Schema = 2
		for _, id := range r.list(root + "/Services") {
			r.service(root+"/Services/"+id, id, framework.Value)
		}
	default:
		r.faults.Add(root+"/SchemaVersion", "unknown_value", "is %.16q; the schemas are 1 and 2", version)
	}
	// Curator gives the holder of its lock a node with "lock-" in its name.
	for at := range nodes {
		if strings.HasPrefix(at, root+"/lock/") && strings.Contains(path.Base(at), "lock-") {
			r.Locked = true
			r.ignore(root+"/lock", "lock_held", "a scheduler may still be running; stop it, and import again")
			break
		}
	}
	r.skip(root + "/lock")
	r.leftovers(root)
	return &r.Tree, r.faults.Err()
}

// index links the nodes to their parents, which need not be given, and returns the root: the one that has a SchemaVersion.
func (r *reader) index() (root string) {
	const maxPath = 2048
	paths, linked, found := slices.Sorted(maps.Keys(r.nodes)), map[string]bool{"/": true}, false
	for _, at := range paths {
		if len(at) > maxPath || !path.IsAbs(at) || path.Clean(at) != at {
			r.faults.Add("", "invalid", "%.255q is not the path of a node", at)
			continue
		}
		if parent, ok := strings.CutSuffix(at, "/SchemaVersion"); ok && (!found || len(parent) < len(root)) {
			root, found = parent, true
		}
		for ; !linked[at] && len(linked) <= 2*MaxNodes; at = path.Dir(at) {
			parent := strings.TrimSuffix(path.Dir(at), "/")
			linked[at], r.children[parent] = true, append(r.children[parent], path.Base(at))
		}
	}
	switch {
	case !found:
		r.faults.Add("", "required", "has no node SchemaVersion, so it is not the tree of a dcos-commons scheduler, such as /dcos-service-<name>")
	case len(linked) > 2*MaxNodes:
		r.faults.Add("", "too_many", "leaves out the parents of too many nodes")
	}
	for _, at := range paths {
		if found && !strings.HasPrefix(at, root+"/") && !strings.HasPrefix(root+"/", strings.TrimSuffix(at, "/")+"/") {
			r.faults.Add("", "other_root", "%.255q is not beneath %q; import one scheduler's tree at a time", at, root)
			break
		}
	}
	return root
}

// list returns the names of a node's children. Its own data means nothing.
func (r *reader) list(at string) []string {
	r.visited[at] = true
	slices.Sort(r.children[at])
	return r.children[at]
}

func (r *reader) has(at string) bool {
	_, found := r.nodes[at]
	return found
}

func (r *reader) data(at string) []byte {
	r.visited[at] = true
	data := r.nodes[at]
	fmt.Fprintf(r.digest, "%s %d\n", path.Base(path.Dir(at))+"/"+path.Base(at), len(data))
	r.digest.Write(data)
	return data
}

// structured is data for a node that is to be decoded.
func (r *reader) structured(at string) []byte {
	data := r.data(at)
	if len(data) > maxNode {
		r.faults.Add(at, "too_long", "is %d bytes long; the limit is %d", len(data), maxNode)
		return nil
	}
	return data
}

func (r *reader) text(at string) string { return strings.TrimSpace(string(r.data(at))) }

// sum returns the digest of what was read since the last call.
func (r *reader) sum() string {
	defer r.digest.Reset()
	return hex.EncodeToString(r.digest.Sum(nil))
}

func (r *reader) ignore(field, code, format string, args ...any) {
	switch count := len(r.Ignored); {
	case count < maxIgnored-1:
		r.Ignored = append(r.Ignored, spec.Ignored{Field: field, Code: code, Message: fmt.Sprintf(format, args...)})
	case count < maxIgnored:
		r.Ignored = append(r.Ignored, spec.Ignored{Code: "too_many", Message: "more was left out than this list holds"})
	}
}

// skip leaves out a node with all beneath it.
func (r *reader) skip(at string) { r.visited[at], r.children[at] = true, nil }

// leftovers reports the topmost of the nodes that nothing has read.
func (r *reader) leftovers(at string) {
	for _, name := range r.children[at] {
		if child := at + "/" + name; r.visited[child] {
			r.leftovers(child)
		} else {
			r.ignore(child, notActedOn, "is not imported, nor is anything beneath it")
		}
	}
}

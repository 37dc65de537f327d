// Package nodelist reads the lists in which other systems describe their machines.
package nodelist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/sheet"
	"github.com/berth/berth/internal/format/yarn"
)

// MaxNodes is the most that one call to a server takes.
const MaxNodes = 100_000

// Format is a kind of file.
type Format string

// The formats.
const (
	CSV        Format = "csv"
	Mesos      Format = "mesos"
	YARN       Format = "yarn"
	Kubernetes Format = "kubernetes"
	Berth      Format = "berth"
)

// Set reads a flag's value.
func (f *Format) Set(text string) error {
	if *f = Format(strings.ToLower(text)); !slices.Contains([]Format{CSV, Mesos, YARN, Kubernetes, Berth}, *f) {
		return errors.New("must be csv, mesos, yarn, kubernetes or berth")
	}
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type names a flag's value.
func (*Format) Type() string { return "format" }

// Options are all optional.
type Options struct {
	Format  Format // told from the content unless given
	Decimal sheet.Decimal
	Roles   []string // Mesos roles whose reservations count as capacity
}

// List is a file that has been read.
type List struct {
	Format Format
	// Nodes is empty for YARN, whose nodes take their resource types from the cluster that they go into.
	Nodes []inventory.NodeDocument

	merge   yarn.Import
	where   func(i int, field string) string // names a node's field as the file has it
	remarks []*remark
	byText  map[string]*remark
}

// remark is something that the import left out or had to decide.
type remark struct {
	text        string
	first, last string // nodes
	nodes       int
}

// Read reads a file of UTF-8 text.
func Read(text []byte, options Options) (_ *List, err error) {
	l := newList(options.Format)
	if l.Format == "" {
		if l.Format, err = detect(text); err != nil {
			return nil, err
		}
	}
	switch l.Format {
	case CSV:
		err = l.readCSV(text, options.Decimal)
	case Mesos:
		err = l.readAgents(text, options.Roles)
	case Kubernetes:
		err = l.readKubernetes(text)
	case Berth:
		err = l.readBerth(text)
	case YARN:
		l.merge, err = yarn.ReadNodes(text)
		l.note("", "running containers are not imported, so their room counts as free")
		return l, err
	}
	switch {
	case err != nil:
		return nil, err
	case len(l.Nodes) == 0:
		return nil, invalid("read as %s, the file has no nodes", l.Format)
	case len(l.Nodes) > MaxNodes:
		return nil, invalid("the file has more than %d nodes", MaxNodes)
	}
	return l, nil
}

func newList(format Format) *List {
	l := &List{Format: format, byText: map[string]*remark{}}
	l.where = func(i int, field string) string { return fmt.Sprintf("node %.64q, %s", l.Nodes[i].ID, field) }
	return l
}

func detect(text []byte) (Format, error) {
	if above := linesAboveJSON(text); above > 0 {
		return "", invalid("JSON starts on line %d, and can have no title or comment; delete the lines above it", above+1)
	}
	if kind := jsontext.Value(bytes.TrimSpace(text)).Kind(); kind != '{' && kind != '[' {
		return CSV, nil
	}
	var top struct {
		Slaves *[]struct{}    `json:"slaves"`
		Nodes  jsontext.Value `json:"nodes"`
		Kind   string         `json:"kind"`
	}
	if jsontext.Value(text).Kind() == '{' {
		if err := body.Decode(text, &top); err != nil {
			return "", err
		}
	}
	switch {
	case top.Slaves != nil:
		return Mesos, nil
	case top.Kind != "":
		return Kubernetes, nil
	case top.Nodes.Kind() == '[':
		return Berth, nil
	case top.Nodes != nil:
		return YARN, nil
	}
	return "", invalid(`the JSON is not an object with "slaves" (Mesos), "kind" (Kubernetes) or "nodes" (YARN, Berth); --from names the format`)
}

// linesAboveJSON counts the lines before an object. It is 0 if there is none, or they are blank.
func linesAboveJSON(text []byte) int {
	start := 0
	for line := range bytes.Lines(text) {
		if jsontext.Value(line).Kind() == '{' {
			break
		}
		start += len(line)
	}
	if len(bytes.TrimSpace(text[:start])) == 0 || jsontext.NewDecoder(bytes.NewBuffer(text[start:])).SkipValue() != nil {
		return 0
	}
	return bytes.Count(text[:start], []byte("\n"))
}

func (l *List) readBerth(text []byte) error {
	var list struct {
		Nodes []struct {
			inventory.NodeDocument
			Other map[string]jsontext.Value `json:",embed"`
		} `json:"nodes"`
		Next string `json:"next"`
	}
	if err := body.Decode(text, &list); err != nil {
		return err
	}
	if list.Next != "" {
		l.note("", "the file is one page of a longer list")
	}
	for _, n := range list.Nodes {
		l.Nodes = append(l.Nodes, n.NodeDocument)
		for _, field := range sortedKeys(n.Other) {
			l.note(n.ID, "the field %.64q is ignored", field)
		}
	}
	return nil
}

// note remarks on a node, or with "" on the file.
func (l *List) note(id, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r := l.byText[text]
	if r == nil {
		r = &remark{text: text, first: id}
		l.byText[text], l.remarks = r, append(l.remarks, r)
	}
	if r.last != id {
		r.last, r.nodes = id, r.nodes+1
	}
}

// Notes says what was left out or had to be decided, each thing once.
func (l *List) Notes() (notes []string) {
	for _, r := range l.remarks {
		switch r.nodes {
		case 0:
			notes = append(notes, r.text)
		case 1:
			notes = append(notes, fmt.Sprintf("%s: %s", r.first, r.text))
		default:
			notes = append(notes, fmt.Sprintf("%s and %d more: %s", r.first, r.nodes-1, r.text))
		}
	}
	return notes
}

// Put adds the nodes to a cluster. After an error the caller undoes the command.
func (l *List) Put(tx *ledger.Tx) error {
	if l.merge != nil {
		_, err := l.merge(tx)
		return err
	}
	var faults problem.Faults
	for _, fault := range Faults(inventory.PutNodes(tx, l.Nodes)) {
		item, field, _ := strings.Cut(fault.Field, "].")
		i, _ := strconv.Atoi(strings.TrimPrefix(item, "["))
		faults.Add(l.where(i, field), fault.Code, "%s", fault.Message)
	}
	return faults.Err()
}

// KeepStates gives the nodes for which the file has no state the one that they have now, by id.
// That another system has a node in service is no state to lift a cordon with, so it is left out.
func (l *List) KeepStates(states map[string]string) {
	for i := range l.Nodes {
		if n := &l.Nodes[i]; n.State == "" && states[n.ID] != "" {
			n.State = node.State(states[n.ID])
			l.note(n.ID, "stays %s, since no state is given", n.State)
		} else if n.State == node.Ready && (l.Format == Mesos || l.Format == Kubernetes) {
			n.State = ""
		}
	}
}

// Node is a node that has been checked.
type Node = node.Node

// Check returns the nodes as a cluster with no config would hold them.
func (l *List) Check() ([]*Node, error) {
	tx := ledger.New().Begin(time.Time{}, nil)
	err := l.Put(tx)
	return slices.Collect(tx.Nodes.After("")), err
}

// Faults lists what an error finds wrong with some input. It is empty for any other error.
func Faults(err error) (faults problem.Faults) {
	if cause, ok := errors.AsType[*problem.Error](err); ok {
		faults.Include("", cause)
	}
	return faults
}

func invalid(format string, args ...any) error {
	return problem.New(problem.Invalid, "invalid", format, args...)
}

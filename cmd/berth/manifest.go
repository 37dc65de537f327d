package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/format/body"
)

// document is one of the YAML documents of a file, as it was written, since a spec's text must reach the server so.
type document struct {
	text []byte
	line int // how many come before it
}

var (
	// YAML allows these markers at the start of a line nowhere else, not even in quotes.
	marker    = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	noContent = regexp.MustCompile(`^(%|(---|\.\.\.)?\s*(#|$))`)
)

// splitDocuments leaves out those that are empty.
func splitDocuments(text []byte) (documents []document) {
	// YAML reads each kind of line end as a line feed, also within a value.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	var open document
	var start, end, lines int
	var filled bool
	finish := func() {
		if open.text = text[start:end]; filled {
			documents = append(documents, open)
		}
		open, start, filled = document{line: lines}, end, false
	}
	for line := range bytes.Lines(text) {
		if marker.Match(line) {
			finish()
		}
		filled = filled || !noContent.Match(line)
		end, lines = end+len(line), lines+1
		if line[0] == '.' && marker.Match(line) {
			finish()
		}
	}
	finish()
	return documents
}

// step is one call's worth of a manifest.
type step struct {
	where string // its file and document
	kind  string // config, nodes, requests or service
	text  []byte
	items []jsontext.Value // of nodes and requests
}

func (s *step) size() int { return max(len(s.items), 1) }

// parseManifest finds the steps in a file, and all that is wrong with it that needs no server to see.
func parseManifest(name string, text []byte) (steps []step, _ error) {
	documents := splitDocuments(text)
	if len(documents) == 0 {
		return nil, invalid("%s is empty", name)
	}
	for i, d := range documents {
		where := name + when(len(documents) > 1, fmt.Sprintf(", document %d (line %d)", i+1, d.line+1))
		found, err := d.steps(where)
		if err != nil {
			return nil, within(where, err)
		}
		steps = append(steps, found...)
	}
	return steps, nil
}

// steps tells what a document is by its fields.
func (d document) steps(where string) (steps []step, _ error) {
	converted, err := toJSON(d.text)
	if err != nil {
		// Once more in its place, so that the error has the line of the file.
		_, placed := toJSON(append(bytes.Repeat([]byte("\n"), d.line), d.text...))
		return nil, cmp.Or(placed, err)
	}
	members, err := toObject(converted)
	has := func(name string) bool { return members[name] != nil }
	switch {
	case err != nil:
		return nil, invalid("must be a mapping with config, nodes or requests, or a svc.yml")
	case has("pods"):
		_, err := serviceName(d.text)
		return []step{{where: where, kind: "service", text: d.text}}, err
	case !slices.ContainsFunc(sections, has) && slices.ContainsFunc([]string{"resource_types", "profiles", "partitions", "queues"}, has),
		len(members) == 1 && has("policy"):
		return []step{{where: where, kind: "config", text: converted}}, nil
	}
	delete(members, "revision") // which a list's JSON has
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains(sections, name) {
			return nil, invalid("%s: is not a known field; a document has config, or lists of nodes or requests, or is a svc.yml with pods", name)
		}
	}
	if len(members) == 0 {
		return nil, invalid("has no config, nodes or requests")
	}
	for _, kind := range sections {
		if s := (step{where: where, kind: kind, text: members[kind]}); has(kind) {
			if err := s.check(); err != nil {
				return nil, err
			}
			steps = append(steps, s)
		}
	}
	return steps, nil
}

// sections are in the order in which they are applied, since each may name what those before it define.
var sections = []string{"config", "nodes", "requests"}

func (s *step) check() error {
	if s.kind == "config" {
		if _, err := toObject(s.text); err != nil {
			return invalid("config: %v", err)
		}
		return nil
	}
	if jsontext.Value(s.text).Kind() != '[' || body.Decode(s.text, &s.items) != nil {
		return invalid("%s: must be a list", s.kind)
	}
	if s.kind == "nodes" {
		return nil
	}
	seen := map[string]int{}
	for i, item := range s.items {
		request, err := toObject(item)
		id := scalar(request["id"])
		first, twice := seen[id]
		switch {
		case err != nil:
			return invalid("requests[%d]: %v", i, err)
		case id == "":
			return invalid("requests[%d].id: is required, so that applying the file again books nothing more", i)
		case twice:
			return invalid("requests[%d].id: %q is also the id of requests[%d]", i, id, first)
		}
		seen[id] = i
	}
	return nil
}

// scalar returns a string, or a number as it is written. Anything else is "".
func scalar(member jsontext.Value) (s string) {
	if member.Kind() == '0' {
		return string(member)
	}
	_ = body.Decode(member, &s) // it stays empty
	return s
}

package body

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/berth/berth/internal/domain/problem"
)

// Limits on one YAML document.
const (
	MaxDepth = 64
	// MaxAliased is how much aliases may repeat, in bytes of text plus nodeCost for each value.
	MaxAliased = 16 << 20
	nodeCost   = 16
)

// FromYAML rewrites one YAML document as JSON, in the order written. Numbers keep every digit, keys and
// dates become strings, and aliases and merge keys are expanded. Its error is a *problem.Error.
func FromYAML(data []byte) ([]byte, error) { return fromYAML(data, false) }

// FromYAMLVerbatim is FromYAML for a reader that needs the text as it was written: a number or boolean that
// JSON would spell otherwise (007, True) becomes a string, and a repeated key is left for it to report.
func FromYAMLVerbatim(data []byte) ([]byte, error) { return fromYAML(data, true) }

// fromYAML stops the library at its node tree, because Go values would lose the order of keys and the digits
// of numbers. The library limits aliases only while it builds values, so the converter does that.
func fromYAML(data []byte, verbatim bool) ([]byte, error) {
	var document yaml.Node
	limits := yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(MaxDepth)))
	// A second document is built as values before it is refused, and the check for unique keys is quadratic.
	if err := yaml.Load(data, &document, limits, yaml.WithUniqueKeys(false)); err != nil {
		return nil, notYAML(err)
	}
	var out bytes.Buffer
	c := converter{out: jsontext.NewEncoder(&out, jsontext.AllowDuplicateNames(verbatim)), verbatim: verbatim}
	if err := c.write(visit{node: document.Content[0]}); err != nil {
		if known, ok := errors.AsType[*problem.Error](err); ok {
			return nil, known
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, duplicate(syntax)
		}
		return nil, notYAML(err)
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

func notYAML(err error) error {
	where, cause := "", err.Error()
	if load, ok := errors.AsType[*yaml.LoadError](err); ok {
		if cause = load.Message; load.Mark.Line > 0 {
			where = fmt.Sprintf("line %d, column %d: ", load.Mark.Line, max(load.Mark.Column, 1))
		}
		if load.ContextMsg != "" && load.ContextMark.Line > 0 {
			cause += fmt.Sprintf(", %s from line %d", load.ContextMsg, load.ContextMark.Line)
		}
	}
	// A password that starts with * reads as an alias, whose name must not be repeated.
	if strings.Contains(cause, "unknown anchor") {
		cause = "unknown anchor; quote a value that starts with *"
	}
	return problem.New(problem.Unreadable, "unreadable", "the body is not YAML: %s%.300s", where, strings.TrimPrefix(cause, "yaml: "))
}

type converter struct {
	out      *jsontext.Encoder
	verbatim bool
	aliased  int
}

// visit is a node and how it was reached.
type visit struct {
	node    *yaml.Node
	depth   int
	aliased bool
}

func (v visit) child(i int) visit { return visit{v.node.Content[i], v.depth + 1, v.aliased} }

// follow replaces an alias by what it names, and keeps to the limits. The depth also ends a cycle.
func (c *converter) follow(v visit) (visit, error) {
	if v.node.Kind == yaml.AliasNode {
		v.node, v.aliased = v.node.Alias, true
	}
	if v.aliased {
		c.aliased += nodeCost + len(v.node.Value)
	}
	switch {
	case v.depth > MaxDepth:
		return v, c.invalid("too_deep", "is nested more than %d deep, or contains itself", MaxDepth)
	case c.aliased > MaxAliased:
		return v, c.invalid("too_many_aliases", "aliases repeat more than %d MiB", MaxAliased>>20)
	case strings.HasPrefix(v.node.Tag, "!") && !strings.HasPrefix(v.node.Tag, "!!"):
		// Read as a tag, the first word of the value would be dropped without a trace.
		return v, c.invalid("unknown_tag", `line %d: a value that starts with "!" must be in quotes`, v.node.Line)
	}
	return v, nil
}

func (c *converter) invalid(code, format string, args ...any) error {
	return problem.At(problem.Invalid, path(c.out.StackPointer()), code, format, args...)
}

func (c *converter) write(v visit) error {
	v, err := c.follow(v)
	if err != nil {
		return err
	}
	switch v.node.Kind {
	case yaml.MappingNode:
		if err = c.out.WriteToken(jsontext.BeginObject); err == nil {
			err = c.members(v, map[string]*yaml.Node{}, map[*yaml.Node]bool{})
		}
		return c.end(jsontext.EndObject, err)
	case yaml.SequenceNode:
		err = c.out.WriteToken(jsontext.BeginArray)
		for i := 0; err == nil && i < len(v.node.Content); i++ {
			err = c.write(v.child(i))
		}
		return c.end(jsontext.EndArray, err)
	default:
		return c.scalar(v.node)
	}
}

func (c *converter) end(token jsontext.Token, err error) error {
	if err != nil {
		return err
	}
	return c.out.WriteToken(token)
}

// members writes a mapping's own members, then those that it merges and that no earlier mapping gave.
// owners says which mapping gave each key, and merged which mappings are written already.
func (c *converter) members(mapping visit, owners map[string]*yaml.Node, merged map[*yaml.Node]bool) error {
	var merges []visit
	for i := 0; i < len(mapping.node.Content); i += 2 {
		key, err := c.follow(mapping.child(i))
		if err != nil {
			return err
		}
		switch name := key.node.Value; {
		case key.node.Kind != yaml.ScalarNode:
			return c.invalid("invalid_key", "line %d has a list or a mapping as a key", key.node.Line)
		case key.node.Tag == "!!merge":
			merges = append(merges, mapping.child(i+1))
		case owners[name] == nil || owners[name] == mapping.node:
			owners[name] = mapping.node
			if err = c.out.WriteToken(jsontext.String(name)); err == nil {
				err = c.write(mapping.child(i + 1))
			}
			if err != nil {
				return err
			}
		}
	}
	for _, source := range merges {
		if err := c.merge(source, owners, merged); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) merge(source visit, owners map[string]*yaml.Node, merged map[*yaml.Node]bool) error {
	source, err := c.follow(source)
	switch {
	case err != nil || merged[source.node]:
		return err
	case source.node.Kind == yaml.ScalarNode:
		return c.invalid("invalid_merge", "line %d: << takes a mapping or a list of them", source.node.Line)
	case source.node.Kind == yaml.MappingNode:
		merged[source.node] = true
		return c.members(source, owners, merged)
	}
	for i := 0; err == nil && i < len(source.node.Content); i++ {
		err = c.merge(source.child(i), owners, merged)
	}
	return err
}

func (c *converter) scalar(node *yaml.Node) error {
	var literal string
	switch node.Tag {
	case "!!null":
		return c.out.WriteToken(jsontext.Null)
	case "!!bool":
		if lower := strings.ToLower(node.Value); lower == "true" || lower == "false" {
			literal = lower
		}
	case "!!int", "!!float":
		literal = number(node.Value)
	}
	if literal == "" || c.verbatim && literal != node.Value {
		return c.out.WriteToken(jsontext.String(node.Value))
	}
	return c.out.WriteValue(jsontext.Value(literal))
}

var (
	decimalPattern = regexp.MustCompile(`^(?:\+|(-))?(?:0*(\d+)(?:\.|(\.\d+))?|(\.\d+))([eE][-+]?\d+)?$`)
	radixPattern   = regexp.MustCompile(`^[-+]?0[xXoObB][[:xdigit:]]{1,64}$`)
)

// number spells a YAML number as JSON does, or returns "" where JSON has none (.inf).
// A leading 0 does not mean octal, as in YAML 1.2.
func number(text string) string {
	text = strings.ReplaceAll(text, "_", "")
	if parts := decimalPattern.FindStringSubmatch(text); parts != nil {
		return parts[1] + cmp.Or(parts[2], "0") + parts[3] + parts[4] + parts[5]
	}
	if radixPattern.MatchString(text) {
		if whole, ok := new(big.Int).SetString(text, 0); ok {
			return whole.String()
		}
	}
	return ""
}

package sheet

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/berth/berth/internal/domain/resource"
)

// Kind says what a column holds.
type Kind int

// The kinds of column.
const (
	Field     Kind = iota // its Name is in lower case, with _ between the words
	Resource              // its Name is canonical
	Attribute             // its Name is as written after "attribute:"
)

// Column is one cell of the header.
type Column struct {
	Title string // as written
	Kind  Kind
	Name  string

	index int
	unit  string // of a number that has none
}

var (
	gapPattern      = regexp.MustCompile(`[^\pL\pN]+`)
	resourcePattern = regexp.MustCompile(`^(?:num_)?(?:(?:v?cpus?|v?cores|cpu_cores)(_milli)?|(gpus?)|(mem|memory|ram|disk)(?:_([kmgt](?:ib|i|b)))?)$`)
)

func readColumn(title string) Column {
	c := Column{Title: strings.TrimSpace(title)}
	c.Name = strings.Trim(gapPattern.ReplaceAllString(strings.ToLower(c.Title), "_"), "_")
	prefix, name, _ := strings.Cut(c.Title, ":")
	prefix, name = strings.ToLower(strings.TrimSpace(prefix)), strings.TrimSpace(name)
	switch parts := resourcePattern.FindStringSubmatch(c.Name); {
	case prefix == "resource" && name != "":
		canonical, _ := resource.Canonical(name) // a bad name is refused with the first row that uses it
		c.Kind, c.Name = Resource, cmp.Or(canonical, name)
	case prefix == "attribute" && name != "":
		c.Kind, c.Name = Attribute, name
	case parts == nil:
	case parts[1] != "":
		c.Kind, c.Name, c.unit = Resource, resource.CPUs, "m"
	case parts[2] != "":
		c.Kind, c.Name = Resource, resource.GPUs
	case parts[3] == "":
		c.Kind, c.Name = Resource, resource.CPUs
	case parts[3] == resource.Disk:
		c.Kind, c.Name, c.unit = Resource, resource.Disk, strings.ToUpper(parts[4])
	case parts[4] == "mb": // in MiB, as the API's alias memory-mb is
		c.Kind, c.Name = Resource, resource.Mem
	default:
		c.Kind, c.Name, c.unit = Resource, resource.Mem, strings.ToUpper(parts[4])
	}
	return c
}

func namesResource(title string) bool { return readColumn(title).Kind == Resource }

func (s *Sheet) readColumns(names map[string]string) {
	for i, title := range s.header {
		c := readColumn(title)
		if c.index = i; c.Kind == Field {
			c.Name = cmp.Or(names[c.Name], c.Name)
		}
		// A model is the one attribute that both a node list and a trace commonly have.
		if c.Kind == Field && c.Name == "model" {
			c.Kind = Attribute
		}
		if earlier := s.Find(c.Kind, c.Name); earlier != nil {
			s.Faults.Add(Where(s.above+1, &c), "duplicate", "gives %s a second time, after %.64q", c.Name, earlier.Title)
		} else if c.Name != "" {
			s.Columns = append(s.Columns, c)
		}
	}
}

// Find returns a column, or nil.
func (s *Sheet) Find(kind Kind, name string) *Column {
	for i := range s.Columns {
		if c := &s.Columns[i]; c.Kind == kind && c.Name == name {
			return c
		}
	}
	return nil
}

// Resources returns the row's amounts. An empty cell names none.
func (r Row) Resources() resource.Quantities {
	quantities := resource.Quantities{}
	for i := range r.sheet.Columns {
		c := &r.sheet.Columns[i]
		if c.Kind != Resource {
			continue
		}
		text := r.Number(c)
		if text == "" {
			continue
		}
		if last := text[len(text)-1]; '0' <= last && last <= '9' {
			text += c.unit
		}
		quantities[c.Name] = resource.Quantity(text)
	}
	return quantities
}

// Blame returns the column that a field of a node or a request came from, or nil.
func (s *Sheet) Blame(field string) *Column {
	switch group, name, _ := strings.Cut(field, "."); group {
	case "resources":
		return s.Find(Resource, name)
	case "attributes":
		return s.Find(Attribute, name)
	default:
		group, _, _ = strings.Cut(group, "[")
		return s.Find(Field, group)
	}
}

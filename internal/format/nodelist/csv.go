package nodelist

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/inventory"
	"github.com/berth/berth/internal/domain/node"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/sheet"
)

var (
	fields      = []string{"id", "name", "hostname", "rack", "zone", "region", "partition", "state", "ports", "mounts"}
	columnNames = map[string]string{"sn": "id", "node": "id", "node_id": "id", "host": "hostname", "host_name": "hostname", "status": "state"}
)

func (l *List) readCSV(text []byte, decimal sheet.Decimal) error {
	s, err := sheet.Open(text, decimal, columnNames)
	if err != nil {
		return err
	}
	field := func(name string) *sheet.Column { return s.Find(sheet.Field, name) }
	id := cmp.Or(field("id"), field("name"), field("hostname"))
	if id == nil {
		return invalid("the header has no column id, name or hostname")
	}
	for i := range s.Columns {
		if c := &s.Columns[i]; c.Kind == sheet.Field && c != id && (c.Name == "name" || !slices.Contains(fields, c.Name)) {
			if s.Find(sheet.Attribute, c.Name) != nil {
				return invalid("the column %.64q gives the attribute %s a second time", c.Title, c.Name)
			}
			c.Kind = sheet.Attribute
			l.note("", "the column %.64q is neither a field nor a resource, and becomes the attribute %s", c.Title, c.Name)
		}
	}
	var lines []int
	l.where = func(i int, field string) string {
		if field == "id" {
			return sheet.Where(lines[i], id)
		}
		return sheet.Where(lines[i], s.Blame(field))
	}
	for row := range s.Rows {
		faults := len(s.Faults)
		n := inventory.NodeDocument{
			ID: row.Text(id), Hostname: row.Text(field("hostname")), Rack: row.Text(field("rack")), Zone: row.Text(field("zone")),
			Region: row.Text(field("region")), Partition: row.Text(field("partition")), State: node.State(strings.ToLower(row.Text(field("state")))),
			Ports: inventory.PortList(row.Text(field("ports"))), Resources: row.Resources(), Attributes: map[string]jsontext.Value{},
		}
		if len(n.Resources) == 0 && len(s.Faults) == faults {
			row.Fail(nil, invalid("gives no resources; start a remark with #"))
		}
		n.Mounts, err = readMounts(row.Text(field("mounts")))
		row.Fail(field("mounts"), err)
		for i := range s.Columns {
			if c := &s.Columns[i]; c.Kind == sheet.Attribute && row.Text(c) != "" {
				n.Attributes[c.Name] = quote(row.Text(c))
			}
		}
		if l.Nodes, lines = append(l.Nodes, n), append(lines, row.Line); len(l.Nodes) > MaxNodes {
			break
		}
	}
	return s.Faults.Err()
}

// readMounts reads disks such as /mnt/a:500Gi:nvme|/mnt/b:1Ti.
func readMounts(text string) (mounts []inventory.MountDocument, _ error) {
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return r == '|' }) {
		root, rest, sized := strings.Cut(item, ":")
		size, profile, _ := strings.Cut(rest, ":")
		if !sized || strings.Contains(profile, ":") {
			return nil, invalid("%.64q is not root:size or root:size:profile; put | between disks", item)
		}
		mounts = append(mounts, inventory.MountDocument{Root: strings.TrimSpace(root), Size: resource.Quantity(strings.TrimSpace(size)), Profile: strings.TrimSpace(profile)})
	}
	return mounts, nil
}

func quote(text string) jsontext.Value {
	value, _ := json.Marshal(text, jsontext.AllowInvalidUTF8(true)) // a string then always encodes
	return value
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

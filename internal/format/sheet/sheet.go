// Package sheet reads CSV files of nodes or tasks as spreadsheets and people save them.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/berth/berth/internal/domain/problem"
)

// Sheet is a file whose header has been found.
type Sheet struct {
	Columns []Column
	// Faults collects what is wrong with the file. A cell that cannot be read adds one, and counts as empty.
	Faults problem.Faults

	header  []string
	above   int // lines before the header
	reader  *csv.Reader
	decimal Decimal
}

// Open finds the header, which is the first line that names a resource among other columns, and with it the separator.
// names gives the column that each other spelling stands for.
func Open(text []byte, decimal Decimal, names map[string]string) (*Sheet, error) {
	const linesAbove, headerBytes = 50, 1 << 16
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if err := checkText(text); err != nil {
		return nil, err
	}
	var s *Sheet
	for above := 0; above <= linesAbove && len(text) > 0 && (s == nil || filled(s.header) < 2); above++ {
		for _, separator := range ",;\t|" {
			if text[0] == '\n' {
				break
			}
			cells, err := newReader(text[:min(len(text), headerBytes)], separator).Read()
			if err == nil && (s == nil || filled(cells) > filled(s.header)) && slices.ContainsFunc(cells, namesResource) {
				s = &Sheet{header: cells, above: above, reader: newReader(text, separator), decimal: decimal}
			}
		}
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	if s == nil {
		return nil, problem.New(problem.Invalid, "no_header", "read as CSV, the file has no header: a line of column names with at least one resource, such as id,cpus,mem")
	}
	if _, err := s.reader.Read(); err != nil {
		return nil, err
	}
	s.readColumns(names)
	return s, s.Faults.Err()
}

func checkText(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return problem.At(problem.Invalid, Line(number), "unreadable", "is not UTF-8 text; save the file as CSV UTF-8")
		}
	}
	return nil
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// Line spells a line as the field of a fault.
func Line(number int) string { return fmt.Sprint("line ", number) }

// Row is one line beneath the header.
type Row struct {
	Line  int
	sheet *Sheet
	cells []string
}

// A line of sums would pass for one very large node or task.
var totalPattern = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum):?$`)

// Rows yields the rows, without those that are empty, start with # or repeat the header.
func (s *Sheet) Rows(yield func(Row) bool) {
	for {
		cells, err := s.reader.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			s.Faults.Add(Line(s.above+broken.StartLine), "unreadable", "%v", broken.Err)
			return
		}
		if errors.Is(err, io.EOF) {
			return
		}
		if filled(cells) == 0 || strings.HasPrefix(cells[0], "#") || slices.Equal(cells, s.header) {
			continue
		}
		line, _ := s.reader.FieldPos(0)
		row := Row{s.above + line, s, cells}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if row.check() && !yield(row) {
			return
		}
	}
}

func (r Row) check() bool {
	first := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	if totalPattern.MatchString(r.cells[first]) {
		r.sheet.Faults.Add(Line(r.Line), "total", "%q looks like a row of sums; delete it", r.cells[first])
		return false
	}
	// The first column may lack a name: data frames put their row numbers there.
	for i := 1; i < len(r.cells); i++ {
		if r.cells[i] != "" && (i >= len(r.sheet.header) || strings.TrimSpace(r.sheet.header[i]) == "") {
			r.sheet.Faults.Add(Line(r.Line), "extra_cell", "%.32q is in column %d, which has no name; quote any value that holds %q",
				r.cells[i], i+1, r.sheet.reader.Comma)
			return false
		}
	}
	return true
}

// Text returns a cell. It is empty if the row is too short for it, or the column is nil.
func (r Row) Text(c *Column) string {
	if c == nil || c.index >= len(r.cells) {
		return ""
	}
	return r.cells[c.index]
}

// Fail blames a cell, or with a nil column the row. A nil error adds nothing.
func (r Row) Fail(c *Column, err error) {
	if err != nil {
		r.sheet.Faults.Include(Where(r.Line, c), err)
	}
}

// Where spells a cell as the field of a fault.
func Where(line int, c *Column) string {
	if c == nil {
		return Line(line)
	}
	return fmt.Sprintf("%s, column %.64q", Line(line), c.Title)
}

package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/client"
)

// columns is how things of one kind look in a table.
type columns[T any] struct {
	header string
	cells  func(T) []string
}

// rows returns a row for each item. No cell is empty, so that a line can be split at its blanks.
func (c columns[T]) rows(items []T) [][]string {
	return each(items, func(item T) []string {
		return each(c.cells(item), func(cell string) string { return cmp.Or(cell, "-") })
	})
}

func (c columns[T]) table(items ...T) [][]string {
	return append([][]string{strings.Fields(c.header)}, c.rows(items)...)
}

// section is a table that follows something else. Without items there is none.
func (c columns[T]) section(items []T) [][]string {
	if len(items) == 0 {
		return nil
	}
	return append([][]string{nil}, c.table(items...)...)
}

// fields shows one item, a column to a line.
func (c columns[T]) fields(item T) [][]string {
	var pairs []string
	for i, cell := range c.cells(item) {
		pairs = append(pairs, strings.Fields(c.header)[i], cell)
	}
	return fields(pairs...)
}

// fields takes names and values in turn, and returns a line for each value that is not empty.
func fields(pairs ...string) (rows [][]string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			rows = append(rows, pair)
		}
	}
	return rows
}

// say returns a line of text.
func say(format string, args ...any) [][]string { return [][]string{{fmt.Sprintf(format, args...)}} }

func each[T, V any](items []T, convert func(T) V) []V {
	converted := make([]V, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// value reads an optional field.
func value[T any](optional *T) (v T) {
	if optional != nil {
		v = *optional
	}
	return v
}

func commas[T any](items []T) string {
	return strings.Join(each(items, func(item T) string { return fmt.Sprint(item) }), ",")
}

// pairs spells a map as name=value, in order of name.
func pairs[V any](values map[string]V, spell func(name string, v V) string) string {
	return strings.Join(each(slices.Sorted(maps.Keys(values)), func(name string) string { return name + "=" + spell(name, values[name]) }), ",")
}

func verbatim[V any](_ string, v V) string {
	if number, ok := any(v).(float64); ok {
		return decimal(number)
	}
	return fmt.Sprint(v)
}

func amounts(of client.Amounts) string { return pairs(of, amount) }

// amount spells so many base units of a resource for people.
func amount(resource string, base float64) string {
	if resource == "mem" || resource == "disk" {
		return mebibytes(base)
	}
	return decimal(base)
}

// mebibytes rounds to two decimals of the largest unit that is reached.
func mebibytes(size float64) string {
	if size == 0 {
		return "0"
	}
	units := "MGTPE"
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	if size >= 1 {
		size = math.Round(size*100) / 100
	}
	return decimal(size) + units[:1] + "i"
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func percent(share float64) string { return decimal(math.Round(share*1000)/10) + "%" }

func moment(at *time.Time) string {
	if at == nil {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}

// count spells a number of things whose plural ends in s.
func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return strconv.Itoa(n) + " " + thing
}

// when returns text if a condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func yesOrNo(yes bool) string { return cmp.Or(when(yes, "yes"), "no") }

// few joins the first items, and counts the rest.
func few(items []string, separator string) string {
	const shown = 8
	if len(items) <= shown {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], separator), len(items)-shown)
}

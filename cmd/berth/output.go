package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"
)

func (a *app) json() bool { return a.output == "json" }

// print writes a value as JSON if that was asked for, and otherwise rows as a table.
// A row of one cell, or none, is a line of text between tables.
func (a *app) print(cmd *cobra.Command, value any, rows ...[]string) error {
	if a.json() {
		return writeJSON(cmd.OutOrStdout(), value, jsontext.WithIndent("  "))
	}
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && len(rows[end]) > 1 && len(rows[0]) > 1 {
			end++
		}
		if err := new(table).write(cmd.OutOrStdout(), rows[:end]); err != nil {
			return err
		}
		rows = rows[end:]
	}
	return nil
}

// note tells the user something that is not part of the answer.
func note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), plain(fmt.Sprintf(format, args...)))
}

func notes(cmd *cobra.Command, lists ...[]string) {
	for _, text := range slices.Concat(lists...) {
		note(cmd, "Note: %s", text)
	}
}

func noteDryRun(cmd *cobra.Command, dryRun bool) {
	if dryRun {
		note(cmd, "This was a dry run; nothing changed.")
	}
}

// table lines up columns by their width on a screen. Over several writes a column can only widen.
type table struct{ widths []int }

func (t *table) write(out io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(t.widths) {
				t.widths = append(t.widths, 0)
			}
			t.widths[i] = max(t.widths[i], width(plain(cell)))
		}
	}
	var text bytes.Buffer
	for _, row := range rows {
		gap := 0
		for i, cell := range row {
			if cell = plain(cell); cell != "" {
				text.WriteString(strings.Repeat(" ", gap))
				text.WriteString(cell)
				gap = 0
			}
			gap += t.widths[i] - width(cell) + 2
		}
		text.WriteByte('\n')
	}
	_, err := text.WriteTo(out)
	return err
}

func width(text string) int {
	if ascii(text) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

// ascii reports whether text has only printable ASCII, as nearly all has.
func ascii(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// plain spells out what a terminal would act on rather than show, such as an escape or a change of direction.
func plain(text string) string {
	if ascii(text) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}

// writeDocument writes bytes as they are, except to a terminal, where each line is made plain.
func writeDocument(out io.Writer, document []byte) error {
	if terminal(out) {
		var shown bytes.Buffer
		for line := range strings.Lines(string(document)) {
			fmt.Fprintln(&shown, plain(strings.TrimSuffix(line, "\n")))
		}
		document = shown.Bytes()
	}
	_, err := out.Write(document)
	return err
}

func writeJSON(out io.Writer, value any, options ...json.Options) error {
	text, err := json.Marshal(value, append(options, json.Deterministic(true))...)
	if err == nil {
		_, err = out.Write(append(plainJSON(text), '\n'))
	}
	return err
}

// plainJSON escapes what a terminal would act on and JSON lets through. The value stays the same.
func plainJSON(text []byte) []byte {
	acts := func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) }
	if !bytes.ContainsFunc(text, acts) {
		return text
	}
	var shown bytes.Buffer
	for _, r := range string(text) {
		if !acts(r) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.Bytes()
}

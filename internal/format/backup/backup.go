// Package backup is the file that a cluster is exported to: JSON Lines, with a header, a line for each
// record, and an end line that holds the SHA-256 of all the lines before it.
package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/body"
)

const (
	format, version = "berth-export", 1
	// maxLine is far above the largest record.
	maxLine = 256 << 20
	// maxRevision keeps revisions exact for a reader that takes them as floats.
	maxRevision = 1<<53 - 1<<48
)

// Origin says what an export is of.
type Origin struct {
	Cluster  string    `json:"cluster"`
	Revision int64     `json:"revision"`
	Time     time.Time `json:"time"`
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Origin
}

type entry[R any] struct {
	Table  string `json:"table"`
	Record R      `json:"record"`
}

type end struct {
	Records int    `json:"records"`
	SHA256  string `json:"sha256"`
}

// Write writes records, each under the name of its table.
func Write[R any](out io.Writer, origin Origin, records iter.Seq2[string, R]) error {
	sum, count := sha256.New(), 0
	buffer := bufio.NewWriterSize(out, 64<<10)
	encoder := jsontext.NewEncoder(io.MultiWriter(buffer, sum), json.Deterministic(true))
	if err := json.MarshalEncode(encoder, header{format, version, origin}); err != nil {
		return err
	}
	for table, record := range records {
		if err := json.MarshalEncode(encoder, &entry[R]{table, record}); err != nil {
			return err
		}
		count++
	}
	if err := json.MarshalEncode(encoder, end{count, hex.EncodeToString(sum.Sum(nil))}); err != nil {
		return err
	}
	return buffer.Flush()
}

// Read passes each record to add. Only when it returns nil are they known to be the whole export, undamaged.
func Read(in io.Reader, add func(table string, record jsontext.Value) error) (Origin, error) {
	var first header
	var last end
	sum, records := sha256.New(), -1
	lines := bufio.NewScanner(transform.NewReader(in, body.UTF8()))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	for number := 1; lines.Scan(); number++ {
		var line struct {
			entry[jsontext.Value]
			end
		}
		text := bytes.TrimSpace(lines.Bytes())
		switch {
		case len(text) == 0:
			continue
		case last.SHA256 != "":
			return Origin{}, unreadable("damaged", "line %d follows the end of the export", number)
		case records < 0:
			if err := first.read(text); err != nil {
				return Origin{}, cmp.Or(lines.Err(), err)
			}
		case json.Unmarshal(text, &line) != nil:
			if lines.Scan() {
				return Origin{}, unreadable("damaged", "line %d does not parse", number)
			}
			continue
		case line.SHA256 != "":
			last = line.end
			continue
		default:
			if err := add(line.Table, line.Record); err != nil {
				return Origin{}, problem.Under(problem.Item("lines", number), err)
			}
		}
		records++
		sum.Write(text)
		sum.Write([]byte{'\n'})
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Origin{}, unreadable("damaged", "a line is longer than %d bytes", maxLine)
	case err != nil:
		return Origin{}, err
	case last.SHA256 == "":
		return Origin{}, unreadable("cut_short", "the export is cut short: it stops after %d records, without its end line", max(records, 0))
	case last != end{records, hex.EncodeToString(sum.Sum(nil))}:
		return Origin{}, unreadable("damaged", "the export has changed since it was written: its checksum or its count of records is wrong")
	}
	return first.Origin, nil
}

func (h *header) read(text []byte) error {
	switch err := body.Decode(text, h); {
	case err != nil || h.Format != format:
		return unreadable("not_an_export", "this is not a Berth export: its first line must be a header with the format %q", format)
	case h.Version != version:
		return unreadable("unknown_version", "the export is of version %d, and this release reads version %d", h.Version, version)
	case h.Revision < 0 || h.Revision > maxRevision:
		return unreadable("damaged", "the header's revision is out of range")
	}
	return nil
}

func unreadable(code, format string, args ...any) error {
	return problem.New(problem.Unreadable, code, format, args...)
}

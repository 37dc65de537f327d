package simulate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/request"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/sheet"
)

// MaxTasks limits a trace.
const MaxTasks = 1_000_000

// Times are in milliseconds. The longest keeps a time plus every duration of a trace within an int64.
const (
	second  = 1000
	longest = 200 * 365 * 24 * 3600 * second
	forever = -1
)

// Trace is a list of requests.
type Trace struct {
	Notes []string
	Tasks int

	jobs  []job
	sheet *sheet.Sheet
}

// job is one row.
type job struct {
	ask               request.Ask
	line              int
	arrival, duration int64
}

var (
	fields      = []string{"id", "name", "count", "gang", "queue", "priority", "label_expression", "gpu_milli", "arrival", "duration", "start", "end"}
	columnNames = map[string]string{
		"partition": "label_expression", "gpu_spec": "model",
		"arrival_seconds": "arrival", "creation_time": "arrival", "scheduled_time": "start", "deletion_time": "end",
	}
)

// ReadTrace reads a CSV file of UTF-8 text.
func ReadTrace(text []byte, decimal sheet.Decimal) (*Trace, error) {
	s, err := sheet.Open(text, decimal, columnNames)
	if err != nil {
		return nil, err
	}
	t := &Trace{sheet: s}
	var ignored []string
	for _, c := range s.Columns {
		if c.Kind == sheet.Field && !slices.Contains(fields, c.Name) {
			ignored = append(ignored, strconv.Quote(c.Title))
		}
	}
	if ignored != nil {
		t.Notes = append(t.Notes, "these columns of the trace are ignored: "+strings.Join(ignored, ", "))
	}
	arrival := t.field("arrival")
	days := arrival != nil && !strings.Contains(strings.ToLower(arrival.Title), "seconds")
	for row := range s.Rows {
		j := job{ask: t.readAsk(row), line: row.Line}
		j.arrival, j.duration = t.readTimes(row)
		days = days && dayNumber(row.Text(arrival), j.arrival)
		if t.jobs, t.Tasks = append(t.jobs, j), t.Tasks+j.ask.Tasks(); t.Tasks > MaxTasks {
			return nil, invalid("the trace has more than %d tasks", MaxTasks)
		}
	}
	if len(t.jobs) == 0 && len(s.Faults) == 0 {
		return nil, invalid("the trace has no tasks")
	}
	if days && len(s.Faults) == 0 {
		s.Faults.Add(sheet.Where(t.jobs[0].line, arrival), "ambiguous_time",
			"every arrival could be seconds or a spreadsheet's day number; name the column arrival_seconds, or save the times as 2026-01-31 08:00:00")
	}
	return t, s.Faults.Err()
}

// dayNumber reports whether a time without a unit is what a spreadsheet stores for a day of the years 2000 to 2099.
func dayNumber(text string, milliseconds int64) bool {
	return !strings.ContainsAny(text, "hms") && 36526*second <= milliseconds && milliseconds < 73051*second
}

func (t *Trace) field(name string) *sheet.Column { return t.sheet.Find(sheet.Field, name) }

// readAsk names a request by its line, so that the ids of a trace may repeat or be missing.
func (t *Trace) readAsk(row sheet.Row) request.Ask {
	faults := len(t.sheet.Faults)
	ask := request.Ask{ID: strconv.Itoa(row.Line), Queue: row.Text(t.field("queue")), Quiet: true}
	ask.Resources = row.Resources()
	t.readShare(row, ask.Resources)
	if len(ask.Resources) == 0 && len(t.sheet.Faults) == faults {
		row.Fail(nil, invalid("asks for no resources; start a remark with #"))
	}
	ask.Count = new(int(whole(row, t.field("count"), 1, 1, request.MaxCount)))
	ask.Priority = int32(whole(row, t.field("priority"), 0, -1<<31, 1<<31-1))
	if label := row.Text(t.field("label_expression")); label != "" {
		ask.Label = &label
	}
	switch gang := row.Text(t.field("gang")); strings.ToLower(gang) {
	case "true", "yes", "y", "1":
		ask.Gang = true
	case "false", "no", "n", "0", "":
	default:
		row.Fail(t.field("gang"), invalid("%.32q is not true or false", gang))
	}
	for i := range t.sheet.Columns {
		if c := &t.sheet.Columns[i]; c.Kind == sheet.Attribute && row.Text(c) != "" {
			values := strings.Split(row.Text(c), "|")
			for i := range values {
				values[i] = regexp.QuoteMeta(strings.TrimSpace(values[i]))
			}
			ask.Constraints = append(ask.Constraints, []string{c.Name, "LIKE", strings.Join(values, "|")})
		}
	}
	return ask
}

// readShare reads openb's gpu_milli: how much of each of its devices a task needs.
func (t *Trace) readShare(row sheet.Row, quantities resource.Quantities) {
	column := t.field("gpu_milli")
	if row.Text(column) == "" {
		return
	}
	share := resource.Amount(whole(row, column, int64(resource.One), 0, int64(resource.One)))
	given, named := quantities[resource.GPUs]
	switch devices, err := resource.Round(string(given)); {
	case !named || devices == resource.One && share > 0:
		quantities[resource.GPUs] = resource.Quantity(share.String())
	case err == nil && devices > 0 && share < resource.One:
		row.Fail(column, invalid("%d thousandths of each of %s gpus is neither whole devices nor a share of one", share, devices))
	}
}

func whole(row sheet.Row, c *sheet.Column, absent, least, most int64) int64 {
	text := row.Number(c)
	if text == "" {
		return absent
	}
	amount, err := resource.Round(text)
	n := int64(amount / resource.One)
	if err != nil || !amount.Whole() || n < least || n > most {
		row.Fail(c, invalid("%.32q is not a whole number from %d to %d", row.Text(c), least, most))
		return absent
	}
	return n
}

func (t *Trace) readTimes(row sheet.Row) (arrival, duration int64) {
	faults := len(t.sheet.Faults)
	arrival, timed := readTime(row, t.field("arrival"), true)
	duration, lasts := readTime(row, t.field("duration"), false)
	start, started := readTime(row, t.field("start"), true)
	end, ends := readTime(row, t.field("end"), true)
	if !started {
		start = arrival
	}
	switch {
	case len(t.sheet.Faults) > faults:
	case !timed && t.field("arrival") != nil:
		row.Fail(t.field("arrival"), invalid("is empty"))
	case lasts:
		return arrival, duration
	case ends && end < start:
		row.Fail(t.field("end"), invalid("is before the task's start"))
	case ends:
		return arrival, end - start
	}
	return arrival, forever
}

var datePattern = regexp.MustCompile(`^\d{1,4}([-/]\d{1,2}[-/]|\.\d{1,2}\.)\d`)

// readTime reads seconds, a span such as 1h30m or, for a moment, a date and time.
func readTime(row sheet.Row, c *sheet.Column, moment bool) (milliseconds int64, given bool) {
	var err error
	text := row.Text(c)
	if moment && datePattern.MatchString(text) {
		milliseconds, err = parseDate(text)
	} else if number := row.Number(c); number == "" {
		return 0, false
	} else {
		milliseconds, err = parseSpan(number)
	}
	if err != nil || milliseconds < 0 || milliseconds > longest {
		forms := "seconds or a span such as 1h30m"
		if moment {
			forms = "seconds, a span such as 1h30m or a time with its year first, such as 2026-01-31 08:00:00"
		}
		row.Fail(c, invalid("%.32q is not %s, from 0 to 200 years", text, forms))
	}
	return milliseconds, true
}

func parseDate(text string) (_ int64, err error) {
	text = strings.ReplaceAll(strings.Replace(text, " ", "T", 1), "/", "-")
	for _, layout := range []string{time.RFC3339, "2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2"} {
		var at time.Time
		if at, err = time.Parse(layout, text); err == nil {
			return at.UnixMilli(), nil
		}
	}
	return 0, err
}

func parseSpan(text string) (int64, error) {
	if thousandths, err := resource.Round(text); err == nil {
		return int64(thousandths), nil
	}
	span, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	return span.Milliseconds(), err
}

// blame moves the faults of a request to the cells that it came from.
func (t *Trace) blame(j *job, field string, err error) error {
	var found, faults problem.Faults
	found.Include(field, err)
	for _, fault := range found {
		faults.Add("the trace's "+sheet.Where(j.line, t.sheet.Blame(fault.Field)), fault.Code, "%s", fault.Message)
	}
	return faults.Err()
}

func invalid(format string, args ...any) error {
	return problem.New(problem.Invalid, "invalid", format, args...)
}

// Command bench measures Berth from outside, beside its floors and its peers, in one run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// measure is one row of the report.
type measure struct {
	name  string // group/case
	title string
	run   func(*lab) (result, error)
	// against names earlier rows to give ratios to.
	against []string
}

type result struct {
	rate     float64 // per second
	p50, p99 time.Duration
	note     string
	steps    int
}

// errSkipped is for a peer or a file that this machine lacks.
var errSkipped = errors.New("skipped")

// usual is what make bench runs. The other groups take minutes, or need files or programs from elsewhere.
const usual = `^(floor|plain|shared|pods)/`

func measures() []measure {
	return slices.Concat(floors, peers, plain, sdk, shared, pods, properties, traces, others, packings, scales)
}

func main() {
	var err error
	switch {
	case os.Getenv(bareVariable) != "":
		err = serveBare()
	case os.Getenv(trialVariable) != "":
		err = runTrial(os.Getenv(trialVariable))
	default:
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	l := &lab{}
	only := flag.String("run", usual, "run the rows whose name matches this `pattern`")
	list := flag.Bool("list", false, "list the rows")
	flag.StringVar(&l.store, "store", "postgres", "postgres or sqlite")
	flag.DurationVar(&l.duration, "time", 5*time.Second, "how long each row runs at most")
	flag.StringVar(&l.trace, "openb", "../../shared/data/openb", "the `folder` of the openb trace")
	flag.StringVar(&l.berthd, "berthd", "", "a server to measure, in place of one built from this checkout")
	flag.StringVar(&l.plot, "plot", "", "an SVG `file` for packing/default to draw its curves in")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	return report(l, slices.DeleteFunc(measures(), func(m measure) bool { return !*list && !pattern.MatchString(m.name) }), *list)
}

func report(l *lab, chosen []measure, list bool) (failure error) {
	if list {
		for _, m := range chosen {
			fmt.Printf("%-24s %s\n", m.name, m.title)
		}
		return nil
	}
	if err := l.open(); err != nil {
		return err
	}
	defer l.close()
	fmt.Printf("Berth on %s, with default settings, over HTTP on loopback.\n\n%-24s %10s %9s %9s\n", l.store, "", "per second", "p50 ms", "p99 ms")
	rates := map[string]float64{}
	for _, m := range chosen {
		r, err := m.run(l)
		l.tidy()
		if err != nil {
			if fmt.Printf("%-24s %.300v\n", m.name, err); !errors.Is(err, errSkipped) {
				failure = errors.New("some rows failed")
			}
			continue
		}
		rates[m.name] = r.rate
		notes := []string{m.title}
		for _, base := range m.against {
			if rates[base] > 0 {
				notes = append(notes, fmt.Sprintf("%.2f x %s", r.rate/rates[base], base))
			}
		}
		if r.note != "" {
			notes = append(notes, r.note)
		}
		fmt.Printf("%-24s %10s %9s %9s  %s\n", m.name, cell("%.0f", r.rate), milliseconds(r.p50), milliseconds(r.p99), strings.Join(notes, "; "))
	}
	return failure
}

func milliseconds(d time.Duration) string { return cell("%.2f", d.Seconds()*1000) }

func cell(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}

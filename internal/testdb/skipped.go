package testdb

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// skipped holds the tests of this binary that need a program that is not installed.
var skipped skipList

type skipList struct {
	mu    sync.Mutex
	names []string
}

func (l *skipList) add(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.names = append(l.names, name)
}

// report prints the list. go test hides the output of a package that passes,
// so `make test` names a file in BERTH_TEST_SKIPPED, and shows it last.
func (l *skipList) report() error {
	if len(l.names) == 0 {
		return nil
	}
	slices.Sort(l.names)
	text := fmt.Sprintf("SKIPPED, for want of a program (%d):\n    %s\n", len(l.names), strings.Join(l.names, "\n    "))
	fmt.Fprint(os.Stderr, text)
	path := os.Getenv("BERTH_TEST_SKIPPED")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

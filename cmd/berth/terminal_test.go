package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/berth/berth/internal/testdb"
)

// onTerminal runs a command line on a pseudo-terminal at which something has been typed, and returns the screen.
func (sh shell) onTerminal(code int, line, typed string) string {
	sh.t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		sh.t.Fatal(err)
	}
	defer keyboard.Close()
	screen := make(chan []byte)
	go func() {
		shown, _ := io.ReadAll(keyboard) // Linux ends it with an error
		screen <- shown
	}()
	if _, err := keyboard.WriteString(typed); err != nil {
		sh.t.Fatal(err)
	}
	got := run(sh.t.Context(), strings.Fields(line), sh.getenv, tty, tty, tty)
	tty.Close()
	shown := string(<-screen)
	if got != code {
		sh.t.Fatalf("berth %s exits with %d, want %d:\n%s", line, got, code, shown)
	}
	return shown
}

func TestATerminalIsAsked(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.fed("\x1b[2Jvalue").do(0, "properties put store key -")
	for _, typed := range []string{"\n", "no\n", "\x04"} {
		if screen := sh.onTerminal(exitNo, "properties delete store key", typed); !strings.Contains(screen, "cluster default, this deletes the property key of store. Go on?") {
			t.Errorf("the screen shows %q", screen)
		}
	}
	if screen := sh.onTerminal(0, "properties get store key", ""); screen != `\x1b[2Jvalue`+"\r\n" {
		t.Errorf("the screen shows %q", screen)
	}
	sh.fed("y\n").do(exitUsage, "properties delete store key")
	sh.onTerminal(0, "properties delete store key", " Yes\n")
	sh.do(exitNotFound, "properties get store key")
}

func TestOnlyATerminalGetsProgress(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	const manifest = "nodes: [{id: n1, resources: {cpus: 1}}]\n"
	file := filepath.Join(t.TempDir(), "backup")
	for i, step := range [][2]string{{"apply -f -", "Applying"}, {"export " + file, "Exporting"}, {"import --dry-run --cluster copy " + file, "Importing"}} {
		screen := sh.onTerminal(0, step[0], when(i == 0, manifest+"\x04"))
		// The bar is erased by a return, blanks and another return.
		if bar := strings.LastIndex(screen, step[1]); bar < 0 || !strings.Contains(screen[bar:], " \r") {
			t.Errorf("berth %s shows %q", step[0], screen)
		}
		if stdout, stderr := sh.fed(manifest).want(0, strings.Fields(step[0])...); strings.Contains(stdout+stderr, step[1]) {
			t.Errorf("berth %s writes a bar to a file: %q", step[0], stdout+stderr)
		}
	}
}

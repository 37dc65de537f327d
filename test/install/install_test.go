//go:build linux

// Package install_test installs Berth as its users do, and runs the programs away from any checkout.
package install_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/berth/berth/internal/testdb/process"
)

const checkout = "../.."

// run returns the output of a command that must succeed.
func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	// A make that runs the tests must not hand its own variables to these.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "MAKEFLAGS=")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
	return string(out)
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, text)
		}
	}
}

func TestFromAnArchive(t *testing.T) {
	const version = "v9.8.7"
	dist, home := filepath.Join(t.TempDir(), "with space"), t.TempDir()
	run(t, checkout, "make", "dist", "DIST="+dist, "VERSION="+version, "PLATFORMS=linux/"+runtime.GOARCH)
	name := "berth_" + version + "_linux_" + runtime.GOARCH
	contains(t, "the check", run(t, dist, "sha256sum", "-c", "SHA256SUMS"), name+".tar.gz: OK")
	run(t, home, "tar", "-xzf", filepath.Join(dist, name+".tar.gz"))
	folder := filepath.Join(home, name)
	for file, parts := range map[string][]string{
		"LICENSE": {"Apache License"}, "README.md": {"# Berth"}, "CHANGELOG.md": {"# Changelog"},
		"THIRD_PARTY_NOTICES": {"==== Go go", "==== modernc.org/sqlite ", "==== github.com/spf13/cobra ", "Permission is hereby granted"},
	} {
		contains(t, file, run(t, folder, "cat", file), parts...)
	}
	doesItsJob(t, folder, version)
}

func TestATildeInThePrefixIsHome(t *testing.T) {
	contains(t, "the recipe", run(t, checkout, "make", "-n", "install", "HOME=/home/a", "PREFIX=~/.local"), `mkdir -p "/home/a/.local/bin"`)
}

// The clone has what is committed, and is gone by the time that the programs run.
func TestFromAClone(t *testing.T) {
	source, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(source, ".git")); err != nil {
		t.Skip(err)
	}
	clone, prefix := t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "--quiet", "--depth=1", "file://"+source, ".")
	run(t, clone, "git", "tag", "--force", "v7.8.9")
	version := strings.TrimSpace(run(t, clone, "git", "describe", "--tags"))
	run(t, clone, "make", "install", "PREFIX="+prefix)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	doesItsJob(t, filepath.Join(prefix, "bin"), version)
}

// doesItsJob runs the programs of a folder with no environment but their own settings.
func doesItsJob(t *testing.T, folder, version string) {
	t.Helper()
	var url string
	client := func(program string, args ...string) string {
		t.Helper()
		p := process.Start(t, filepath.Join(folder, program), []string{"BERTH_URL=" + url}, args...)
		if code := p.Wait(); code != 0 {
			t.Fatalf("%s %q ended with %d:\n%s", program, args, code, p.Output())
		}
		return p.Output()
	}
	serve := func(args ...string) *process.Process {
		p := process.Start(t, filepath.Join(folder, "berthd"), []string{"BERTH_LISTEN=127.0.0.1:0"}, args...)
		url = p.URL()
		return p
	}
	for _, program := range []string{"berthd", "berth"} {
		contains(t, program+" --version", client(program, "--version"), version)
		file, err := elf.Open(filepath.Join(folder, program))
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Errorf("%s is not static", program)
		}
		file.Close()
	}

	server, nodes := serve(), filepath.Join(t.TempDir(), "nodes.yaml")
	if err := os.WriteFile(nodes, []byte("nodes:\n  - {id: only-node, resources: {cpus: 8, mem: 32Gi}}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	client("berth", "apply", "-f", nodes)
	contains(t, "the placement", client("berth", "place", "--id", "web", "--cpus", "2", "--mem", "4Gi"), "only-node")
	database := server.Await(`Its data is in (.*)\n`)[1]
	if database != filepath.Join(server.Dir, "data", "berth.db") {
		t.Errorf("the data is in %s", database)
	}
	if server.Send(syscall.SIGTERM); server.Wait() != 0 {
		t.Error("the server did not end well")
	}
	serve("--database", database)
	contains(t, "the tasks after a restart", client("berth", "tasks", "list"), "web.0", "only-node")
}

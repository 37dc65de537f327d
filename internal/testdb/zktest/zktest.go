// Package zktest runs a real ZooKeeper for a test.
package zktest

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/berth/berth/internal/testdb"
)

// jar is that of the Debian package zookeeper.
const jar = "/usr/share/java/zookeeper.jar"

// Start runs an empty server on loopback until the test ends, and returns its address. It does not wait for it to be up.
func Start(tb testing.TB) string {
	tb.Helper()
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	_, err := os.Stat(jar)
	testdb.Need(tb, err, fs.ErrNotExist)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	must(listener.Close())
	dir := tb.TempDir()
	settings := filepath.Join(dir, "zoo.cfg")
	must(os.WriteFile(settings, fmt.Appendf(nil, "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\nforceSync=no\n",
		dir, listener.Addr().(*net.TCPAddr).Port), 0o600))
	server := exec.CommandContext(tb.Context(), "java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true",
		"-cp", jar, "org.apache.zookeeper.server.ZooKeeperServerMain", settings)
	server.Stderr = tb.Output()
	must(server.Start())
	tb.Cleanup(func() { _ = server.Wait() })
	return listener.Addr().String()
}

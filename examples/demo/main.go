//go:build unix

// Command demo starts a throwaway Berth server, fills it with a generated fleet and workload, and keeps jobs coming and
// going until it is interrupted.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/berth/berth/client"
)

func main() {
	berthd := flag.String("berthd", "bin/berthd", "the `path` of the server's program")
	listen := flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	nodes := flag.Int("nodes", 300, fmt.Sprintf("the size of the fleet, from %d to %d", minNodes, maxNodes))
	seed := flag.Uint64("seed", 1, "the same seed gives the same workload")
	pace := flag.Duration("churn", time.Second, "how often one job ends and another arrives; 0 for never")
	flag.Parse()
	if *nodes < minNodes || *nodes > maxNodes || *pace < 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err := serve(ctx, *berthd, *listen, func(ctx context.Context, url string) error {
		api, err := client.New(url, strings.TrimSpace(os.Getenv("BERTH_TOKEN")))
		if err != nil {
			return err
		}
		d := newDemo(api, *nodes, *seed)
		fmt.Printf("Filling a throwaway server with %d nodes and their work.\n", *nodes)
		if err := d.fill(ctx); err != nil {
			return err
		}
		fmt.Printf("\n  Console:  %[1]s/ui/\n  CLI:      BERTH_URL=%[1]s bin/berth nodes list\n\nCtrl-C stops the server and deletes its data.\n", url)
		for ticks := time.Tick(*pace); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-ticks:
			}
			// A visitor may change the config so that a job is refused, and that must not end the demo.
			if err := d.churn(ctx); err != nil && !errors.As(err, new(*client.Problem)) {
				return err
			}
		}
	})
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

// serve runs a server on a temporary database for as long as use runs. The context of use ends if the server does.
func serve(ctx context.Context, berthd, listen string, use func(ctx context.Context, url string) error) error {
	folder, err := os.MkdirTemp("", "berth-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	// Of the user's settings only the token is passed on, so none can lead the server to real data.
	server := exec.Command(berthd, "--listen", listen, "--database", filepath.Join(folder, "berth.db"))
	server.Env = []string{"BERTH_TOKEN=" + os.Getenv("BERTH_TOKEN")}
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C reaches the demo alone, which then stops the server
	server.Stderr = os.Stderr
	output, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	running, stopped := context.WithCancelCause(ctx)
	defer stopped(nil)
	greeting := bufio.NewReader(output)
	line, _ := greeting.ReadString('\n') // without a line, the server has failed and has said why
	go func() {
		_, _ = io.Copy(io.Discard, greeting)
		stopped(errors.New("the server stopped"))
	}()
	err = errors.New("the server did not start; to try another address, run make demo DEMO_LISTEN=127.0.0.1:8090")
	if url, serving := strings.CutPrefix(strings.TrimSpace(line), "Berth is serving at "); serving {
		err = cmp.Or(use(running, url), context.Cause(running))
	}
	_ = server.Process.Kill() // its data is about to go, so there is nothing to drain
	_ = server.Wait()
	return err
}

// Command server is berthd, the Berth daemon.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/engine"
	api "github.com/berth/berth/internal/http"
	"github.com/berth/berth/internal/repo"
)

// graceTime is how long calls in hand get to finish at shutdown.
const graceTime = 20 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	go paceCollector(ctx)
	if err := run(ctx, os.Args[1:], os.Getenv, os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "berthd:", err)
		os.Exit(1)
	}
}

// run serves until ctx is done, and then lets the calls in hand finish.
func run(ctx context.Context, args []string, getenv func(string) string, stdout, stderr io.Writer) (err error) {
	s, err := readSettings(args, getenv, stderr)
	if err != nil {
		return err
	}
	if s.version {
		_, err := fmt.Fprintln(stdout, "berthd", buildVersion())
		return err
	}
	if s.healthcheck {
		return healthcheck(ctx, s)
	}
	log := s.logger(stderr)
	listener, err := listen(s)
	if err != nil {
		return err
	}
	defer listener.Close()
	address, err := s.advertised(listener.Addr().String())
	if err != nil {
		return err
	}
	store, err := repo.Open(ctx, s.database)
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	if store.Unsynced {
		log.Warn("Postgres runs with fsync off, so a power loss can take back what was acknowledged")
	}
	e, err := engine.Start(ctx, store, engine.Options{Address: address, Retention: s.retention, Log: api.WithRequestIDs(log)})
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: api.New(e, api.Options{
			Token: s.token, OpenAPI: berth.OpenAPI, Transport: replicaTransport(), Stopping: ctx, Log: log, Version: buildVersion(),
		}),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	greet(stdout, s, s.url(listener.Addr().String(), "localhost"), store.Where)
	select {
	case err = <-served:
	case <-ctx.Done():
		log.Info("draining")
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), graceTime)
	defer cancel()
	if failed := e.Yield(grace); failed != nil {
		log.Warn("could not hand over", "error", failed)
	}
	if late := server.Shutdown(grace); late != nil {
		log.Warn("some calls were cut off", "error", late)
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return errors.Join(err, e.Close(leaving))
}

func listen(s *settings) (net.Listener, error) {
	if s.certificate == "" {
		return net.Listen("tcp", s.listen)
	}
	pair, err := tls.LoadX509KeyPair(s.certificate, s.key)
	if err != nil {
		return nil, fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}
	return tls.Listen("tcp", s.listen, &tls.Config{Certificates: []tls.Certificate{pair}})
}

// replicaTransport goes straight to other replicas, whatever proxy the environment names.
func replicaTransport() *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: time.Second}).DialContext,
		TLSHandshakeTimeout: 2 * time.Second, MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, DisableCompression: true,
	}
}

func greet(out io.Writer, s *settings, url, where string) {
	token := ""
	if s.token != "" {
		token = ` -H "Authorization: Bearer $BERTH_TOKEN"`
	}
	fmt.Fprintf(out, `Berth is serving at %[1]s
Its data is in %[2]s
Try:
  curl%[3]s %[1]s/v1/nodes -d '{"nodes":[{"id":"n1","resources":{"cpus":8,"mem":"32Gi"}}]}'
  curl%[3]s %[1]s/v1/requests -d '{"resources":{"cpus":2,"mem":"4Gi"}}'
`, url, where, token)
}

// healthcheck is for an image that has no other client. It sends no secret, so any certificate will do.
func healthcheck(ctx context.Context, s *settings) error {
	client := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url(s.listen, "localhost")+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("not ready: %s", response.Status)
	}
	return nil
}

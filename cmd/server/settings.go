package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/berth/berth/internal/domain/access"
)

type settings struct {
	listen, database, token, advertise string
	certificate, key                   string
	retention                          time.Duration
	logFormat                          string
	logLevel                           slog.Level
	healthcheck, version               bool
}

// readSettings takes flags over the environment. The token has no flag, since other users can read a command line.
func readSettings(args []string, getenv func(string) string, output io.Writer) (*settings, error) {
	s := &settings{token: strings.TrimSpace(getenv("BERTH_TOKEN"))}
	flags := flag.NewFlagSet("berthd", flag.ContinueOnError)
	flags.SetOutput(output)
	// Defaults from the environment are applied afterwards, so that --help cannot print a password.
	flags.StringVar(&s.listen, "listen", "", "the `address` to serve on; any but loopback needs BERTH_TOKEN (BERTH_LISTEN, or 127.0.0.1:8080)")
	flags.StringVar(&s.database, "database", "", "a postgres:// URL, or the `path` of a SQLite file (BERTH_DATABASE, or ~/.local/state/berth/berth.db)")
	flags.StringVar(&s.advertise, "advertise", "", "the `URL` at which other replicas reach this one (BERTH_ADVERTISE, or from --listen)")
	flags.StringVar(&s.certificate, "tls-cert", "", "a PEM certificate `file`, to serve HTTPS (BERTH_TLS_CERT)")
	flags.StringVar(&s.key, "tls-key", "", "the certificate's PEM key `file` (BERTH_TLS_KEY)")
	flags.DurationVar(&s.retention, "retention", 24*time.Hour, "how long events are kept")
	flags.StringVar(&s.logFormat, "log-format", "", "the `format` of the log, text or json (BERTH_LOG_FORMAT, or text)")
	level := flags.String("log-level", "", "the lowest `level` to log: debug, info, warn or error (BERTH_LOG_LEVEL, or info)")
	flags.BoolVar(&s.version, "version", false, "print the version and exit")
	flags.BoolVar(&s.healthcheck, "healthcheck", false, "exit 0 if the server at --listen is ready, and 1 if not")
	if err := flags.Parse(args); err != nil || s.version {
		return s, err
	}
	// An empty value is most likely an unset variable, and the default would be another database, or no TLS.
	var empty string
	flags.Visit(func(f *flag.Flag) {
		if f.Value.String() == "" {
			empty = f.Name
		}
	})
	s.logFormat = strings.ToLower(cmp.Or(s.logFormat, getenv("BERTH_LOG_FORMAT"), "text"))
	errLevel := s.logLevel.UnmarshalText([]byte(cmp.Or(*level, getenv("BERTH_LOG_LEVEL"), "info")))
	s.listen = cmp.Or(s.listen, getenv("BERTH_LISTEN"), "127.0.0.1:8080")
	s.database = cmp.Or(s.database, getenv("BERTH_DATABASE"), defaultDatabase(getenv))
	s.advertise = cmp.Or(s.advertise, getenv("BERTH_ADVERTISE"))
	s.certificate, s.key = cmp.Or(s.certificate, getenv("BERTH_TLS_CERT")), cmp.Or(s.key, getenv("BERTH_TLS_KEY"))
	if s.advertise != "" && !strings.Contains(s.advertise, "://") {
		s.advertise = s.scheme() + "://" + s.advertise
	}
	host, _, errListen := net.SplitHostPort(s.listen)
	advertised, errAdvertise := url.Parse(s.advertise)
	switch {
	case flags.NArg() > 0:
		return nil, errors.New("berthd takes only flags; see --help")
	case empty != "":
		return nil, fmt.Errorf("--%s is empty; give it a value, or leave it out", empty)
	case errListen != nil:
		return nil, fmt.Errorf("--listen must be host:port, such as 127.0.0.1:8080: %w", errListen)
	case s.token == "" && !access.Loopback(host) && !s.healthcheck:
		return nil, fmt.Errorf("--listen %s can be reached from other machines, so it needs a token: set BERTH_TOKEN", s.listen)
	case s.advertise != "" && (errAdvertise != nil || advertised.Host == "" || advertised.Scheme != "http" && advertised.Scheme != "https"):
		return nil, errors.New("--advertise must be a URL such as http://berth-1:8080")
	case (s.certificate == "") != (s.key == ""):
		return nil, errors.New("--tls-cert and --tls-key go together")
	case s.certificate != "" && advertised.Scheme == "http":
		return nil, errors.New("--advertise must be an https:// URL when the server has a certificate")
	case s.retention <= 0:
		return nil, errors.New("--retention must be above 0")
	case s.logFormat != "text" && s.logFormat != "json":
		return nil, errors.New("--log-format must be text or json")
	case errLevel != nil:
		return nil, errors.New("--log-level must be debug, info, warn or error")
	}
	return s, nil
}

// defaultDatabase does not depend on where a user starts the server, which would then book a second fleet on the same machines.
// A file that is here already goes first.
func defaultDatabase(getenv func(string) string) string {
	const here = "data/berth.db"
	state := getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		state = filepath.Join(getenv("HOME"), ".local", "state")
	}
	if _, err := os.Stat(here); err == nil || !filepath.IsAbs(state) {
		return here
	}
	return filepath.Join(state, "berth", "berth.db")
}

func (s *settings) logger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.logLevel}
	if s.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

func (s *settings) scheme() string {
	if s.certificate != "" {
		return "https"
	}
	return "http"
}

// url returns the server's URL at an address, with a name in place of a host that stands for every interface.
func (s *settings) url(address, wildcard string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = wildcard
	}
	return s.scheme() + "://" + net.JoinHostPort(host, port)
}

func (s *settings) advertised(address string) (string, error) {
	if s.advertise != "" {
		return s.advertise, nil
	}
	hostname, err := os.Hostname()
	return s.url(address, hostname), err
}
